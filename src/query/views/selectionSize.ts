import type { Measure } from '../../format/eventNames';
import type { Task } from '../../io/task';
import type { Analysis } from '../analysis';
import type { Selection } from '../selection/selector';

export interface SelectionSize {
  readonly samples: number;
  /** The event that the weighted views show, and the selected samples of other events, which they leave out. */
  readonly event?: string;
  readonly measure?: Measure;
  readonly leftOut: number;
}

export async function selectionSize(
  { selector }: Analysis,
  { selection }: { selection: Selection },
  task: Task,
): Promise<SelectionSize> {
  const [{ size }, { choice, leftOut }] = [
    await selector.set(selection, task),
    await selector.profile(selection, task),
  ];
  return { samples: size, event: choice?.label, measure: choice?.measure, leftOut };
}
