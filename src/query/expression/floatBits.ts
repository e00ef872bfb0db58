export const SPECIAL = { isnan: 1, issubnormal: 2, isinf: 4 } as const;

/**
 * The `wanted` kinds of `SPECIAL` among some f32 or f64 lanes, told from their bits, which is faster than reading floats.
 * `step` is the words of a lane.
 */
export function specialsIn(words: Uint32Array, from: number, to: number, step: 1 | 2, wanted: number): number {
  const isDouble = step === 2;
  const infinity = isDouble ? 0x7ff00000 : 0x7f800000;
  const smallestNormal = isDouble ? 0x00100000 : 0x00800000;
  // Nearly all lanes are ordinary, and one look at each, with no branch, shows that. The top bit tells of an exponent
  // of all ones, or of none.
  let ones = 0;
  let zeros = 0;
  for (let at = from; at < to; at += 2) {
    const second = words[at + 1] & infinity;
    const first = isDouble ? second : words[at] & infinity;
    ones |= (first + smallestNormal) | (second + smallestNormal);
    zeros |= (first - smallestNormal) | (second - smallestNormal);
  }
  const possible = (ones < 0 ? SPECIAL.isnan | SPECIAL.isinf : 0) | (zeros < 0 ? SPECIAL.issubnormal : 0);
  return possible & wanted && wanted & classify(words, from, to, step, infinity, smallestNormal);
}

function classify(
  words: Uint32Array,
  from: number,
  to: number,
  step: number,
  infinity: number,
  smallestNormal: number,
): number {
  let found = 0;
  for (let at = from + step - 1; at < to; at += step) {
    const top = words[at] & 0x7fffffff;
    if (top >= smallestNormal && top < infinity) continue;
    const size = step === 2 && words[at - 1] !== 0 ? top | 1 : top;
    if (size !== 0) found |= size > infinity ? SPECIAL.isnan : size === infinity ? SPECIAL.isinf : SPECIAL.issubnormal;
  }
  return found;
}
