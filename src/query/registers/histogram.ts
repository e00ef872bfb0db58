import { TWO_32 } from '../../columns/arrays';
import type { Recording } from '../../recording/recording';
import { asOperand, hex, joinWords } from '../../values/format';
import type { ValueColumn } from '../evaluate';
import { type Amount, Tally, weightOf } from '../grouping';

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
  of(low: number, high: number): number;
  /** The least and the greatest value of a bin. */
  bounds(bin: number): [bigint, bigint];
}

const MAX_LINEAR_BINS = 64n;

export function bitLength(low: number, high: number): number {
  return high ? 64 - Math.clz32(high) : 32 - Math.clz32(low);
}

export function extremes({ low, high, has }: ValueColumn, isSigned: boolean): [bigint, bigint] | undefined {
  const flip = isSigned ? 0 : 1 << 31;
  let least = has.indexOf(1);
  let greatest = least;
  if (least < 0) return undefined;
  const isBelow = (a: number, b: number): boolean =>
    high[a] === high[b] ? low[a] < low[b] : (high[a] ^ flip) < (high[b] ^ flip);
  for (let i = least + 1; i < has.length; i++) {
    if (has[i] === 0) continue;
    if (isBelow(i, least)) least = i;
    else if (isBelow(greatest, i)) greatest = i;
  }
  const valueAt = (i: number): bigint => BigInt.asIntN(isSigned ? 64 : 65, joinWords(low[i], high[i]));
  return [valueAt(least), valueAt(greatest)];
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
      of: (low, high) => classOf(low, high) - first,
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
    of: (low, high) => {
      const highs = (isSigned ? high | 0 : high) - startHigh;
      return by >= 32 ? Math.floor(highs * perHigh) : highs * perHigh + (low >>> by) - (startLow >>> by);
    },
    bounds: (bin) => [start + (BigInt(bin) << shift), start + (BigInt(bin + 1) << shift) - 1n],
  };
}

export function shortNumber(value: bigint): string {
  const size = value < 0n ? -value : value;
  return size < 10_000_000n ? String(value) : `${value < 0n ? '-' : ''}${hex(size)}`;
}

export function histogramBars(
  recording: Recording,
  rows: Uint32Array,
  column: ValueColumn,
  bins: Bins,
  source: string,
  isSigned: boolean,
): Bar[] {
  const { low, high, has } = column;
  const tally = new Tally(bins.count);
  for (let i = 0; i < rows.length; i++) if (has[i]) tally.add(bins.of(low[i], high[i]), weightOf(recording, rows[i]));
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
