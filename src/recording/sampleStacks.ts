import type { Task } from '../io/task';
import type { Recording } from './recording';
import type { Stacks } from './stacks';
import type { Unwinder } from './unwinder';

const UNWOUND_AT_ONCE = 512;

/** The whole stack of every sample: as recorded, or as unwound. */
export interface SampleStacks {
  of(row: number): number;
  /** A new column of twice a row's stack, plus 1 where that is only the callers of the row's ip. */
  column(task: Task): Promise<Uint32Array>;
  /** The `END` of each row; undefined if all stacks are whole. */
  readonly ends?: Uint32Array;
}

export async function sampleStacks(
  recording: Recording,
  stacks: Stacks,
  unwinder: Unwinder,
  task: Task,
): Promise<SampleStacks> {
  if (!unwinder.isNeeded) return { of: (row) => stacks.recorded(row), column: (own) => stacks.recordedColumn(own) };
  const ofRow = new Uint32Array(recording.count);
  const ends = new Uint32Array(recording.count);
  let total = 0;
  for await (const group of recording.parts.store.groupsInAnyOrder(recording.allRows)) {
    for (let done = 0; done < group.rows.length; ) {
      const stop = Math.min(group.rows.length, done + UNWOUND_AT_ONCE);
      for (; done < stop; done++) {
        const row = group.rows[done];
        const unwound = unwinder.unwind(row, recording.locate(group, done));
        if (!('stack' in unwound)) {
          await unwinder.load(unwound);
          break;
        }
        ofRow[row] = unwound.stack;
        ends[row] = unwound.end;
      }
      await task.step('Unwinding stacks', total + done, recording.count);
    }
    total += group.rows.length;
  }
  return { of: (row) => ofRow[row], column: async () => ofRow.map((stack) => 2 * stack), ends };
}
