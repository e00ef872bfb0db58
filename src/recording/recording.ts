import { architectureNamed, architectureOfElf } from '../arch';
import type { Architecture } from '../arch/types';
import { sequence, TWO_32 } from '../columns/arrays';
import { gather } from '../columns/gather';
import type { Features } from '../format/features';
import type { FileHeader } from '../format/header';
import type { Problems } from '../format/problems';
import { RECORD } from '../format/recordTypes';
import type { SampleCursor } from '../format/sampleCursor';
import { FileChangedError } from '../io/errors';
import type { ByteSource } from '../io/source';
import { kernelExtent, type Library } from '../symbols/library';
import { AddressSpaces } from './addressSpaces';
import type { ChainTable } from './chains';
import type { PerfEvent } from './events';
import { SpanCache, ThreadNames, type TimedChange } from './history';
import type { LayoutTable } from './layouts';
import type { RecordReader } from './recordReader';
import type { RecordGroup, RecordStore } from './recordStore';
import type { ContextTable, SampleColumns } from './sampleColumns';
import type { Sideband, Stamp } from './sideband';
import type { SpotTable } from './spots';
import { TimeIndex } from './timeIndex';

export interface RecordingParts {
  readonly name: string;
  readonly header: FileHeader;
  readonly features: Features;
  readonly problems: Problems;
  readonly reader: RecordReader;
  readonly store: RecordStore;
  readonly sources: readonly ByteSource[];
  /** False for the part so far of a file that is still being read. */
  readonly isComplete: boolean;
}

/** The index of one file. */
export class Recording {
  readonly count: number;
  readonly events: readonly PerfEvent[];
  readonly samples: SampleColumns;
  readonly contexts: ContextTable;
  readonly layouts: LayoutTable;
  readonly spots: SpotTable;
  readonly chains: ChainTable;
  readonly sideband: Sideband;
  readonly threadNames: ThreadNames;
  readonly spaces: AddressSpaces;
  readonly kernel?: Library;
  /** As the file names it. */
  readonly architecture?: Architecture;
  readonly hasTimes: boolean;
  readonly times: TimeIndex;
  /** Whether task and mapping records carry times. If not, they take effect in file order. */
  private readonly isTimed: boolean;
  private readonly cursors: SampleCursor[];
  private readonly comms: SpanCache;
  private everyRow?: Uint32Array = undefined;
  private weightColumn?: Uint32Array | Float64Array = undefined;

  constructor(readonly parts: RecordingParts) {
    const { reader, features } = parts;
    ({
      samples: this.samples,
      contexts: this.contexts,
      layouts: this.layouts,
      spots: this.spots,
      chains: this.chains,
    } = reader.indexer);
    this.count = this.samples.count;
    this.events = reader.events.all;
    this.sideband = reader.sideband;
    this.architecture = architectureOfElf(features.elfMachine) ?? architectureNamed(features.archName);
    this.cursors = Array.from(
      { length: this.contexts.count },
      (_, context) => this.events[this.contexts.owner(context)].cursor,
    );
    this.hasTimes = this.cursors.some((cursor) => cursor.timeOffset > 0);
    this.isTimed = this.hasTimes && this.events[0].attr.flags.has('sample_id_all');
    this.times = new TimeIndex(this.samples);

    const changes = this.sideband.changes
      .map((change): TimedChange => ({ moment: this.momentOfRecord(change), change }))
      .sort((a, b) => a.moment - b.moment);
    this.threadNames = new ThreadNames(changes);
    this.spaces = new AddressSpaces(changes);
    this.comms = new SpanCache((context, moment, validity) =>
      this.threadNames.at(this.contexts.tid(context), moment, validity),
    );
    this.kernel = this.sideband.libraries.find(({ kind }) => kind === 'kernel');
    if (this.kernel && features.isFromPerf) this.kernel.extent = kernelExtent(this.kernel, this.sideband.mappings);
    const buildIds = new Map(
      features.buildIds.map(({ path, buildId, isKernel }) => [
        isKernel && /vmlinux[^/]*$/.test(path) ? this.kernel?.path : path,
        buildId,
      ]),
    );
    for (const library of this.sideband.libraries) library.buildId ??= buildIds.get(library.path);
  }

  get recordCounts(): Map<number, number> {
    return new Map([[RECORD.SAMPLE, this.parts.reader.indexer.recordCount], ...this.parts.reader.counts]);
  }

  get allRows(): Uint32Array {
    this.everyRow ??= sequence(this.count);
    return this.everyRow;
  }

  /** A sample weighs its period. Where the file gives none, each counts once. */
  get weights(): Uint32Array | Float64Array {
    this.weightColumn ??= weightsOf(this.samples, this.count);
    return this.weightColumn;
  }

  /** Copies the weights of at most a batch of ascending rows. */
  gatherWeights(rows: Uint32Array, into: Float64Array): Float64Array {
    return this.samples.periodsDiffer ? gather(this.weights, rows, into) : into.fill(this.weights[0]);
  }

  elapsedOfRecord({ time, rowsBefore }: Stamp): number {
    if (time !== undefined) return Number(time - this.times.start);
    return rowsBefore > 0 ? this.times.elapsed(rowsBefore - 1) + 1 : -Number(this.times.start);
  }

  /** A sample's place among the task and mapping records. */
  moment(row: number): number {
    return this.isTimed === true ? this.times.elapsed(row) : row;
  }

  /** `moment` of each of at most a batch of rows. The result holds until the next call. */
  moments(first: number, count: number): Float64Array {
    return this.isTimed
      ? this.times.elapsedFrom(first, count)
      : new Float64Array(this.allRows.subarray(first, first + count));
  }

  /** An index into `threadNames.names`. */
  comm(row: number): number {
    return this.comms.get(this.samples.context[row], this.moment(row));
  }

  eventOf(row: number): PerfEvent {
    return this.events[this.contexts.event(this.samples.context[row])];
  }

  /** The event whose layout the row's record has. */
  ownerOf(row: number): PerfEvent {
    return this.events[this.contexts.owner(this.samples.context[row])];
  }

  /** The cursor of a group's `index`th record. It holds until the next call. */
  locate({ rows, view, offsets }: RecordGroup, index: number): SampleCursor {
    return this.locateAt(rows[index], view, offsets[index]);
  }

  /** The cursor of a row's record, which starts at `offset`. While the file is read, the row may be past `count`. */
  locateAt(row: number, view: DataView, offset: number): SampleCursor {
    const context = this.samples.context[row];
    const cursor = context < this.cursors.length ? this.cursors[context] : this.ownerOf(row).cursor;
    if (!cursor.locate(view, offset, this.parts.store.sizeOf(row))) throw new FileChangedError(this.parts.name);
    return cursor;
  }

  momentOfRecord(stamp: Stamp): number {
    return this.isTimed ? this.elapsedOfRecord(stamp) : stamp.rowsBefore;
  }
}

/** Nearly always the low words of the periods serve as they are. */
function weightsOf(
  { periodLow, periodHigh, hasWidePeriods, periodsDiffer }: SampleColumns,
  count: number,
): Uint32Array | Float64Array {
  if (!hasWidePeriods && !periodLow.subarray(0, periodsDiffer ? count : 1).includes(0)) return periodLow;
  const weights = new Float64Array(count);
  for (let row = 0; row < count; row++) weights[row] = periodHigh[row] * TWO_32 + periodLow[row] || 1;
  return weights;
}
