import { BATCH_ROWS } from '../../columns/scratch';
import type { TimeIndex, TimeSpan } from '../../recording/timeIndex';

/** Indices into a list of rows. The second is not included. */
type Stretch = readonly [from: number, to: number];

/** Some stretches of a list of ascending rows, so that what is known of the list serves each time range in it. */
export class Excerpt {
  constructor(
    readonly rows: Uint32Array,
    readonly stretches: readonly Stretch[] = [[0, rows.length]],
  ) {}

  /** The part of some ascending rows that lies in a span, or all of them. */
  static within(times: TimeIndex, rows: Uint32Array, span: TimeSpan | undefined): Excerpt {
    const stretches: Stretch[] = [];
    if (span) times.forEachStretch(rows, span, 1, (_, from, to) => stretches.push([from, to]));
    return new Excerpt(rows, span && stretches);
  }

  get size(): number {
    return this.stretches.reduce((sum, [from, to]) => sum + to - from, 0);
  }

  /** The indices of at most `limit` of its rows, evenly spaced. */
  spread(limit: number): number[] {
    const indices: number[] = [];
    const stride = Math.ceil(this.size / limit);
    let ahead = 0;
    for (const [from, to] of this.stretches) {
      for (; from + ahead < to; ahead += stride) indices.push(from + ahead);
      ahead -= to - from;
    }
    return indices;
  }

  forEachBatch(visit: (from: number, to: number) => void): void {
    for (const [start, end] of this.stretches)
      for (let from = start; from < end; from += BATCH_ROWS) visit(from, Math.min(end, from + BATCH_ROWS));
  }
}
