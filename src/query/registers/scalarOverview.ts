import { TripleInterner } from '../../columns/interner';
import { scratchWords } from '../../columns/scratch';
import type { Register } from '../../recording/registers';
import { hexOfWords, popcount32 } from '../../values/words';
import type { Analysis } from '../analysis';
import { Tally } from '../groups/tally';
import type { ColumnExcerpt } from '../selection/selectedValues';
import { bitLength } from './histogram';
import { isOrdinaryDouble, isTextByte } from './laneTypes';
import type { RegisterSummary } from './overview';
import { BATCH, forEachValueBatch } from './valueBatches';

const LOOKED_AT = 256;
const SCRATCH = { zeros: scratchWords(), classes: scratchWords() };

function classify(isMask: boolean, count: number): Int32Array {
  const { lows, highs } = BATCH;
  const { classes } = SCRATCH;
  if (isMask) for (let i = 0; i < count; i++) classes[i] = popcount32(lows[i]) + popcount32(highs[i]);
  else for (let i = 0; i < count; i++) classes[i] = bitLength(lows[i], highs[i]);
  return classes;
}

/** `regionAt` names what the value at an index of the column points into. */
export function scalarOverview(
  { recording, catalog }: Analysis,
  register: Register,
  selected: ColumnExcerpt,
  regionAt: (index: number) => string,
): RegisterSummary {
  const { lows, highs, weights } = BATCH;
  const isMask = register.kind === 'mask';
  const values = new TripleInterner();
  const [tally, shape] = [new Tally(selected.excerpt.size), new Tally(65)];
  forEachValueBatch(
    selected,
    recording,
    (count) => {
      tally.addBatch(values.internAll(lows, highs, SCRATCH.zeros, count), weights, count);
      shape.addBatch(classify(isMask, count), weights, count);
    },
    undefined,
  );
  const { samples: present, weight } = shape.total();
  const [top] = tally.top(1);
  const named = catalog.architecture?.bitFields[register.name] ? 'bit fields' : isMask ? 'mask' : undefined;
  const summary = {
    present,
    distinct: values.count,
    shape: [...shape.weights],
    top: present
      ? { text: hexOfWords(values.word(top, 0), values.word(top, 1)), share: tally.weights[top] / weight }
      : undefined,
    looksLike:
      present === 0 ? '' : values.count === 1 ? 'constant' : (named ?? commonLook(selected, values.count, regionAt)),
  };
  tally.release();
  values.release();
  return summary;
}

function lookOf(low: number, high: number): string {
  const isText = (word: number): boolean => [0, 8, 16, 24].every((shift) => isTextByte((word >>> shift) & 255));
  if (isText(high) && isText(low)) return 'text';
  if (isOrdinaryDouble(high)) return 'float';
  if (high === 0 || (high | 0) === -1) return 'integer';
  return high < 2 ** 16 || high >= 0xffff0000 ? 'address' : 'wide bits';
}

function commonLook({ column, excerpt }: ColumnExcerpt, distinct: number, regionAt: (index: number) => string): string {
  const { low, high, has } = column;
  const looks = new Map<string, number>();
  let [seen, rises, falls] = [0, 0, 0];
  for (const i of excerpt.spread(LOOKED_AT)) {
    if (!has[i]) continue;
    const region = regionAt(i);
    const look = region ? `pointer into ${region}` : lookOf(low[i], high[i]);
    looks.set(look, (looks.get(look) ?? 0) + 1);
    seen++;
    if (!has[i + 1] || high[i + 1] !== high[i]) continue;
    rises += Number(low[i + 1] > low[i]);
    falls += Number(low[i + 1] < low[i]);
  }
  const [[first, count] = ['', 0], second] = [...looks].sort((a, b) => b[1] - a[1]);
  if (first === 'integer' && distinct > 8 && Math.max(rises, falls) >= 0.75 * seen) return 'counter';
  return count >= 0.7 * seen || !second ? first : `${first}, or ${second[0]}`;
}
