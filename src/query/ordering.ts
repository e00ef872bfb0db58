import { partitionPoint } from '../columns/arrays';
import { orderByKeys } from '../columns/sort';
import type { ValueColumn } from './evaluate';

/** Past this many searches, putting all rows in order costs less. */
const MOST_SEARCHES = 2 ** 14;

/** The ascending `rows` in the order that `timeOrder` has them. `rowCount` bounds the row ids. */
export function inOrder(rows: Uint32Array, timeOrder: Uint32Array, rowCount: number): Uint32Array {
  if (rows.length === timeOrder.length) return timeOrder;
  const isSelected = new Uint8Array(rowCount);
  for (let i = 0; i < rows.length; i++) isSelected[rows[i]] = 1;
  const ordered = new Uint32Array(rows.length + 1);
  for (let i = 0, filled = 0; i < timeOrder.length; i++) {
    ordered[filled] = timeOrder[i];
    filled += isSelected[timeOrder[i]];
  }
  return ordered.subarray(0, rows.length);
}

/** The first `count` of `inOrder`, or undefined if they are not near the start. */
export function firstInOrder(rows: Uint32Array, timeOrder: Uint32Array, count: number): Uint32Array | undefined {
  if (rows.length === timeOrder.length || count * timeOrder.length > MOST_SEARCHES * rows.length) return undefined;
  const found: number[] = [];
  for (const row of timeOrder.subarray(0, MOST_SEARCHES)) {
    if (rows[partitionPoint(rows.length, (i) => rows[i] < row)] === row && found.push(row) === count)
      return Uint32Array.from(found);
  }
  return undefined;
}

/** Sorts rows by their values, which it uses up. Ties keep their order, and absent values come last. */
export function sortRows(rows: Uint32Array, column: ValueColumn, descending: boolean): Uint32Array {
  const { node, low, high, has } = column;
  if (node.kind === 'text') replaceByRank(low, node.strings ?? []);
  const isFloat = node.kind === 'float';
  makeKeys(low, high, isFloat ? -1 : 0, isFloat || node.signed ? 1 << 31 : 0, descending ? -1 : 0);
  if (!has.includes(0)) return gather(rows, orderByKeys(low, high, rows.length));
  const arranged = new Uint32Array(rows.length);
  const count = movePresentFirst(rows, column, arranged);
  arranged.set(gather(arranged, orderByKeys(low, high, count)));
  return arranged;
}

/** Arranges the rows with a value before those without, with their keys beside them. Returns how many have one. */
function movePresentFirst(rows: Uint32Array, { low, high, has }: ValueColumn, arranged: Uint32Array): number {
  let count = 0;
  for (let i = 0, absentAt = rows.length; i < rows.length; i++) {
    low[count] = low[i];
    high[count] = high[i];
    arranged[has[i] ? count++ : --absentAt] = rows[i];
  }
  arranged.subarray(count).reverse();
  return count;
}

function replaceByRank(ids: Uint32Array, strings: readonly string[]): void {
  const ranks = new Uint32Array(strings.length);
  for (const [rank, id] of [...strings.keys()].sort((a, b) => (strings[a] < strings[b] ? -1 : 1)).entries())
    ranks[id] = rank;
  for (let i = 0; i < ids.length; i++) ids[i] = ranks[ids[i]];
}

/** Turns values into keys whose unsigned order is theirs. A negative float sorts so once all its bits are flipped. */
function makeKeys(low: Uint32Array, high: Uint32Array, floatMask: number, signBit: number, flip: number): void {
  for (let i = 0; i < low.length; i++) {
    const negative = (high[i] >> 31) & floatMask;
    low[i] ^= negative ^ flip;
    high[i] ^= (negative | signBit) ^ flip;
  }
}

/** Replaces each index by its row. */
function gather(rows: Uint32Array, indices: Uint32Array): Uint32Array {
  for (let i = 0; i < indices.length; i++) indices[i] = rows[indices[i]];
  return indices;
}
