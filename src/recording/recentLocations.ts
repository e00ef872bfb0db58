const ENTRY_BITS = 16;

/** The latest lookups, by a hash of the address. An entry is a space, an address and its location; then two moments. */
export class RecentLocations {
  readonly words = new Int32Array(8 << ENTRY_BITS);
  readonly spans = new Float64Array(this.words.buffer);
}

export function entryOf(space: number, low: number, high: number): number {
  return Math.imul(low ^ Math.imul(space ^ high, 0x85ebca77), 0x9e3779b1) >>> (32 - ENTRY_BITS);
}

/** The location, or -1. It takes the arrays, so that a loop can hold on to them. */
export function recentLocation(
  words: Int32Array,
  spans: Float64Array,
  space: number,
  low: number,
  high: number,
  moment: number,
): number {
  const entry = entryOf(space, low, high);
  const isSame = ((words[8 * entry] ^ space) | (words[8 * entry + 1] ^ low) | (words[8 * entry + 2] ^ high)) === 0;
  return isSame && moment >= spans[4 * entry + 2] && moment < spans[4 * entry + 3] ? words[8 * entry + 3] : -1;
}
