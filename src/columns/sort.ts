import { partitionPoint, sequence } from './arrays';

const SHORTEST_MEAN_RUN = 256;
const DIGIT_BITS = 11;
const BUCKETS = 1 << DIGIT_BITS;

/**
 * The indices 0…count-1 in stable ascending order of their unsigned 64-bit keys.
 * Long ascending runs, such as the buffers of each CPU, are merged. Otherwise it is a radix sort that skips the bits in which all keys agree.
 */
export function orderByKeys(low: Uint32Array, high: Uint32Array, count: number): Uint32Array {
  let order = sequence(count);
  const runStarts = ascendingRuns(low, high, count);
  if (runStarts) return mergeRuns(order, runStarts, low, high);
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

/** Where each run starts, and the end; undefined if the runs are too short to be of use. */
function ascendingRuns(low: Uint32Array, high: Uint32Array, count: number): number[] | undefined {
  const starts = [0];
  for (let i = 1; i < count; i++) {
    const isDescent = high[i] < high[i - 1] || (high[i] === high[i - 1] && low[i] < low[i - 1]);
    if (isDescent && starts.push(i) > count / SHORTEST_MEAN_RUN) return undefined;
  }
  return [...starts, count];
}

function mergeRuns(order: Uint32Array, runStarts: number[], low: Uint32Array, high: Uint32Array): Uint32Array {
  const isBelow = (a: number, b: number): boolean => high[a] < high[b] || (high[a] === high[b] && low[a] < low[b]);
  const last = runStarts.length - 1;
  for (let width = 1; width < last; width *= 2) {
    for (let run = 0; run + width < last; run += 2 * width) {
      const [start, middle, end] = [runStarts[run], runStarts[run + width], runStarts[Math.min(last, run + 2 * width)]];
      // Only the part of the left run that overlaps the right one moves.
      let to = start + partitionPoint(middle - start, (i) => !isBelow(order[middle], order[start + i]));
      const left = order.slice(to, middle);
      for (let from = 0, right = middle; from < left.length; )
        order[to++] = right < end && isBelow(order[right], left[from]) ? order[right++] : left[from++];
    }
  }
  return order;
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
  const starts = new Uint32Array(BUCKETS + 1);
  for (let i = 0; i < keys.length; i++) starts[((keys[i] >>> shift) & (BUCKETS - 1)) + 1]++;
  for (let digit = 0; digit < BUCKETS; digit++) starts[digit + 1] += starts[digit];
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    const at = starts[(key >>> shift) & (BUCKETS - 1)]++;
    toKeys[at] = key;
    to[at] = order[i];
  }
}

/** The stable ascending order of non-negative whole numbers. */
export function orderByNumbers(numbers: ArrayLike<number>): Uint32Array {
  const low = new Uint32Array(numbers.length);
  const high = new Uint32Array(numbers.length);
  for (let i = 0; i < numbers.length; i++) {
    low[i] = numbers[i];
    high[i] = numbers[i] / 2 ** 32;
  }
  return orderByKeys(low, high, numbers.length);
}
