const CACHE_LINE = 64;
const sink = new Int32Array(1);

/** Keeps a read that only warms the cache from being optimised away. */
export function keepRead(value: number): void {
  sink[0] = value;
}

/**
 * Pulls bytes into this core's cache. Another core has written them, and a parser that follows lengths from one
 * place to the next would wait for each line in turn, where these reads all go out at once.
 */
export function prefetch(view: DataView, from: number, to: number): void {
  let sum = 0;
  for (let at = from; at < to; at += CACHE_LINE) sum |= view.getUint8(at);
  keepRead(sum);
}

/** A parser skips most of a record that is larger than this, so prefetching all of it would not pay. */
export const DENSE_RECORD_BYTES = 1024;
