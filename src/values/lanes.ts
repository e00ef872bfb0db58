export const LANE_TYPES = ['f32', 'f64', 'f16', 'bf16', 'i8', 'i16', 'i32', 'i64', 'u8', 'u16', 'u32', 'u64'] as const;
export type LaneType = (typeof LANE_TYPES)[number];

export interface FloatFormat {
  readonly exponentBits: number;
  readonly fractionBits: number;
  readonly smallestNormal: number;
}

const floatFormat = (exponentBits: number, fractionBits: number): FloatFormat => ({
  exponentBits,
  fractionBits,
  smallestNormal: 2 ** (2 - 2 ** (exponentBits - 1)),
});

export const DOUBLE = floatFormat(11, 52);
export const FLOAT_FORMATS: Partial<Record<LaneType, FloatFormat>> = {
  f16: floatFormat(5, 10),
  bf16: floatFormat(8, 7),
  f32: floatFormat(8, 23),
  f64: DOUBLE,
};

export function isLaneType(name: string): name is LaneType {
  return (LANE_TYPES as readonly string[]).includes(name);
}

export function laneBits(type: LaneType): number {
  return Number(type.replace(/\D+/, ''));
}

const words = new Uint32Array(2);
const half = new Float16Array(words.buffer);
const single = new Float32Array(words.buffer);
const double = new Float64Array(words.buffer);

/** The float whose bits are the low ones of a 64-bit value. */
export function floatOfBits(type: LaneType, low: number, high: number): number {
  words[0] = type === 'bf16' ? low << 16 : low;
  words[1] = high;
  return type === 'f64' ? double[0] : type === 'f16' ? half[0] : single[0];
}

/** The nearest value that the format can hold, so that `0.1` equals a lane that holds 0.1. A tie goes to the even one. */
export function roundToFormat(value: number, { fractionBits, smallestNormal }: FloatFormat): number {
  if (!Number.isFinite(value) || value === 0 || fractionBits === 52) return value;
  if (fractionBits === 23) return Math.fround(value);
  const step = Math.max(smallestNormal, 2 ** Math.floor(Math.log2(Math.abs(value)))) / 2 ** fractionBits;
  const steps = value / step;
  return step * (Math.abs(steps % 1) === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps));
}

/** The classes of a float that are worth a warning. */
export const ANOMALIES = ['nan', 'infinite', 'subnormal'] as const;
export type Anomaly = (typeof ANOMALIES)[number];
export type LaneClass = Anomaly | 'zero' | 'normal';

/** The expression language's test for each. */
export const LANE_TESTS = { nan: 'isnan', infinite: 'isinf', subnormal: 'issubnormal' } as const;

export function classOfFloat(value: number, { smallestNormal }: FloatFormat): LaneClass {
  if (value === 0) return 'zero';
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : 'infinite';
  return Math.abs(value) < smallestNormal ? 'subnormal' : 'normal';
}

/** The shortest text that reads back as the same value of the format. */
export function formatFloat(value: number, format: FloatFormat = DOUBLE): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? 'inf' : '-inf';
  if (Object.is(value, -0)) return '-0';
  for (let digits = 1; format.fractionBits < 52 && digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (roundToFormat(short, format) === value) return String(short);
  }
  return String(value);
}

export interface Lane {
  readonly text: string;
  readonly bits: bigint;
  readonly kind: LaneClass;
}

export function readLane(register: bigint, type: LaneType, index: number): Lane {
  const width = laneBits(type);
  const bits = BigInt.asUintN(width, register >> BigInt(width * index));
  const format = FLOAT_FORMATS[type];
  if (!format)
    return { bits, text: String(type[0] === 'i' ? BigInt.asIntN(width, bits) : bits), kind: bits ? 'normal' : 'zero' };
  const value = floatOfBits(type, Number(bits & 0xffffffffn), Number(bits >> 32n));
  return { bits, text: formatFloat(value, format), kind: classOfFloat(value, format) };
}

export function readLanes(register: bigint, qwords: number, type: LaneType): Lane[] {
  return Array.from({ length: (64 * qwords) / laneBits(type) }, (_, index) => readLane(register, type, index));
}

export const LANE_WORDS: Partial<Record<LaneClass, string>> = {
  nan: 'NaN',
  infinite: 'infinite',
  subnormal: 'subnormal',
};

/** A lane's text, cut to about `room` characters if it is a float. That keeps a decimal place or an exponent, so as not to look exact. */
export function shortLane(text: string, isFloat: boolean, room = 6): string {
  if (text.length <= room || !isFloat) return text;
  const value = Number(text);
  const size = Math.abs(value);
  return size >= 0.01 && size < 10 ** (room - 1)
    ? value.toFixed(Math.max(1, room - 1 - text.indexOf('.'))).replace(/(\.\d+?)0+$/, '$1')
    : value.toExponential(room - (size < 1e-9 ? 6 : 5)).replace('+', '');
}
