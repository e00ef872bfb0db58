import { partitionPoint, TWO_32 } from '../columns/arrays';
import { scratchFloats, scratchWords } from '../columns/scratch';
import { ascendingRuns, orderByKeys } from '../columns/sort';
import { joinWords } from '../values/words';
import type { SampleColumns } from './sampleColumns';

/** Nanoseconds since the first sample, both ends included. */
export type TimeSpan = readonly [number, number];

const SCRATCH = { lows: scratchWords(), highs: scratchWords(), elapsed: scratchFloats() };

/**
 * The samples by time. A file holds each CPU's buffer in turn, so time rises along long runs of rows, and within a
 * run a search replaces a loop over every row.
 */
export class TimeIndex {
  readonly start: bigint;
  /** From the first sample to the last, in nanoseconds. */
  readonly duration: number;
  private readonly low: Uint32Array;
  private readonly high: Uint32Array;
  private readonly startLow: number;
  private readonly startHigh: number;
  /** The row after each run. */
  private readonly runEnds: Uint32Array;
  private sorted?: Uint32Array = undefined;

  constructor({ timeLow, timeHigh, count }: SampleColumns) {
    this.low = timeLow.subarray(0, count);
    this.high = timeHigh.subarray(0, count);
    this.runEnds = ascendingRuns(timeLow, timeHigh, count);
    let first = 0;
    for (const row of this.runEnds.subarray(0, -1))
      if ((timeHigh[row] - timeHigh[first] || timeLow[row] - timeLow[first]) < 0) first = row;
    this.startLow = this.low[first] ?? 0;
    this.startHigh = this.high[first] ?? 0;
    this.start = joinWords(this.startLow, this.startHigh);
    this.duration = count > 0 ? this.runEnds.reduce((latest, end) => Math.max(latest, this.elapsed(end - 1)), 0) : 0;
  }

  /** Every row by time; equal times keep file order. */
  get order(): Uint32Array {
    this.sorted ??= orderByKeys(this.low, this.high, this.low.length, this.runEnds);
    return this.sorted;
  }

  /** Nanoseconds since the first sample. */
  elapsed(row: number): number {
    return (this.high[row] - this.startHigh) * TWO_32 + (this.low[row] - this.startLow);
  }

  /** `elapsed` of at most a batch of rows. The result holds until the next call. */
  elapsedFrom(first: number, count: number): Float64Array {
    const { lows, highs, elapsed } = SCRATCH;
    const { startLow, startHigh } = this;
    lows.set(this.low.subarray(first, first + count));
    highs.set(this.high.subarray(first, first + count));
    for (let i = 0; i < count; i++) elapsed[i] = ((highs[i] >>> 0) - startHigh) * TWO_32 + ((lows[i] >>> 0) - startLow);
    return elapsed;
  }

  /** The part of `order` that lies in a span. */
  orderWithin([from, to]: TimeSpan): Uint32Array {
    const { order } = this;
    const countBefore = (isBefore: (elapsed: number) => boolean): number =>
      partitionPoint(order.length, (i) => isBefore(this.elapsed(order[i])));
    return order.subarray(
      countBefore((elapsed) => elapsed < from),
      countBefore((elapsed) => elapsed <= to),
    );
  }

  /**
   * Cuts a span into equal buckets, and visits the stretches of ascending `rows`, or of all rows, that lie in one bucket.
   * `from` and `to` are indices into `rows`.
   */
  forEachStretch(
    rows: Uint32Array | undefined,
    [first, last]: TimeSpan,
    buckets: number,
    visit: (bucket: number, from: number, to: number) => void,
  ): void {
    const { runEnds } = this;
    const scale = buckets / (last - first + 1);
    const bucketOf = (row: number): number => {
      const elapsed = this.elapsed(row);
      return elapsed < first ? -1 : elapsed > last ? buckets : Math.min(buckets - 1, ((elapsed - first) * scale) | 0);
    };
    const { length } = rows ?? this.low;
    const rowAt = (i: number): number => (rows ? rows[i] : i);
    let run = partitionPoint(runEnds.length, (i) => runEnds[i] <= rowAt(0));
    // Each probe waits for memory, and stretches are mostly alike in length.
    for (let from = 0, to = 0, guess = 1; from < length; guess = to - from, from = to) {
      while (runEnds[run] <= rowAt(from)) run++;
      const bucket = bucketOf(rowAt(from));
      const isInside = (i: number): boolean => i < length && rowAt(i) < runEnds[run] && bucketOf(rowAt(i)) === bucket;
      let known = from + 1;
      let reach = guess;
      for (; isInside(known + reach - 1); reach *= 2) known += reach;
      to = known + partitionPoint(reach - 1, (i) => isInside(known + i));
      if (bucket >= 0 && bucket < buckets) visit(bucket, from, to);
    }
  }
}
