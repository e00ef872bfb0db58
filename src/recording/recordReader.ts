import { withRoom } from '../columns/arrays';
import { declaredAttrSize, parseAttr } from '../format/attr';
import { type NamedRange, simpleperfFile } from '../format/embeddedSymbols';
import type { Features } from '../format/features';
import type { RecordSink, SampleRun } from '../format/framer';
import type { Problems } from '../format/problems';
import { RECORD, recordName } from '../format/recordTypes';
import { viewOf } from '../io/bytes';
import { InputError, LimitError } from '../io/errors';
import { Reader } from '../io/reader';
import { type ByteSource, memorySource } from '../io/source';
import { splitWords } from '../values/words';
import { EventTable } from './events';
import { REGION_BYTES } from './recordStore';
import { SampleIndexer } from './sampleIndexer';
import { Sideband } from './sideband';

/** The record store's region for simpleperf's joined records. Files and their expansions take the others. */
export const JOINED_REGION = 2;
const UPDATE_NAME = 2;
const TRACING_FEATURE = 1;

/** Hands each record to the part of the index that it belongs to. */
export class RecordReader implements RecordSink {
  readonly events: EventTable;
  readonly indexer: SampleIndexer;
  readonly sideband: Sideband;
  readonly counts = new Map<number, number>();
  /** The payloads of compressed records that wait to be expanded. */
  readonly compressed: { bytes: Uint8Array; position: number }[] = [];
  /** While a compressed record is being expanded: its place in the file, which is where problems are reported. */
  enclosingPosition?: number;
  /** Told of the rows that a run of records became. */
  onRows?: (run: SampleRun, from: number, to: number) => void;
  private joined = new Uint8Array(0);
  private joinedSize = 0;
  private joinStart = 0;
  private readonly oldStyleSymbols = new Map<bigint, NamedRange[]>();

  constructor(
    private readonly little: boolean,
    private readonly features: Features,
    private readonly problems: Problems,
  ) {
    this.events = new EventTable(little, features);
    this.indexer = new SampleIndexer(little, this.events, features, (fault, position) =>
      problems.warn(fault, this.offsetOf(position)),
    );
    this.sideband = new Sideband(this.events, problems, features.isFromPerf);
  }

  joinedSource(): ByteSource {
    return memorySource(this.joined);
  }

  onSamples(run: SampleRun): void {
    const { samples } = this.indexer;
    const from = samples.count;
    this.indexer.add(run);
    this.onRows?.(run, from, samples.count);
  }

  onRecord(type: number, record: Uint8Array, position: number): void {
    this.counts.set(type, (this.counts.get(type) ?? 0) + 1);
    const name = recordName(type);
    if (!name) this.problems.note(`Records of the unknown type ${type} were skipped.`, this.offsetOf(position));
    const reader = new Reader(record, this.little, 8);
    try {
      if (type < RECORD.ATTR)
        this.sideband.add(type, reader.view.getUint16(4, this.little), reader, this.indexer.samples.count);
      else if (type < RECORD.SIMPLEPERF_KERNEL_SYMBOL) this.readToolRecord(type, reader, this.offsetOf(position));
      else this.readSimpleperfRecord(type, reader, this.offsetOf(position));
    } catch (error) {
      if (!(error instanceof InputError) || error instanceof LimitError) throw error;
      this.problems.warn(`A ${name} record is damaged, and was skipped.`, this.offsetOf(position));
    }
  }

  private offsetOf(position: number): number {
    return (this.enclosingPosition ?? position) % REGION_BYTES;
  }

  private readToolRecord(type: number, reader: Reader, offset: number): void {
    const { features, problems, events } = this;
    // Features keep their bytes, and the record's are only lent.
    const readFeature = (feature: number): void =>
      features.read(feature, new Reader(reader.bytes(reader.left).slice(), this.little), problems, offset);
    if (type === RECORD.ATTR) {
      const attr = parseAttr(reader.bytes(declaredAttrSize(reader.data.subarray(8), this.little)), this.little);
      events.add(
        attr,
        reader.repeat(reader.left >>> 3, () => reader.u64()),
      );
    } else if (type === RECORD.FEATURE) {
      const feature = reader.size();
      // An empty one marks the end of the features.
      if (reader.left > 0) readFeature(feature);
    } else if (type === RECORD.TRACING_DATA) {
      const size = reader.view.getUint16(6, this.little);
      reader.skip(size > 16 ? 4 : size - 8);
      readFeature(TRACING_FEATURE);
    } else if (type === RECORD.BUILD_ID) {
      features.addBuildId(new Reader(reader.data, this.little));
    } else if (type === RECORD.EVENT_UPDATE) {
      const [kind, event] = [reader.size(), events.withId(...splitWords(reader.u64()))];
      if (kind === UPDATE_NAME && event) event.updatedName = reader.text();
    } else if (type === RECORD.COMPRESSED || type === RECORD.COMPRESSED2) {
      const length = type === RECORD.COMPRESSED ? reader.left : reader.size();
      if (this.enclosingPosition !== undefined) throw new InputError('it is compressed twice');
      this.compressed.push({ bytes: reader.bytes(length).slice(), position: offset });
    } else if (type === RECORD.AUXTRACE) {
      problems.note(
        'Hardware trace data (AUX) was stepped over. To see it as samples, run: perf inject --itrace -i FILE -o OUT',
        offset,
      );
    } else if (type === RECORD.STAT) {
      features.isStat = true;
    }
  }

  private readSimpleperfRecord(type: number, reader: Reader, offset: number): void {
    const { features } = this;
    if (type === RECORD.SIMPLEPERF_KERNEL_SYMBOL) {
      features.kallsyms = reader.bytes(reader.u32()).slice();
    } else if (type === RECORD.SIMPLEPERF_TRACING_DATA) {
      features.read(TRACING_FEATURE, reader.part(reader.u32()), this.problems, offset);
    } else if (type === RECORD.SIMPLEPERF_EVENT_ID) {
      for (const [index, id] of reader.repeat(reader.size(), () => [reader.u64(), reader.u64()]))
        this.events.addId(id, Number(index));
    } else if (type === RECORD.SIMPLEPERF_DSO) {
      const [kind, id, lowest, symbols] = [reader.size(), reader.u64(), reader.u64(), []];
      this.oldStyleSymbols.set(id, symbols);
      features.embeddedSymbols.push(simpleperfFile(reader.text(), kind, lowest, undefined, symbols));
    } else if (type === RECORD.SIMPLEPERF_SYMBOL) {
      const [address, size] = [reader.u64(), reader.size()];
      this.oldStyleSymbols.get(reader.u64())?.push({ address, size, name: reader.text() });
    } else if (type === RECORD.SIMPLEPERF_SPLIT) {
      this.joined = withRoom(this.joined, this.joinedSize + reader.left);
      this.joined.set(reader.data.subarray(8), this.joinedSize);
      this.joinedSize += reader.left;
    } else if (type === RECORD.SIMPLEPERF_SPLIT_END) {
      this.readJoined(offset);
    }
  }

  private readJoined(offset: number): void {
    const record = this.joined.subarray(this.joinStart, this.joinedSize);
    const position = JOINED_REGION * REGION_BYTES + this.joinStart;
    this.joinStart = this.joinedSize;
    const type = new Reader(record, this.little).part(8).u32();
    if (type === RECORD.SAMPLE)
      this.onSamples({ view: viewOf(record), starts: Int32Array.of(0, record.length), count: 1, position });
    else if (type !== RECORD.SIMPLEPERF_SPLIT && type !== RECORD.SIMPLEPERF_SPLIT_END)
      this.onRecord(type, record, offset);
  }
}
