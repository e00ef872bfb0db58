import { Memo } from '../../io/memo';
import type { Task } from '../../io/task';
import type { Analysis } from '../analysis';
import { evaluateColumn, type ValueColumn } from '../expression/evaluate';
import { GroupCounts } from '../groups/groupCounts';
import { Groups } from '../groups/grouping';
import { Excerpt } from './excerpt';
import type { Selection } from './selector';

/** A column for a list of rows, and the part of it that is selected. */
export interface ColumnExcerpt {
  readonly column: ValueColumn;
  readonly excerpt: Excerpt;
}

/** Groups are kept for this many rows in all, at 4 to 8 bytes each. */
const KEPT_ROWS = 24_000_000;
/** Small groupings count as this many rows, which bounds their number. */
const LEAST_COST = 1_000_000;
/** A view has several groupings, and all must stay for the next range to gain. */
const MOST_SHARED_ROWS = KEPT_ROWS / 3;
/** A narrower range is quicker to work out alone than the whole would be even once. */
const NARROWEST_SHARED = 1 / 32;

/** The values of expressions in a selection's profile. They are worked out without its time range, and kept for the next. */
export class SelectedValues {
  private readonly excerpts = new Memo<[key: string, Excerpt]>(3);
  private readonly groupings = new Memo<Groups>(KEPT_ROWS);
  private readonly columns = new Memo<ValueColumn>();
  private readonly columnExcerpts = new Memo<ColumnExcerpt>();

  constructor(private readonly analysis: Analysis) {}

  async counts(selection: Selection, sources: readonly string[], task: Task): Promise<GroupCounts> {
    const [key, excerpt] = await this.excerpt(selection, task);
    const group = (): Promise<Groups> => Groups.of(this.analysis, excerpt.rows, sources, task);
    const cost = Math.max(LEAST_COST, excerpt.rows.length);
    const groups = await this.groupings.get(JSON.stringify([key, sources]), task, group, cost);
    return new GroupCounts(this.analysis.recording, groups, excerpt);
  }

  column(selection: Selection, source: string, task: Task): Promise<ColumnExcerpt> {
    return this.columnExcerpts.get(JSON.stringify([selection, source]), task, async () => {
      const [key, excerpt] = await this.excerpt(selection, task);
      const evaluate = (): Promise<ValueColumn> => evaluateColumn(this.analysis, excerpt.rows, source, task);
      return { column: await this.columns.get(JSON.stringify([key, source]), task, evaluate), excerpt };
    });
  }

  /** The key names the excerpt's list of rows. */
  private excerpt(selection: Selection, task: Task): Promise<[key: string, Excerpt]> {
    const { selector, recording } = this.analysis;
    return this.excerpts.get(JSON.stringify(selection), task, async () => {
      const { set, choice } = await selector.profile(selection, task);
      const whole = await selector.withoutRange(selection, task);
      const key = [choice?.label, selection.filter];
      return whole.size > MOST_SHARED_ROWS || set.size < NARROWEST_SHARED * whole.size
        ? [JSON.stringify([...key, selection.range]), new Excerpt(set.rows)]
        : [JSON.stringify(key), Excerpt.within(recording.times, whole.rows, selection.range)];
    });
  }
}
