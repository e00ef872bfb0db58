import { TWO_32 } from '../columns/arrays';

export function hex(value: bigint | number): string {
  return `0x${value.toString(16)}`;
}

/** Two digits for each byte, without `0x`. */
export function hexDigits(value: bigint | number, bytes: number): string {
  return value.toString(16).padStart(2 * bytes, '0');
}

export function joinWords(low: number, high: number): bigint {
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

export function splitWords(value: bigint): [low: number, high: number] {
  return [Number(BigInt.asUintN(32, value)), Number(BigInt.asUintN(32, value >> 32n))];
}

export function decimalOfWords(low: number, high: number, signed: boolean): string {
  if (high >>> 21 === 0) return String(high * TWO_32 + (low >>> 0));
  return String(signed ? BigInt.asIntN(64, joinWords(low, high)) : joinWords(low, high));
}

const BYTE_HEX = Array.from({ length: 256 }, (_, byte) => hexDigits(byte, 1));

/** Eight digits. A table is several times faster than `toString(16)`. */
function paddedHexOfWord(word: number): string {
  return BYTE_HEX[word >>> 24] + BYTE_HEX[(word >>> 16) & 255] + BYTE_HEX[(word >>> 8) & 255] + BYTE_HEX[word & 255];
}

export function hexOfWords(low: number, high: number): string {
  const top = high || low;
  return `0x${paddedHexOfWord(top).slice(Math.clz32(top | 1) >> 2)}${high ? paddedHexOfWord(low) : ''}`;
}

export function popcount32(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
