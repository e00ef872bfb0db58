import { BATCH_ROWS, scratchBytes } from '../../columns/scratch';
import { orderByKeys } from '../../columns/sort';
import { type Program, wordsOf } from '../expression/evaluate';
import type { Batch } from '../fields/scan';
import { makeKeys } from './ordering';

const SCRATCH = { lows: new Uint32Array(BATCH_ROWS), highs: new Uint32Array(BATCH_ROWS), has: scratchBytes() };

/** Rows that may be among the first, with their keys. A row joins them only if its key is below the bound. */
class Candidates {
  size = 0;
  readonly rows: Uint32Array;
  private readonly low: Uint32Array;
  private readonly high: Uint32Array;
  private readonly bound = new Uint32Array(2).fill(-1);

  constructor(private readonly wanted: number) {
    [this.rows, this.low, this.high] = [0, 1, 2].map(() => new Uint32Array(4 * wanted + BATCH_ROWS));
  }

  /** Their keys are in `SCRATCH`. */
  offer(rows: Uint32Array): void {
    const { lows, highs, has } = SCRATCH;
    const [boundLow, boundHigh] = this.bound;
    for (let i = 0; i < rows.length; i++) {
      if ((+(highs[i] < boundHigh) | (+(highs[i] === boundHigh) & +(lows[i] < boundLow))) & has[i]) {
        this.low[this.size] = lows[i];
        this.high[this.size] = highs[i];
        this.rows[this.size++] = rows[i];
      }
    }
    if (this.size > 4 * this.wanted) this.trim();
  }

  /** Sorts them, and keeps as many as are wanted. */
  trim(): void {
    const order = orderByKeys(this.low, this.high, this.size).subarray(0, this.wanted);
    for (const words of [this.rows, this.low, this.high]) words.set(order.map((index) => words[index]));
    this.size = order.length;
    if (this.size === this.wanted) this.bound.set([this.low[this.size - 1], this.high[this.size - 1]]);
  }

  /** Forgets the rows, and keeps a bound that lets them in again. */
  startOver(): void {
    this.trim();
    if (this.size === this.wanted) new BigUint64Array(this.bound.buffer)[0]++;
    this.size = 0;
  }
}

/** A start of what `sortRows` gives, in one pass. It has `count` rows, unless the values are text or too few. */
export async function firstSorted(
  rows: Uint32Array,
  program: Program,
  descending: boolean,
  count: number,
): Promise<Uint32Array> {
  const { lows, highs, has } = SCRATCH;
  const [node] = program.nodes;
  if (node.kind === 'text') return new Uint32Array();
  const candidates = new Candidates(count);
  const offer = (batch: Batch): void => {
    const values = wordsOf(node, batch);
    lows.set(values.low);
    highs.set(values.high);
    has.set(values.has);
    makeKeys(lows, highs, node, descending);
    candidates.offer(batch.rows);
  };
  // Where the keys fall, as times do from last to first, every row would else be a candidate.
  await program.run(rows.subarray(-count), offer);
  candidates.startOver();
  await program.run(rows, offer);
  candidates.trim();
  return candidates.rows.subarray(0, candidates.size);
}
