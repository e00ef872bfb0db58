import type { Task } from '../../io/task';
import type { TimeSpan } from '../../recording/timeIndex';
import type { Analysis } from '../analysis';
import type { Cell } from '../expression/cells';
import { type Amount, type Bar, Tally } from '../groups/tally';
import { Excerpt } from '../selection/excerpt';
import type { Selection } from '../selection/selector';
import { addToBins, binsFor, histogramBars, type Scale } from './histogram';
import { Pointers } from './pointers';

interface Question {
  readonly selection: Selection;
  /** A register, or any integer expression. */
  readonly source: string;
}

export const TIME_BUCKETS = 160;
/** The heads of the groups by one expression. */
const [ABSENT, PRESENT] = [0, 1];

export interface TopValues {
  /** Of the samples that have the value. */
  readonly present: Amount;
  readonly absentSamples: number;
  readonly distinct: number;
  readonly values: (Amount & Cell & { pointer?: string })[];
}

export async function topValues(
  analysis: Analysis,
  { selection, source, limit }: Question & { limit: number },
  task: Task,
): Promise<TopValues> {
  const counts = await analysis.values.counts(selection, [source], task);
  const [ids] = counts.topOfEach([PRESENT], limit);
  const pointers = new Pointers(analysis);
  const values = [];
  for (const [i, [cell]] of (await counts.keys(ids, task)).entries()) {
    const pointer = /^0x[\da-f]+$/.test(cell.text ?? '')
      ? await pointers.describe(counts.firstRow(ids[i]), BigInt(cell.text as string))
      : undefined;
    values.push({ ...cell, ...counts.at(ids[i]), pointer });
  }
  const { byHead, distinct } = counts;
  return { present: byHead.at(PRESENT), absentSamples: byHead.samples[ABSENT], distinct: distinct[PRESENT], values };
}

export interface Distribution {
  readonly bars: Bar[];
  /** Samples for each time bucket and bar, bucket by bucket. */
  readonly overTime: Uint32Array;
  readonly span: TimeSpan;
}

export async function distribution(
  analysis: Analysis,
  { selection, source, scale }: Question & { scale: Scale },
  task: Task,
): Promise<Distribution> {
  const { recording } = analysis;
  const values = await analysis.values.column(selection, source, task);
  const { column, excerpt } = values;
  const span = selection.range ?? ([0, recording.times.duration] as const);
  const bins = binsFor(values, scale);
  const [tally, overTime] = [new Tally(bins.count), new Uint32Array(TIME_BUCKETS * bins.count)];
  recording.times.forEachStretch(excerpt.rows, span, TIME_BUCKETS, (bucket, from, to) => {
    const part = { column, excerpt: new Excerpt(excerpt.rows, [[from, to]]) };
    addToBins(bins, part, recording, tally, overTime.subarray(bucket * bins.count));
  });
  const bars = histogramBars(tally, column, bins, source, scale.isSigned);
  const first = bars.findIndex(({ samples }) => samples > 0);
  const used = bars.slice(first, bars.findLastIndex(({ samples }) => samples > 0) + 1);
  const usedOverTime = Uint32Array.from(
    { length: TIME_BUCKETS * used.length },
    (_, at) => overTime[Math.floor(at / used.length) * bins.count + first + (at % used.length)],
  );
  return { bars: used, overTime: usedOverTime, span };
}
