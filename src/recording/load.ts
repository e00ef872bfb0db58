import { DENSE_RECORD_BYTES } from '../columns/prefetch';
import { Features } from '../format/features';
import { Framer, type SampleRun } from '../format/framer';
import { type FileHeader, readHeader } from '../format/header';
import { Problems } from '../format/problems';
import { textOf } from '../io/bytes';
import { CachedSource } from '../io/cachedSource';
import { InputError, LimitError } from '../io/errors';
import { BUDGETS, LIMITS } from '../io/limits';
import { Reader } from '../io/reader';
import { type ByteSource, chunksOf, memorySource, type Range, readAhead, readUpTo } from '../io/source';
import { checkExpandedSize, type Spill } from '../io/spill';
import type { Task } from '../io/task';
import { ZstdDamage, ZstdStream } from '../io/zstd';
import { formatCount } from '../values/units';
import type { RecordingFiles } from './inputs';
import { Recording } from './recording';
import { JOINED_REGION, RecordReader } from './recordReader';
import { REGION_BYTES, RecordStore } from './recordStore';

/** Works on the samples while their bytes are at hand. */
export interface LoadWatcher {
  /** The rows `from`…`to` lie in the run. */
  onRows(run: SampleRun, from: number, to: number): void;
  /** Between two pieces of the file. */
  onPiece(reader: RecordReader, snapshot: () => Recording): Promise<void>;
}

export interface LoadOptions {
  readonly spill: Spill;
  readonly task: Task;
  /** Faults of the archives that the files came in. */
  readonly faults?: readonly string[];
  /** For a question that looks at no stack. */
  readonly skipsChains?: boolean;
  /** For a question that reads no record again: neither their places nor what they expand to is kept. */
  readonly skipsRecords?: boolean;
  readonly watcherFor?: (header: FileHeader, features: Features) => LoadWatcher | undefined;
  /** Called once, early in a long load, with the samples so far. */
  readonly onFirstSamples?: (recording: Recording) => Promise<void> | void;
}

const PREVIEW_FROM_BYTES = 2 ** 22;
/** In bytes that could be read in the same time. */
const SLOW_SEEK = 2 ** 17;

/** The one streaming pass over a recording. */
export async function loadRecording(
  { name, files, passedOver }: RecordingFiles,
  options: LoadOptions,
): Promise<Recording> {
  const sources = files.map(({ source }) => source);
  if (sources.some(({ size }) => size > LIMITS.fileBytes))
    throw new LimitError(`${name} is past the limit of ${LIMITS.fileBytes / 2 ** 30} GiB.`);
  const problems = new Problems();
  for (const fault of options.faults ?? []) problems.warn(fault);
  if (passedOver.length > 0)
    problems.warn(
      `Only ${files[0].name} was opened. Other recordings came with it: ${passedOver.slice(0, 8).join(', ')}.`,
    );
  const header = await readHeader(sources[0], name, problems);
  const features = new Features(header.featureBits);
  for await (const [{ feature, position }, bytes] of readAhead(
    header.features,
    async (section) => [section, await sources[0].read(section.position, section.length)] as const,
  )) {
    features.read(feature, new Reader(bytes, header.little), problems, position);
  }
  return new Loader(name, withCaches(sources, header), header, features, problems, options).run();
}

/** A question about registers reads every record again, so a slow file that has them is kept in memory if it fits. */
function withCaches(sources: readonly ByteSource[], { attrs }: FileHeader): readonly ByteSource[] {
  const fits = sources.reduce((sum, { size }) => sum + size, 0) <= BUDGETS.blockCache;
  // A pipe describes its events only among its records.
  const mayHaveRegisters =
    attrs.length === 0 || attrs.some(({ attr }) => attr.fields.has('REGS_INTR') || attr.fields.has('REGS_USER'));
  return sources.map((source) =>
    fits && mayHaveRegisters && source.seekCost >= SLOW_SEEK ? new CachedSource(source) : source,
  );
}

class Loader {
  private readonly reader: RecordReader;
  private readonly store: RecordStore;
  private readonly totalBytes: number;
  private readonly watcher?: LoadWatcher;
  private doneBytes = 0;
  private wantsPreview: boolean;

  constructor(
    private readonly name: string,
    private readonly sources: readonly ByteSource[],
    private readonly header: FileHeader,
    private readonly features: Features,
    private readonly problems: Problems,
    private readonly options: LoadOptions,
  ) {
    this.reader = new RecordReader(header.little, features, problems);
    this.reader.indexer.keepsChains = !options.skipsChains;
    this.reader.indexer.keepsPositions = !options.skipsRecords;
    this.watcher = options.watcherFor?.(header, features);
    this.reader.onRows = this.watcher?.onRows.bind(this.watcher);
    this.store = new RecordStore(this.reader.indexer.samples, this.reader.indexer.layouts);
    this.store.regions[JOINED_REGION] = () => this.reader.joinedSource();
    this.totalBytes = sources.reduce((sum, { size }) => sum + size, 0);
    this.wantsPreview = this.totalBytes > PREVIEW_FROM_BYTES;
    for (const { attr, ids } of header.attrs) this.reader.events.add(attr, ids);
  }

  async run(): Promise<Recording> {
    const { header, features, problems, sources, name } = this;
    const whole = ({ size }: ByteSource): Range => ({ position: 0, length: size });
    if (features.initialRecords) {
      const source = memorySource(features.initialRecords.slice());
      await this.readRecords(source, whole(source), JOINED_REGION + 1);
    }
    await this.readRecords(sources[0], header.data, 0);
    for (const [i, part] of sources.slice(1).entries())
      await this.readRecords(part, whole(part), JOINED_REGION + 3 + 2 * i);
    const { samples } = this.reader.indexer;
    if (this.reader.events.all.length === 0)
      throw new InputError(`${name} ends before it describes any event: it is cut short or damaged.`);
    if (header.isCutShort) {
      problems.warn(
        `The file is cut short: it ends after ${formatCount(sources[0].size)} bytes. The samples before the cut are shown.`,
      );
    }
    if (header.isUnfinished && samples.count > 0)
      problems.warn(
        'perf was stopped before it finished the file, so the description of the machine is missing. The samples are shown.',
      );
    if (features.isDirectory && sources.length === 1) {
      problems.warn(
        'This is the header of a perf record --threads folder. Its samples are in the data.N files beside it: open the whole folder.',
      );
    }
    return this.snapshot(true);
  }

  private snapshot(isComplete: boolean): Recording {
    const { name, header, features, problems, reader, store, sources } = this;
    reader.events.assignNames(header.eventTypes);
    return new Recording({ name, header, features, problems, reader, store, sources, isComplete });
  }

  /** The file's records take one region of the store, and what they expand to takes the next. */
  private async readRecords(source: ByteSource, { position, length }: Range, region: number): Promise<void> {
    const { reader, options } = this;
    const { samples } = reader.indexer;
    const framer = new Framer(this.header.little, reader, region * REGION_BYTES + position);
    let expansion: Expansion | undefined;
    this.store.regions[region] = () => source;
    const afterPiece = async (): Promise<void> => {
      if (this.wantsPreview && samples.count > 0) {
        this.wantsPreview = false;
        await options.onFirstSamples?.(this.snapshot(false));
      }
      if (this.watcher) await this.watcher.onPiece(reader, () => this.snapshot(false));
      await options.task.step('Reading', this.doneBytes, this.totalBytes);
    };
    // Most bytes of large samples are stepped over.
    const chunkSize = (): number =>
      (this.doneBytes > DENSE_RECORD_BYTES * samples.count && samples.count > 0 && source.skimChunkSize) ||
      source.chunkSize;
    for await (const chunk of chunksOf(source, position, position + length, chunkSize)) {
      const doneBefore = this.doneBytes;
      samples.shareRead = Math.max(doneBefore, chunk.length / 2) / this.totalBytes;
      framer.push(chunk);
      const payloads = reader.compressed.splice(0);
      for (const [i, payload] of payloads.entries()) {
        expansion ??= await this.startExpansion(region + 1);
        this.doneBytes = doneBefore + (chunk.length * (i + 1)) / payloads.length;
        samples.shareRead = this.doneBytes / this.totalBytes;
        await this.expand(expansion, expansion.stream.push(payload.bytes), afterPiece);
        expansion.lastPosition = payload.position;
      }
      this.doneBytes = doneBefore + chunk.length;
      await afterPiece();
      if (framer.brokenAt !== undefined) break;
    }
    if (expansion) await this.expand(expansion, expansion.stream.finish(!this.features.isSimpleperf), afterPiece);
    await this.reportEnd(source, position + length, framer, expansion);
  }

  private async startExpansion(region: number): Promise<Expansion> {
    const { spill } = this.options;
    const start = spill.size;
    this.store.regions[region] = () => spill.since(start);
    return {
      stream: await ZstdStream.create(),
      framer: new Framer(this.header.little, this.reader, region * REGION_BYTES),
      size: 0,
      lastPosition: 0,
      isDamaged: false,
    };
  }

  private async expand(
    expansion: Expansion,
    pieces: Iterable<Uint8Array>,
    afterPiece: () => Promise<void>,
  ): Promise<void> {
    if (expansion.isDamaged) return;
    this.reader.enclosingPosition = expansion.lastPosition;
    try {
      for (const piece of pieces) {
        expansion.size += piece.length;
        checkExpandedSize(expansion.size);
        if (!this.options.skipsRecords) await this.options.spill.append(piece);
        expansion.framer.push(piece);
        if (expansion.framer.brokenAt !== undefined) throw new ZstdDamage();
        await afterPiece();
      }
    } catch (error) {
      if (!(error instanceof ZstdDamage)) throw error;
      expansion.isDamaged = true;
      this.problems.warn(
        'The compressed records are damaged. The samples before the damage are shown; the rest cannot be expanded.',
        expansion.lastPosition,
      );
    }
    this.reader.enclosingPosition = undefined;
  }

  private async reportEnd(source: ByteSource, end: number, framer: Framer, expansion?: Expansion): Promise<void> {
    const { header, problems } = this;
    const offset = (framer.brokenAt ?? framer.position) % REGION_BYTES;
    const isExpectedCut = header.isCutShort || header.isUnfinished;
    if (framer.brokenAt !== undefined || framer.endsInsideRecord) {
      // `perf record -o - &> FILE` leaves perf's closing lines in the file.
      if (end - offset < 4096 && /^\s*\[ perf record: /.test(textOf(await readUpTo(source, offset, 64)))) {
        problems.note("The file ends with perf's own status text, which was skipped.", offset);
      } else if (framer.brokenAt !== undefined) {
        problems.warn(
          `The records are damaged. The samples before the damage are shown; ${formatCount(end - offset)} bytes after it were skipped.`,
          offset,
        );
      } else if (!isExpectedCut) {
        problems.warn('The file is cut short inside a record. The samples before the cut are shown.', offset);
      }
    } else if (expansion?.framer.endsInsideRecord && !expansion.isDamaged && !isExpectedCut) {
      problems.warn(
        'The compressed records are cut short. The samples before the cut are shown.',
        expansion.lastPosition,
      );
    }
  }
}

interface Expansion {
  readonly stream: ZstdStream;
  readonly framer: Framer;
  size: number;
  /** Of the compressed record that is being expanded; the decoder lags one behind. */
  lastPosition: number;
  isDamaged: boolean;
}
