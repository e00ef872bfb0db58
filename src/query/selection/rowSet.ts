import { isStretch } from '../../columns/gather';
import { BATCH_ROWS, scratchWords } from '../../columns/scratch';
import { popcount32 } from '../../values/words';

const SCRATCH = { batchRows: scratchWords(), batchTruths: scratchWords(), listed: new Uint32Array(BATCH_ROWS) };

/** The bits of a word from `bit` up. */
const fromBit = (bit: number): number => -1 << bit;

/**
 * Some rows of a recording, as a bit for each. A list of them takes 32 times the memory, which would cost more than
 * the filter itself, so it is made only for a view that needs it.
 */
export class RowSet {
  /** One word longer than the rows need, so that a range may end with them. */
  private readonly bits: Int32Array;
  /** How many rows lie before each word. */
  private ranks?: Int32Array = undefined;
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

  static of(recording: RowSet['recording'], rows: Uint32Array): RowSet {
    const set = new RowSet(recording);
    for (let i = 0; i < rows.length; i++) set.bits[rows[i] >> 5] |= 1 << rows[i];
    set.listed = rows;
    return set;
  }

  /** Read it only once the set is whole. */
  get size(): number {
    return this.countBefore(this.recording.count);
  }

  /** Ascending. Read it only once the set is whole. */
  get rows(): Uint32Array {
    if (this.size === this.recording.count) return this.recording.allRows;
    if (!this.listed) {
      const rows = new Uint32Array(this.size);
      let filled = 0;
      this.forEachBatch((batch) => {
        rows.set(batch, filled);
        filled += batch.length;
      });
      this.listed = rows;
    }
    return this.listed;
  }

  /** The rows in ascending batches, with no list of them all. A batch is only lent. */
  forEachBatch(visit: (rows: Uint32Array) => void): void {
    const { bits } = this;
    const { listed } = SCRATCH;
    let count = 0;
    for (let word = 0; word < bits.length; word++) {
      const first = 32 * word;
      if (bits[word] === -1) for (let row = first; row < first + 32; row++) listed[count++] = row;
      else
        for (let left = bits[word]; left !== 0; left &= left - 1)
          listed[count++] = first + 31 - Math.clz32(left & (0 - left));
      if (count <= BATCH_ROWS - 32 && word < bits.length - 1) continue;
      if (count > 0) visit(listed.subarray(0, count));
      count = 0;
    }
  }

  /** 1 or 0. */
  has(row: number): number {
    return (this.bits[row >> 5] >> row) & 1;
  }

  /** `to` is not included. Ask only once the set is whole. */
  countBetween(from: number, to: number): number {
    return this.countBefore(to) - this.countBefore(from);
  }

  private countBefore(row: number): number {
    this.ranks ??= ranksOf(this.bits);
    return this.ranks[row >> 5] + popcount32(this.bits[row >> 5] & ~fromBit(row));
  }

  /** Adds those of at most a batch of ascending rows whose truth is 1. */
  addTrue(rows: Uint32Array, truths: Uint32Array): void {
    const { batchRows, batchTruths } = SCRATCH;
    const { bits } = this;
    const count = rows.length;
    batchTruths.set(truths);
    if (count === BATCH_ROWS && isStretch(rows) && rows[0] % 32 === 0) {
      for (let from = 0, word = rows[0] >> 5; from < BATCH_ROWS; from += 32) bits[word++] = packTruths(from);
      return;
    }
    batchRows.set(rows);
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

function ranksOf(bits: Int32Array): Int32Array {
  const ranks = new Int32Array(bits.length);
  for (let word = 1; word < bits.length; word++) ranks[word] = ranks[word - 1] + popcount32(bits[word - 1]);
  return ranks;
}

function packTruths(from: number): number {
  const { batchTruths: truths } = SCRATCH;
  let word = 0;
  for (let at = from + 28; at >= from; at -= 4)
    word = (word << 4) | truths[at] | (truths[at + 1] << 1) | (truths[at + 2] << 2) | (truths[at + 3] << 3);
  return word;
}
