import { partitionPoint, withRoom } from '../columns/arrays';
import type { Features } from '../format/features';
import type { SampleRun } from '../format/framer';
import type { FileHeader } from '../format/header';
import { RECORD } from '../format/recordTypes';
import type { Library, Mapping } from '../symbols/library';
import { changesSpace } from './addressSpaces';
import type { LoadWatcher } from './load';
import type { Recording } from './recording';
import type { RecordReader } from './recordReader';
import type { Change } from './sideband';
import type { Unwinder } from './unwinder';

/** After every record so far. */
const NOW = Number.MAX_VALUE;
/** In place of an `END`: the row is still to be unwound. */
export const NOT_UNWOUND = 255;
/** New code is taken in after this many rows without any. It doubles each time, which bounds the wasted work. */
const QUIET_ROWS = 64;
const NAMING_RECORDS: readonly number[] = [RECORD.BUILD_ID, RECORD.SIMPLEPERF_DSO, RECORD.SIMPLEPERF_SYMBOL];

/** A pipe describes its machine late, and a folder's files each span the whole time. */
export function canUnwindEarly({ attrs, isPipe }: FileHeader, { isDirectory }: Features): boolean {
  return (
    !isPipe &&
    !isDirectory &&
    attrs.some(({ attr }) => attr.fields.has('STACK_USER')) &&
    attrs.every(({ attr }) => attr.fields.has('TIME') && attr.flags.has('sample_id_all'))
  );
}

/** If so, a library that was matched during the load may have been matched wrongly. */
export function hasNamesAmongRecords({ recordCounts }: Recording): boolean {
  return NAMING_RECORDS.some((type) => recordCounts.has(type));
}

/**
 * Unwinds samples while the load still holds their bytes, which spares a second read of the file. It has to use the
 * mappings that are known so far, and a record further on may be older. So a stack counts only once the whole file
 * shows that those were the mappings of its time.
 */
export class EarlyUnwinding implements LoadWatcher {
  /** By row. */
  private marked = new Int32Array();
  private ends = new Uint8Array();
  /** From each of these rows on, that many of the changes were known. */
  private readonly stretches: { readonly from: number; readonly known: number }[] = [];
  private seenChanges = 0;
  /** The row at which code was last mapped, if the unwinder does not know that code yet. */
  private staleSince?: number;
  private unwinder?: Unwinder;
  private readonly wanted = new Set<Library>();

  /** `unwinderOf` is asked again with each longer part of the file. */
  constructor(private readonly unwinderOf: (soFar: Recording) => Unwinder) {}

  onRows({ view, position }: SampleRun, from: number, to: number): void {
    const { unwinder } = this;
    if (!unwinder || this.staleSince !== undefined) return;
    this.makeRoom(to);
    const { recording } = unwinder;
    for (let row = from; row < to; row++) {
      const walked = unwinder.walk(row, NOW, recording.locateAt(row, view, recording.samples.position[row] - position));
      if (typeof walked === 'object') this.wanted.add(walked);
      if (typeof walked !== 'number' || !unwinder.startedInCode) continue;
      this.marked[row] = walked;
      this.ends[row] = unwinder.end;
    }
  }

  async onPiece({ sideband: { changes }, indexer }: RecordReader, snapshot: () => Recording): Promise<void> {
    const rows = indexer.samples.count;
    // A failure is reported when stacks are asked for.
    for (const library of this.wanted) await this.unwinder?.guides.load(library).catch(() => {});
    this.wanted.clear();
    this.staleSince = changes.slice(this.seenChanges).findLast(bringsCode)?.rowsBefore ?? this.staleSince;
    this.seenChanges = changes.length;
    const wait = QUIET_ROWS * 2 ** this.stretches.length + changes.length;
    if (this.staleSince === undefined || rows - this.staleSince < wait) return;
    this.staleSince = undefined;
    this.unwinder = this.unwinderOf(snapshot());
    this.stretches.push({ from: rows, known: changes.length });
  }

  /** Copies the user stacks that hold in the whole recording, and their ends. */
  copyProven(recording: Recording, marked: Int32Array, ends: Uint8Array): void {
    const { changes, mappings } = recording.sideband;
    const overlapsCode = overlapTest(mappings.filter(({ isExecutable }) => isExecutable));
    const moments = changes.map((change) =>
      (change.kind === 'map' ? overlapsCode(change.mapping) : changesSpace(change))
        ? recording.momentOfRecord(change)
        : undefined,
    );
    const earliestFrom = new Float64Array(moments.length + 1).fill(Infinity);
    for (let i = moments.length - 1; i >= 0; i--)
      earliestFrom[i] = Math.min(moments[i] ?? Infinity, earliestFrom[i + 1]);
    let latest = -Infinity;
    let passed = 0;
    this.makeRoom(recording.count);
    marked.set(this.marked.subarray(0, recording.count));
    for (const [i, { from, known }] of this.stretches.entries()) {
      while (passed < known) latest = Math.max(latest, moments[passed++] ?? -Infinity);
      const rows = recording.allRows.subarray(from, this.stretches[i + 1]?.from);
      const span = [Math.max(0, latest), Math.min(recording.times.duration, earliestFrom[known] - 1)] as const;
      recording.times.forEachStretch(rows, span, 1, (_, start, end) =>
        ends.set(this.ends.subarray(from + start, from + end), from + start),
      );
    }
  }

  private makeRoom(rows: number): void {
    const { length } = this.ends;
    if (rows <= length) return;
    this.marked = withRoom(this.marked, rows);
    this.ends = withRoom(this.ends, rows).fill(NOT_UNWOUND, length);
  }
}

/** Programs map data all the time, and that matters to a stack only where it replaces code. */
function bringsCode(change: Change): boolean {
  return change.kind === 'map' ? change.mapping.isExecutable : changesSpace(change);
}

function overlapTest(mappings: readonly Mapping[]): (other: Mapping) => boolean {
  const sorted = mappings.toSorted((a, b) => Number(a.start - b.start));
  const farthest = [0n];
  for (const [i, { end }] of sorted.entries()) farthest.push(end > farthest[i] ? end : farthest[i]);
  return ({ start, end }) => farthest[partitionPoint(sorted.length, (i) => sorted[i].start < end)] > start;
}
