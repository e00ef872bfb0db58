import { TWO_32 } from '../../columns/arrays';
import type { Recording } from '../../recording/recording';
import { asOperand } from '../../values/clauses';
import { hex, joinWords } from '../../values/words';
import type { ValueColumn } from '../expression/evaluate';
import type { Bar, Tally } from '../groups/tally';
import type { ColumnExcerpt } from '../selection/selectedValues';
import { BATCH, forEachValueBatch } from './valueBatches';

export interface Scale {
  readonly isLog: boolean;
  readonly isSigned: boolean;
}

export interface Bins {
  readonly count: number;
  /** On a linear scale, a bin is 2^shift wide. It is -1 on a log scale. */
  readonly shift: number;
  /** What is taken from a value's class, or from its shifted bits, to give its bin. */
  readonly first: number;
  /** The least and the greatest value of a bin. */
  bounds(bin: number): [bigint, bigint];
}

const MAX_LINEAR_BINS = 64n;

export function bitLength(low: number, high: number): number {
  return high ? 64 - Math.clz32(high) : 32 - Math.clz32(low);
}

const knownExtremes = [false, true].map(() => new WeakMap<ColumnExcerpt, [bigint, bigint]>());
/** Flipping it makes unsigned words compare as signed ones do. */
const SIGN = 1 << 31;
/** The flipped low and high word of the least value so far, then those of the greatest. */
const LIMITS = new Float64Array(4);

function widenLimits(count: number, flip: number): void {
  const { lows, highs } = BATCH;
  const limits = LIMITS;
  for (let i = 0; i < count; i++) {
    const low = lows[i] ^ SIGN;
    const high = highs[i] ^ flip;
    // A rounded difference still has the right sign, and takes one branch where the words take three.
    if ((high - limits[1]) * TWO_32 + (low - limits[0]) < 0) setLimit(0, low, high);
    if ((high - limits[3]) * TWO_32 + (low - limits[2]) > 0) setLimit(2, low, high);
  }
}

function setLimit(at: number, low: number, high: number): void {
  LIMITS[at] = low;
  LIMITS[at + 1] = high;
}

/** The least and the greatest value, or zeros if there is none. */
function extremes(values: ColumnExcerpt, isSigned: boolean): [bigint, bigint] {
  const flip = isSigned ? 0 : SIGN;
  LIMITS.set([~SIGN, ~SIGN, SIGN, SIGN]);
  forEachValueBatch(values, undefined, widenLimits, flip);
  const [least, greatest] = [0, 2].map((at) =>
    BigInt.asIntN(isSigned ? 64 : 65, joinWords(LIMITS[at] ^ SIGN, LIMITS[at + 1] ^ flip)),
  );
  return least <= greatest ? [least, greatest] : [0n, 0n];
}

/** Bin edges are powers of two, or multiples of one, so that every count is exact on 64 bits. */
export function binsFor(values: ColumnExcerpt, { isLog, isSigned }: Scale): Bins {
  if (isLog) {
    const first = isSigned ? -64 : 0;
    const span = (bits: number): [bigint, bigint] => [(1n << BigInt(bits)) >> 1n, (1n << BigInt(bits)) - 1n];
    return {
      count: 65 - first,
      shift: -1,
      first,
      bounds: (bin) =>
        bin + first >= 0
          ? span(bin + first)
          : (span(-1 - bin - first)
              .map((value) => ~value)
              .reverse() as [bigint, bigint]),
    };
  }
  const [least, greatest] = knownExtremes[Number(isSigned)].getOrInsertComputed(values, () =>
    extremes(values, isSigned),
  );
  let shift = 0n;
  while ((greatest >> shift) - (least >> shift) >= MAX_LINEAR_BINS) shift++;
  const start = (least >> shift) << shift;
  return {
    count: Number((greatest >> shift) - (least >> shift)) + 1,
    shift: Number(shift),
    first: Number(BigInt.asUintN(6, start >> shift)),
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
  binCounts: new Int32Array(WAYS * MOST_BINS),
  binWeights: new Float64Array(WAYS * MOST_BINS),
};

function addToBin(bin: number, i: number): void {
  const at = (bin << 2) | (i & 3);
  SCRATCH.binCounts[at] = (SCRATCH.binCounts[at] + 1) | 0;
  SCRATCH.binWeights[at] += BATCH.weights[i];
}

function countByLog(count: number, { first }: Bins): void {
  const { lows, highs } = BATCH;
  const signMask = first >> 31;
  for (let i = 0; i < count; i++) addToBin(logClass(lows[i], highs[i], signMask) - first, i);
}

/** With at most 64 bins, six bits of the shifted value tell its bin. */
function countByShift(count: number, { shift, first }: Bins): void {
  const { lows, highs } = BATCH;
  for (let i = 0; i < count; i++) {
    const shifted = shift >= 32 ? highs[i] >> (shift - 32) : (lows[i] >>> shift) | ((highs[i] << 1) << (31 - shift));
    addToBin((shifted - first) & 63, i);
  }
}

/** Adds some values to `tally`, and their counts to `counts`. */
export function addToBins(
  bins: Bins,
  values: ColumnExcerpt,
  recording: Recording,
  tally: Tally,
  counts: Uint32Array,
): void {
  const { binCounts, binWeights } = SCRATCH;
  forEachValueBatch(values, recording, bins.shift < 0 ? countByLog : countByShift, bins);
  for (let at = 0; at < WAYS * bins.count; at++) {
    if (binCounts[at] === 0) continue;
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
