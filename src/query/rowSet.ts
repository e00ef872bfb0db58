import { scratchWords } from '../columns/scratch';
import { popcount32 } from '../values/format';

const SCRATCH = { batchRows: scratchWords(), batchTruths: scratchWords() };

/** The bits of a word from `bit` up. */
const fromBit = (bit: number): number => -1 << bit;

/**
 * Some rows of a recording, as a bit for each. A list of them takes 32 times the memory, which would cost more than
 * the filter itself, so it is made only for a view that needs it.
 */
export class RowSet {
  /** One word longer than the rows need, so that a range may end with them. */
  private readonly bits: Int32Array;
  private counted?: number = undefined;
  private listed?: Uint32Array = undefined;

  /** An empty set. */
  constructor(private readonly recording: { readonly count: number; readonly allRows: Uint32Array }) {
    this.bits = new Int32Array((recording.count >> 5) + 1);
  }

  static all(recording: RowSet['recording']): RowSet {
    const set = new RowSet(recording);
    set.bits.fill(-1)[recording.count >> 5] = ~fromBit(recording.count);
    return set;
  }

  /** Read it only once the set is whole. */
  get size(): number {
    this.counted ??= this.countBetween(0, this.recording.count);
    return this.counted;
  }

  /** Ascending. Read it only once the set is whole. */
  get rows(): Uint32Array {
    this.listed ??= this.size === this.recording.count ? this.recording.allRows : listOf(this.bits, this.size);
    return this.listed;
  }

  /** 1 or 0. */
  has(row: number): number {
    return (this.bits[row >> 5] >> row) & 1;
  }

  /** `to` is not included. */
  countBetween(from: number, to: number): number {
    const { bits } = this;
    let count = popcount32(bits[to >> 5] & ~fromBit(to)) - popcount32(bits[from >> 5] & ~fromBit(from));
    for (let word = from >> 5; word < to >> 5; word++) count += popcount32(bits[word]);
    return count;
  }

  /** Adds those of at most a batch of rows whose truth is 1. */
  addTrue(rows: Uint32Array, truths: Uint32Array): void {
    const { batchRows, batchTruths } = SCRATCH;
    const { bits } = this;
    const count = rows.length;
    batchRows.set(rows);
    batchTruths.set(truths);
    let word = 0;
    let found = 0;
    for (let i = 0; i < count; i++) {
      if (batchRows[i] >> 5 !== word) {
        bits[word] |= found;
        word = batchRows[i] >> 5;
        found = 0;
      }
      found |= batchTruths[i] << batchRows[i];
    }
    bits[word] |= found;
  }

  /** Adds the rows that another set has in a range. */
  addBetween({ bits }: RowSet, from: number, to: number): void {
    for (let word = from >> 5; word <= to >> 5; word++) {
      const inside = (word === from >> 5 ? fromBit(from) : -1) & (word === to >> 5 ? ~fromBit(to) : -1);
      this.bits[word] |= bits[word] & inside;
    }
  }

  /** The first `limit` rows of a list that are in the set. */
  pickFrom(order: Uint32Array, limit: number): Uint32Array {
    const found = new Uint32Array(limit);
    let count = 0;
    for (let i = 0; i < order.length && count < limit; i++) {
      found[count] = order[i];
      count += this.has(order[i]);
    }
    return found.subarray(0, count);
  }
}

function listOf(bits: Int32Array, size: number): Uint32Array {
  const rows = new Uint32Array(size);
  for (let word = 0, count = 0; word < bits.length; word++)
    for (let left = bits[word]; left !== 0; left = left & (left - 1))
      rows[count++] = 32 * word + 31 - Math.clz32(left & (0 - left));
  return rows;
}
