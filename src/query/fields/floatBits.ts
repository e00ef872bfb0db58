export const SPECIALS = ['isnan', 'isinf', 'issubnormal'] as const;
export type Special = (typeof SPECIALS)[number];

/** Tells from their bits whether any of some f32 or f64 lanes is of one kind. */
export type SpecialTest = (words: Uint32Array | Int32Array, from: number, to: number) => boolean;

/** With its sign shifted out, the top word of each kind lies in one range. */
export function specialTest(kind: Special, isDouble: boolean): SpecialTest {
  const [infinity, smallestNormal] = isDouble ? [0xffe00000, 0x00200000] : [0xff000000, 0x01000000];
  const [least, most] = {
    isnan: [infinity + 1, 0xffffffff],
    isinf: [infinity, infinity],
    issubnormal: [1, smallestNormal - 1],
  }[kind];
  const anyWithin = isDouble ? anyDoubleWithin : anySingleWithin;
  return (words, from, to) => anyWithin(words, from, to, least | 0, most - least);
}

function anySingleWithin(
  words: Uint32Array | Int32Array,
  from: number,
  to: number,
  least: number,
  span: number,
): boolean {
  for (let at = from; at < to; at += 2)
    if (((words[at] << 1) - least) >>> 0 <= span || ((words[at + 1] << 1) - least) >>> 0 <= span) return true;
  return false;
}

function anyDoubleWithin(
  words: Uint32Array | Int32Array,
  from: number,
  to: number,
  least: number,
  span: number,
): boolean {
  // Of the low word, it only matters whether it is zero.
  for (let at = from; at < to; at += 2)
    if ((((words[at + 1] << 1) | +(words[at] !== 0)) - least) >>> 0 <= span) return true;
  return false;
}
