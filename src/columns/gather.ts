import { scratchFloats, scratchWords } from './scratch';

const SCRATCH = { indices: scratchWords(), words: scratchWords(), floats: scratchFloats() };

/** Whether some ascending rows follow one another. */
export function isStretch(rows: Uint32Array): boolean {
  return rows[rows.length - 1] - rows[0] === rows.length - 1;
}

/** The weights of at most a batch of ascending rows. The result holds until the next call. */
export function gatherWeights(weights: Uint32Array | Float64Array, rows: Uint32Array): Float64Array {
  const { indices, floats } = SCRATCH;
  const count = rows.length;
  if (isStretch(rows)) {
    floats.set(weights.subarray(rows[0], rows[0] + count));
    return floats;
  }
  indices.set(rows);
  for (let i = 0; i < count; i++) floats[i] = weights[indices[i]];
  return floats;
}

/** As `gatherWeights`, for a column of ids. */
export function gatherWords(column: Uint32Array, rows: Uint32Array): Int32Array {
  const { indices, words } = SCRATCH;
  const count = rows.length;
  if (isStretch(rows)) {
    words.set(column.subarray(rows[0], rows[0] + count));
    return words;
  }
  indices.set(rows);
  for (let i = 0; i < count; i++) words[i] = column[indices[i]];
  return words;
}
