import { partitionPoint, sequence, TWO_32, withRoom } from './arrays';

const SHORTEST_MEAN_RUN = 256;
const DIGIT_BITS = 11;
const BUCKETS = 1 << DIGIT_BITS;
const STARTS = new Int32Array(BUCKETS + 1);

/**
 * The indices 0…count-1 in stable ascending order of their unsigned 64-bit keys.
 * Long ascending runs, such as the buffers of each CPU, are merged. Otherwise it is a radix sort that skips the bits in which all keys agree.
 */
export function orderByKeys(
  low: Uint32Array,
  high: Uint32Array,
  count: number,
  runEnds = ascendingRuns(low, high, count, count / SHORTEST_MEAN_RUN),
): Uint32Array {
  let order = sequence(count);
  if (runEnds.length <= Math.max(1, count / SHORTEST_MEAN_RUN)) return mergeRuns(order, [0, ...runEnds], low, high);
  let nextOrder: Uint32Array = new Uint32Array(count);
  let keys = new Uint32Array(count);
  let nextKeys = new Uint32Array(count);
  for (const words of [low, high]) {
    let varying = gatherKeys(words, order, keys);
    while (varying !== 0) {
      const shift = 31 - Math.clz32(varying & -varying);
      scatter(keys, order, nextKeys, nextOrder, shift);
      [keys, nextKeys, order, nextOrder] = [nextKeys, keys, nextOrder, order];
      varying &= ~((BUCKETS - 1) << shift);
    }
  }
  return order;
}

/** Where each run of ascending keys ends. It gives up after more than `limit` runs. */
export function ascendingRuns(low: Uint32Array, high: Uint32Array, count: number, limit = Infinity): Uint32Array {
  let ends = new Uint32Array(64);
  let runs = 0;
  for (let end = 0; end < count && runs <= limit + 1; runs++) {
    end = runEnd(low, high, end, count);
    ends = withRoom(ends, runs + 1);
    ends[runs] = end;
  }
  return ends.subarray(0, runs);
}

function runEnd(low: Uint32Array, high: Uint32Array, start: number, count: number): number {
  let i = start + 1;
  while (i < count && (high[i] === high[i - 1] ? low[i] >= low[i - 1] : high[i] > high[i - 1])) i++;
  return i;
}

function mergeRuns(order: Uint32Array, runStarts: number[], low: Uint32Array, high: Uint32Array): Uint32Array {
  const isBelow = (a: number, b: number): boolean => high[a] < high[b] || (high[a] === high[b] && low[a] < low[b]);
  const last = runStarts.length - 1;
  let left = new Uint32Array();
  for (let width = 1; width < last; width *= 2) {
    for (let run = 0; run + width < last; run += 2 * width) {
      const [start, middle, end] = [runStarts[run], runStarts[run + width], runStarts[Math.min(last, run + 2 * width)]];
      // Only the part of the left run that overlaps the right one moves.
      const to = start + partitionPoint(middle - start, (i) => !isBelow(order[middle], order[start + i]));
      left = withRoom(left, middle - to);
      left.set(order.subarray(to, middle));
      merge(order, left, to, middle, end, low, high);
    }
  }
  return order;
}

/** `left` is a copy of `order` from `start` to `middle`. */
function merge(
  order: Uint32Array,
  left: Uint32Array,
  start: number,
  middle: number,
  end: number,
  low: Uint32Array,
  high: Uint32Array,
): void {
  let to = start;
  let from = 0;
  for (let right = middle; to < right && right < end; to++) {
    const a = order[right];
    const b = left[from];
    if (high[a] === high[b] ? low[a] < low[b] : high[a] < high[b]) order[to] = order[right++];
    else order[to] = left[from++];
  }
  order.set(left.subarray(from, middle - start), to);
}

/** Returns the bits that differ between keys. */
function gatherKeys(words: Uint32Array, order: Uint32Array, keys: Uint32Array): number {
  const first = words[0];
  let varying = 0;
  for (let i = 0; i < order.length; i++) {
    const key = words[order[i]];
    keys[i] = key;
    varying |= key ^ first;
  }
  return varying;
}

function scatter(keys: Uint32Array, order: Uint32Array, toKeys: Uint32Array, to: Uint32Array, shift: number): void {
  const starts = STARTS;
  starts.fill(0);
  for (let i = 0; i < keys.length; i++) starts[((keys[i] >>> shift) & (BUCKETS - 1)) + 1]++;
  for (let digit = 0; digit < BUCKETS; digit++) starts[digit + 1] += starts[digit];
  let i = 0;
  // Four at a time, with the loads first: some processors let no load pass a store whose address is not yet known.
  for (; i + 4 <= keys.length; i += 4) {
    const key0 = keys[i];
    const key1 = keys[i + 1];
    const key2 = keys[i + 2];
    const key3 = keys[i + 3];
    const index0 = order[i];
    const index1 = order[i + 1];
    const index2 = order[i + 2];
    const index3 = order[i + 3];
    const at0 = starts[(key0 >>> shift) & (BUCKETS - 1)]++;
    const at1 = starts[(key1 >>> shift) & (BUCKETS - 1)]++;
    const at2 = starts[(key2 >>> shift) & (BUCKETS - 1)]++;
    const at3 = starts[(key3 >>> shift) & (BUCKETS - 1)]++;
    toKeys[at0] = key0;
    toKeys[at1] = key1;
    toKeys[at2] = key2;
    toKeys[at3] = key3;
    to[at0] = index0;
    to[at1] = index1;
    to[at2] = index2;
    to[at3] = index3;
  }
  for (; i < keys.length; i++) {
    const at = starts[(keys[i] >>> shift) & (BUCKETS - 1)]++;
    toKeys[at] = keys[i];
    to[at] = order[i];
  }
}

/** The stable ascending order of non-negative whole numbers. */
export function orderByNumbers(numbers: ArrayLike<number>): Uint32Array {
  const low = new Uint32Array(numbers.length);
  const high = new Uint32Array(numbers.length);
  for (let i = 0; i < numbers.length; i++) {
    low[i] = numbers[i];
    high[i] = numbers[i] / TWO_32;
  }
  return orderByKeys(low, high, numbers.length);
}
