import { orderByKeys } from '../../columns/sort';
import type { ValueColumn } from '../expression/evaluate';
import type { Node } from '../expression/node';

/** Sorts rows by their values, which it uses up. Ties keep their order, and absent values come last. */
export function sortRows(rows: Uint32Array, column: ValueColumn, descending: boolean): Uint32Array {
  const { node, low, high, has } = column;
  if (node.kind === 'text') replaceByRank(low, node.strings ?? []);
  makeKeys(low, high, node, descending);
  if (!has.includes(0)) return rowsAt(rows, orderByKeys(low, high, rows.length));
  const arranged = new Uint32Array(rows.length);
  const count = movePresentFirst(rows, column, arranged);
  arranged.set(rowsAt(arranged, orderByKeys(low, high, count)));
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
export function makeKeys(low: Uint32Array, high: Uint32Array, { kind, signed }: Node, descending: boolean): void {
  const floatMask = kind === 'float' ? -1 : 0;
  const signBit = kind === 'float' || signed ? 1 << 31 : 0;
  const flip = descending ? -1 : 0;
  if ((signBit | flip) === 0) return;
  for (let i = 0; i < low.length; i++) {
    const negative = (high[i] >> 31) & floatMask;
    low[i] ^= negative ^ flip;
    high[i] ^= (negative | signBit) ^ flip;
  }
}

/** Replaces each index by its row. */
function rowsAt(rows: Uint32Array, indices: Uint32Array): Uint32Array {
  for (let i = 0; i < indices.length; i++) indices[i] = rows[indices[i]];
  return indices;
}
