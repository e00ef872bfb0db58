export const SPECIAL = { isnan: 1, issubnormal: 2, isinf: 4 } as const;

/**
 * The kinds of `SPECIAL` among some f32 or f64 lanes. They are told from the bits with no branch: each test leaves
 * its answer in a sign bit.
 */
export function specialsIn(words: Uint32Array | Int32Array, from: number, to: number, isDouble: boolean): number {
  const infinity = isDouble ? 0x7ff00000 : 0x7f800000;
  const smallestNormal = isDouble ? 0x00100000 : 0x00800000;
  const doubleMask = isDouble ? -1 : 0;
  let nan = 0;
  let infinite = 0;
  let subnormal = 0;
  for (let at = from; at < to; at += 2) {
    const low = words[at] | 0;
    // Of a double's low word, it only matters whether it is zero.
    const first = low & 0x7fffffff & ~doubleMask;
    const second = (words[at + 1] & 0x7fffffff) | (((low | (0 - low)) & doubleMask) >>> 31);
    nan |= (infinity - first) | (infinity - second);
    infinite |= ((first ^ infinity) - 1) | ((second ^ infinity) - 1);
    subnormal |= ((first - smallestNormal) & (0 - first)) | ((second - smallestNormal) & (0 - second));
  }
  return (nan >>> 31) * SPECIAL.isnan + (subnormal >>> 31) * SPECIAL.issubnormal + (infinite >>> 31) * SPECIAL.isinf;
}
