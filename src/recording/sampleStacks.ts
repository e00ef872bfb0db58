import type { IdColumn } from '../columns/ids';
import type { Task } from '../io/task';
import { NO_CHAIN } from './chains';
import { type EarlyUnwinding, NOT_UNWOUND } from './earlyUnwinding';
import type { Stacks } from './stacks';
import type { Unwinder } from './unwinder';

const UNWOUND_AT_ONCE = 512;

/** The marked stack of every sample: as recorded, or as unwound. */
export interface SampleStacks {
  of(row: number): number;
  /** Fills `out` for the rows from `from` on. */
  fill(from: number, out: Int32Array): void;
  /** The `END` of each row; undefined if all stacks are whole. */
  readonly ends?: Uint8Array;
}

export async function sampleStacks(
  leaves: IdColumn,
  stacks: Stacks,
  unwinder: Unwinder,
  early: EarlyUnwinding | undefined,
  task: Task,
): Promise<SampleStacks> {
  if (!unwinder.isNeeded)
    return { of: (row) => stacks.recorded(row), fill: (from, out) => stacks.allRecorded(from, out) };
  const { recording } = unwinder;
  const marked = new Int32Array(recording.count);
  const ends = new Uint8Array(recording.count).fill(NOT_UNWOUND);
  early?.copyProven(recording, marked, ends);
  const left = joinWalked(unwinder, leaves, marked, ends);
  let total = 0;
  for await (const group of recording.parts.store.groupsInAnyOrder(left)) {
    for (let done = 0; done < group.rows.length;) {
      const stop = Math.min(group.rows.length, done + UNWOUND_AT_ONCE);
      for (; done < stop; done++) {
        const row = group.rows[done];
        const unwound = unwinder.unwind(row, leaves[row], recording.locate(group, done));
        if (typeof unwound !== 'number') {
          await unwinder.guides.load(unwound);
          break;
        }
        marked[row] = unwound;
        ends[row] = unwinder.end;
      }
      await task.step('Unwinding stacks', total + done, left.length);
    }
    total += group.rows.length;
  }
  return {
    of: (row) => marked[row],
    fill: (from, out) => out.set(marked.subarray(from, from + out.length)),
    ends,
  };
}

/** Joins the user stacks that are there to the recorded chains, and returns the other rows. */
function joinWalked(unwinder: Unwinder, leaves: IdColumn, marked: Int32Array, ends: Uint8Array): Uint32Array {
  const { chain } = unwinder.recording.samples;
  const left = new Uint32Array(ends.length);
  let count = 0;
  for (let row = nextToJoin(ends, chain, 0); row < ends.length; row = nextToJoin(ends, chain, row + 1)) {
    if (ends[row] === NOT_UNWOUND) left[count++] = row;
    else marked[row] = unwinder.withRecorded(row, leaves[row], marked[row]);
  }
  return left.subarray(0, count);
}

/** Most rows have no recorded chain, and V8 compiles a loop without calls sooner. */
function nextToJoin(ends: Uint8Array, chain: IdColumn, from: number): number {
  let row = from;
  while (row < ends.length && ends[row] !== NOT_UNWOUND && chain[row] === NO_CHAIN) row++;
  return row;
}
