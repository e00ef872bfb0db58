import { gatherWeights } from '../../columns/gather';
import { BATCH_ROWS, scratchBytes, scratchFloats, scratchWords } from '../../columns/scratch';
import { asOperand, hex, joinWords, splitWords } from '../../values/format';
import type { ValueColumn } from '../evaluate';
import type { Amount, Tally } from '../tally';

export interface Bar extends Amount {
  readonly label: string;
  /** The filter that selects it. */
  readonly clause?: string;
}

export interface Scale {
  readonly isLog: boolean;
  readonly isSigned: boolean;
}

export interface Bins {
  readonly count: number;
  /** Replaces the first values of `lows` and `highs` by their bins, in `lows`. */
  place(count: number): void;
  /** The least and the greatest value of a bin. */
  bounds(bin: number): [bigint, bigint];
}

const MAX_LINEAR_BINS = 64n;

export function bitLength(low: number, high: number): number {
  return high ? 64 - Math.clz32(high) : 32 - Math.clz32(low);
}

const knownExtremes = [false, true].map(() => new WeakMap<ValueColumn, [bigint, bigint]>());

export function extremes(column: ValueColumn, isSigned: boolean): [bigint, bigint] | undefined {
  const { low, high, has } = column;
  const known = knownExtremes[Number(isSigned)];
  const flip = isSigned ? 0 : 1 << 31;
  let least = has.indexOf(1);
  let greatest = least;
  if (least < 0 || known.has(column)) return known.get(column);
  for (let i = least + 1; i < has.length; i++) {
    if (has[i] === 0) continue;
    const top = high[i] ^ flip;
    if (top < (high[least] ^ flip) || (high[i] === high[least] && low[i] < low[least])) least = i;
    if (top > (high[greatest] ^ flip) || (high[i] === high[greatest] && low[i] > low[greatest])) greatest = i;
  }
  const valueAt = (i: number): bigint => BigInt.asIntN(isSigned ? 64 : 65, joinWords(low[i], high[i]));
  return known.set(column, [valueAt(least), valueAt(greatest)]).get(column);
}

/** Bin edges are powers of two, or multiples of one, so that every count is exact on 64 bits. */
export function binsFor([least, greatest]: [bigint, bigint], { isLog, isSigned }: Scale): Bins {
  if (isLog) {
    const signMask = isSigned ? -1 : 0;
    const [first, last] = [least, greatest].map((value) => logClass(...splitWords(value), signMask));
    const span = (bits: number): [bigint, bigint] => [(1n << BigInt(bits)) >> 1n, (1n << BigInt(bits)) - 1n];
    return {
      count: last - first + 1,
      place: (count) => placeByLog(count, signMask, first),
      bounds: (bin) =>
        bin + first >= 0
          ? span(bin + first)
          : (span(-1 - bin - first)
              .map((value) => ~value)
              .reverse() as [bigint, bigint]),
    };
  }
  let shift = 0n;
  while ((greatest >> shift) - (least >> shift) >= MAX_LINEAR_BINS) shift++;
  const start = (least >> shift) << shift;
  return {
    count: Number((greatest >> shift) - (least >> shift)) + 1,
    place: (count) => placeByShift(count, Number(shift), Number(BigInt.asUintN(6, start >> shift))),
    bounds: (bin) => [start + (BigInt(bin) << shift), start + (BigInt(bin + 1) << shift) - 1n],
  };
}

/** The bit length, or for a negative number -1 less that of its complement. */
function logClass(low: number, high: number, signMask: number): number {
  const sign = (high >> 31) & signMask;
  const topZeros = Math.clz32(high ^ sign);
  return (64 - topZeros - (Math.clz32(low ^ sign) & (0 - (topZeros >> 5)))) ^ sign;
}

/** A log scale has a bin for each bit length of either sign. */
const MOST_BINS = 130;
/** Neighbouring rows go to different copies of a bin, so that no sum waits for the one before. */
const WAYS = 4;
const SCRATCH = {
  lows: scratchWords(),
  highs: scratchWords(),
  present: scratchBytes(),
  batchWeights: scratchFloats(),
  binCounts: new Int32Array(WAYS * MOST_BINS),
  binWeights: new Float64Array(WAYS * MOST_BINS),
};

function placeByLog(count: number, signMask: number, first: number): void {
  const { lows, highs } = SCRATCH;
  for (let i = 0; i < count; i++) lows[i] = logClass(lows[i], highs[i], signMask) - first;
}

/** With at most 64 bins, six bits of the shifted value tell its bin. */
function placeByShift(count: number, by: number, first: number): void {
  const { lows, highs } = SCRATCH;
  if (by >= 32) for (let i = 0; i < count; i++) lows[i] = ((highs[i] >> (by - 32)) - first) & 63;
  else for (let i = 0; i < count; i++) lows[i] = (((lows[i] >>> by) | ((highs[i] << 1) << (31 - by))) - first) & 63;
}

function countPlaced(count: number): void {
  const { lows, present, batchWeights, binCounts, binWeights } = SCRATCH;
  for (let i = 0; i < count; i++) {
    if (present[i] === 0) continue;
    const at = (lows[i] << 2) | (i & 3);
    binCounts[at] = (binCounts[at] + 1) | 0;
    binWeights[at] += batchWeights[i];
  }
}

/** Adds a range of a column, whose rows are `rows`, to `tally`, and its counts to `counts`. */
export function addToBins(
  bins: Bins,
  column: ValueColumn,
  rows: Uint32Array,
  [start, end]: [number, number],
  weights: Uint32Array | Float64Array,
  tally: Tally,
  counts: Uint32Array,
): void {
  const { lows, highs, present, batchWeights, binCounts, binWeights } = SCRATCH;
  for (let from = start; from < end; from += BATCH_ROWS) {
    const to = Math.min(end, from + BATCH_ROWS);
    lows.set(column.low.subarray(from, to));
    highs.set(column.high.subarray(from, to));
    present.set(column.has.subarray(from, to));
    batchWeights.set(gatherWeights(weights, rows.subarray(from, to)));
    bins.place(to - from);
    countPlaced(to - from);
  }
  for (let at = 0; at < WAYS * bins.count; at++) {
    tally.add(at >> 2, binWeights[at], binCounts[at]);
    counts[at >> 2] += binCounts[at];
  }
  binCounts.fill(0);
  binWeights.fill(0);
}

function shortNumber(value: bigint): string {
  const size = value < 0n ? -value : value;
  return size < 10_000_000n ? String(value) : `${value < 0n ? '-' : ''}${hex(size)}`;
}

export function histogramBars(tally: Tally, column: ValueColumn, bins: Bins, source: string, isSigned: boolean): Bar[] {
  const operand = asOperand(source) + (isSigned === Boolean(column.node.signed) ? '' : isSigned ? '.i64' : '.u64');
  return Array.from({ length: bins.count }, (_, bin) => {
    const [from, to] = bins.bounds(bin).map(shortNumber);
    return {
      ...tally.at(bin),
      label: from === to ? from : `${from} – ${to}`,
      clause: from === to ? `${operand} == ${from}` : `${operand} >= ${from} and ${operand} <= ${to}`,
    };
  });
}
