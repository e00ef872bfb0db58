import { scratchBytes, scratchFloats, scratchWords } from '../../columns/scratch';
import type { Recording } from '../../recording/recording';
import type { ColumnExcerpt } from '../selection/selectedValues';

/** The values that are being counted. */
export const BATCH = { lows: scratchWords(), highs: scratchWords(), weights: scratchFloats() };
const PRESENT = scratchBytes();

/**
 * Fills `BATCH` with each part of the values that are there, and with their weights if a recording is given.
 * `visit` gets `setting`, since V8 would compile a hot loop anew for the first few closures that held it.
 */
export function forEachValueBatch<Setting>(
  { column, excerpt }: ColumnExcerpt,
  weighedBy: Recording | undefined,
  visit: (count: number, setting: Setting) => void,
  setting: Setting,
): void {
  const { lows, highs, weights } = BATCH;
  excerpt.forEachBatch((from, to) => {
    const has = column.has.subarray(from, to);
    lows.set(column.low.subarray(from, to));
    highs.set(column.high.subarray(from, to));
    weighedBy?.gatherWeights(excerpt.rows.subarray(from, to), weights);
    visit(has.includes(0) ? dropAbsent(has) : has.length, setting);
  });
}

/** Returns how many values are left. */
function dropAbsent(has: Uint8Array): number {
  const { lows, highs, weights } = BATCH;
  const present = PRESENT;
  present.set(has);
  let count = 0;
  for (let i = 0, end = has.length; i < end; count += present[i++]) {
    lows[count] = lows[i];
    highs[count] = highs[i];
    weights[count] = weights[i];
  }
  return count;
}
