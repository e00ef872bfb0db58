import { heaviest } from '../../columns/ranking';
import type { Task } from '../../io/task';
import type { Analysis } from '../analysis';
import type { Cell } from '../expression/cells';
import type { GroupCounts } from '../groups/groupCounts';
import type { Amount } from '../groups/tally';
import type { Selection } from '../selection/selector';

export interface BreakdownRow extends Amount, Cell {
  readonly distinct: number;
  readonly values: (Amount & Cell)[];
}

export interface Breakdown {
  readonly rows: BreakdownRow[];
  readonly whole: number;
}

const PLACES_SHOWN = 25;
const VALUES_SHOWN = 4;

/** Of groups by a place and a value: the heaviest values within each of the heaviest places. */
export async function placesOf(counts: GroupCounts, limit: number, task: Task): Promise<Breakdown> {
  const weights = counts.byHead.weights.map((weight, head) => weight * (head & 1));
  const heads = heaviest(weights, limit);
  const best = counts.topOfEach(heads, VALUES_SHOWN);
  const keys = await counts.keys(best.flat(), task);
  const rows = heads.map((head, place) => {
    const cells = keys.splice(0, best[place].length);
    return {
      ...cells[0][0],
      ...counts.byHead.at(head),
      distinct: counts.distinct[head],
      values: best[place].map((id, i) => ({ ...cells[i][1], ...counts.at(id) })),
    };
  });
  return { rows, whole: weights.reduce((sum, weight) => sum + weight, 0) };
}

export async function breakdown(
  analysis: Analysis,
  { selection, source, by }: { selection: Selection; source: string; by: string },
  task: Task,
): Promise<Breakdown> {
  return placesOf(await analysis.values.counts(selection, [by, source], task), PLACES_SHOWN, task);
}
