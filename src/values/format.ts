import type { BitField } from '../arch/types';
import { readLane } from './lanes';

export function hex(value: bigint | number): string {
  return `0x${value.toString(16)}`;
}

export function joinWords(low: number, high: number): bigint {
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

export function splitWords(value: bigint): [low: number, high: number] {
  return [Number(BigInt.asUintN(32, value)), Number(BigInt.asUintN(32, value >> 32n))];
}

export function decimalOfWords(low: number, high: number, signed: boolean): string {
  if (high >>> 21 === 0) return String(high * 2 ** 32 + (low >>> 0));
  return String(signed ? BigInt.asIntN(64, joinWords(low, high)) : joinWords(low, high));
}

const BYTE_HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

/** Eight digits. A table is several times faster than `toString(16)`. */
function paddedHexOfWord(word: number): string {
  return BYTE_HEX[word >>> 24] + BYTE_HEX[(word >>> 16) & 255] + BYTE_HEX[(word >>> 8) & 255] + BYTE_HEX[word & 255];
}

export function hexOfWords(low: number, high: number): string {
  const top = high || low;
  return `0x${paddedHexOfWord(top).slice(Math.clz32(top | 1) >> 2)}${high ? paddedHexOfWord(low) : ''}`;
}

/** The bytes of a value in memory order, with a dot for each that does not print. */
export function bytesAsText(value: bigint, length: number, little: boolean): string {
  const bytes = Array.from({ length }, (_, i) => Number((value >> BigInt(8 * i)) & 255n));
  return (little ? bytes : bytes.reverse())
    .map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '·'))
    .join('');
}

export const READINGS = ['hex', 'signed', 'unsigned', 'float', 'text'] as const;
export type Reading = (typeof READINGS)[number];

export function formatScalar(value: bigint, reading: Reading, bytes: number, little: boolean): string {
  if (reading === 'hex') return `0x${value.toString(16).padStart(2 * bytes, '0')}`;
  if (reading === 'text') return bytesAsText(value, bytes, little);
  const types =
    bytes === 4
      ? ({ signed: 'i32', unsigned: 'u32', float: 'f32' } as const)
      : ({ signed: 'i64', unsigned: 'u64', float: 'f64' } as const);
  return readLane(value, types[reading], 0).text;
}

export function fieldValue(register: bigint, { shift, width }: BitField): number {
  return Number(BigInt.asUintN(width, register >> BigInt(shift)));
}

export function popcount32(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Never rounds a part to nothing or to the whole. */
export function formatShare(part: number, whole: number): string {
  if (part === 0 || whole === 0) return '0%';
  const percent = (100 * part) / whole;
  if (percent < 0.05) return '<0.1%';
  if (percent >= 99.95) return percent >= 100 - 1e-9 ? '100%' : '>99.9%';
  return `${percent.toFixed(1)}%`;
}

function inUnits(value: number, units: readonly string[]): string {
  const rounded = Number(value.toPrecision(3));
  const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(Math.abs(rounded) || 1) / 3)));
  return `${Number((rounded / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

export function formatBytes(bytes: number): string {
  return inUnits(bytes, ['B', 'kB', 'MB', 'GB', 'TB']);
}

export function formatDuration(nanoseconds: number): string {
  return inUnits(nanoseconds, ['ns', 'µs', 'ms', 's']);
}

/** Text from a file, with the characters that a terminal would act on written out. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A spreadsheet runs a cell that starts with one of these signs as a formula; an apostrophe in front keeps it text. */
export function spreadsheetText(text: string): string {
  return /^-\d+(\.\d+)?$/.test(text) ? text : printable(text).replace(/^\s*[=+\-@＝＋－＠]/, "'$&");
}

/** Text from a file as one word of a shell command. */
export function shellWord(text: string): string {
  return /^[\w./+:=-]+$/.test(text) ? text : `'${printable(text).replaceAll("'", "'\\''")}'`;
}
