export const SPECIAL = { isnan: 1, issubnormal: 2, isinf: 4 } as const;

/** The kinds of `SPECIAL` among some f32 or f64 lanes, told from their bits, which is faster than reading floats. */
export function specialsIn(words: Uint32Array, from: number, to: number, isDouble: boolean): number {
  const infinity = isDouble ? 0x7ff00000 : 0x7f800000;
  const smallestNormal = isDouble ? 0x00100000 : 0x00800000;
  const step = isDouble ? 2 : 1;
  let found = 0;
  for (let at = from + step - 1; at < to; at += step) {
    const top = words[at] & 0x7fffffff;
    if (top >= smallestNormal && top < infinity) continue;
    const size = isDouble && words[at - 1] !== 0 ? top | 1 : top;
    if (size !== 0) found |= size > infinity ? SPECIAL.isnan : size === infinity ? SPECIAL.isinf : SPECIAL.issubnormal;
  }
  return found;
}
