/** Rows are evaluated this many at a time, so that the arrays in between stay in the processor's cache. */
export const BATCH_ROWS = 1024;

/**
 * A batch's worth of words, for a top-level constant. V8 reads a constant array in two instructions, and any other in
 * about nine, so the hottest loops copy their input to these in bulk first. It sees the constant only where a function
 * that exists once takes it into a local before the loop.
 */
export function scratchWords(): Int32Array {
  return new Int32Array(BATCH_ROWS);
}

export function scratchFloats(): Float64Array {
  return new Float64Array(BATCH_ROWS);
}

export function scratchBytes(): Uint8Array {
  return new Uint8Array(BATCH_ROWS);
}
