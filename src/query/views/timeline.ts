import { heaviest } from '../../columns/ranking';
import type { Task } from '../../io/task';
import type { TimeSpan } from '../../recording/timeIndex';
import type { Analysis } from '../analysis';
import type { Selection } from '../selection/selector';

export interface Strip {
  readonly label: string;
  readonly clause?: string;
  /** Samples in each bucket: of the chosen event, and of those the ones that pass the filter. */
  readonly all: Uint32Array;
  readonly selected: Uint32Array;
}

export interface Timeline {
  readonly whole: Strip;
  readonly strips: Strip[];
  readonly stripsLeftOut: number;
  /** Records lost in each bucket. */
  readonly lost: Float64Array;
}

const MAX_STRIPS = 64;

interface Question {
  readonly selection: Omit<Selection, 'range'>;
  readonly span: TimeSpan;
  readonly buckets: number;
  readonly by?: 'tid' | 'cpu';
}

export async function timeline(
  { recording, selector }: Analysis,
  { selection, span, buckets, by }: Question,
  task: Task,
): Promise<Timeline> {
  const { contexts, samples } = recording;
  const all = await selector.set({ event: selection.event, filter: '' }, task);
  const selected = await selector.set(selection, task);
  const strip = (label: string, clause?: string): Strip => ({
    label,
    clause,
    all: new Uint32Array(buckets),
    selected: new Uint32Array(buckets),
  });
  const whole = strip('All');
  const stripOfContext: (Strip | undefined)[] = new Array(contexts.count).fill(undefined);
  const strips: Strip[] = [];
  let stripsLeftOut = 0;
  if (by) {
    const keys = [...new Set(Array.from(stripOfContext, (_, context) => contexts[by](context)))].sort((a, b) => a - b);
    const indexOfKey = new Map(keys.map((key, index) => [key, index]));
    const keyOfContext = Uint32Array.from(stripOfContext, (_, context) => indexOfKey.get(contexts[by](context)) ?? 0);
    const counts = new Float64Array(keys.length);
    for (let row = 0; row < recording.count; row++) counts[keyOfContext[samples.context[row]]] += all.has(row);
    const shown = heaviest(counts, MAX_STRIPS);
    if (by === 'cpu') shown.sort((a, b) => a - b);
    stripsLeftOut = counts.filter(Boolean).length - shown.length;
    const nameOf = (tid: number): string =>
      recording.threadNames.names.strings[recording.threadNames.at(tid, Infinity)];
    strips.push(
      ...shown.map((index) =>
        strip(by === 'cpu' ? `cpu ${keys[index]}` : `${nameOf(keys[index])} ${keys[index]}`, `${by} == ${keys[index]}`),
      ),
    );
    for (const [context, index] of keyOfContext.entries()) stripOfContext[context] = strips[shown.indexOf(index)];
  }
  recording.times.forEachStretch(undefined, span, buckets, (bucket, from, to) => {
    whole.all[bucket] += all.countBetween(from, to);
    whole.selected[bucket] += selected.countBetween(from, to);
    for (let row = by ? from : to; row < to; row++) {
      const own = stripOfContext[samples.context[row]];
      if (!own) continue;
      own.all[bucket] += all.has(row);
      own.selected[bucket] += selected.has(row);
    }
  });
  const lost = new Float64Array(buckets);
  for (const loss of recording.sideband.losses) {
    const elapsed = Math.max(0, Math.min(recording.times.duration, recording.elapsedOfRecord(loss)));
    if (elapsed >= span[0] && elapsed <= span[1])
      lost[Math.floor(((elapsed - span[0]) * buckets) / (span[1] - span[0] + 1))] += loss.count;
  }
  return { whole, strips, stripsLeftOut, lost };
}
