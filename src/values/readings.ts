import type { BitField } from '../arch/types';
import { readLane } from './lanes';
import { hexDigits } from './words';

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
  if (reading === 'hex') return `0x${hexDigits(value, bytes)}`;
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

/** A value's decimal form, where that is how people think of it. */
export function decimalOf(text: string | undefined): string | undefined {
  if (!text || !/^0x[\da-f]{1,16}$/.test(text)) return undefined;
  const value = BigInt.asIntN(64, BigInt(text));
  return value > -(2n ** 31n) && value < 2n ** 32n ? String(value) : undefined;
}
