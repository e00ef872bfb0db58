import { TWO_32 } from '../../columns/arrays';
import { asOperand, hex, joinWords } from '../../values/format';
import type { ValueColumn } from '../evaluate';
import type { Amount, Tally } from '../grouping';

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
  of(column: ValueColumn, index: number): number;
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
    const classOf = (low: number, high: number): number =>
      isSigned && high >> 31 ? -1 - bitLength(~low, ~high) : bitLength(low, high);
    const [first, last] = [least, greatest].map((value) =>
      classOf(Number(value & 0xffffffffn), Number(BigInt.asUintN(32, value >> 32n))),
    );
    const span = (bits: number): [bigint, bigint] => [(1n << BigInt(bits)) >> 1n, (1n << BigInt(bits)) - 1n];
    return {
      count: last - first + 1,
      of: ({ low, high }, i) => classOf(low[i] | 0, high[i] | 0) - first,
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
  const [by, startLow, startHigh] = [Number(shift), Number(start & 0xffffffffn), Number(start >> 32n)];
  const perHigh = TWO_32 / 2 ** by;
  return {
    count: Number((greatest >> shift) - (least >> shift)) + 1,
    of: ({ low, high }, i) => {
      const highs = (isSigned ? high[i] | 0 : high[i]) - startHigh;
      return by >= 32 ? Math.floor(highs * perHigh) : highs * perHigh + (low[i] >>> by) - (startLow >>> by);
    },
    bounds: (bin) => [start + (BigInt(bin) << shift), start + (BigInt(bin + 1) << shift) - 1n],
  };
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
