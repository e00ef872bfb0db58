import { TripleInterner } from '../columns/interner';
import type { Task } from '../io/task';
import { END } from '../symbols/unwind/frameState';
import { SpanCache } from './history';
import type { Locations } from './locations';
import type { Recording } from './recording';
import type { Stacks } from './stacks';
import type { Unwinder } from './unwinder';

const UNWOUND_AT_ONCE = 512;

/** A site is a sample's ip with its whole stack. Profiles add up by site first, since sites are far fewer than samples. */
export class Sites {
  readonly ofRow: Uint32Array;
  private readonly sites = new TripleInterner();

  private constructor(count: number) {
    this.ofRow = new Uint32Array(count);
  }

  static async find(
    recording: Recording,
    locations: Locations,
    stacks: Stacks,
    unwinder: Unwinder,
    task: Task,
  ): Promise<Sites> {
    const found = new Sites(recording.count);
    const { ofRow, sites } = found;
    sites.expect(recording.traces.count);
    stacks.expect(recording.traces.count);
    if (unwinder.isNeeded) {
      for await (const group of recording.parts.store.groups(recording.allRows)) {
        for (let done = 0; done < group.rows.length; ) {
          const stop = Math.min(group.rows.length, done + UNWOUND_AT_ONCE);
          for (; done < stop; done++) {
            const row = group.rows[done];
            const unwound = unwinder.unwind(row, recording.locate(group, done));
            if ('stack' in unwound) ofRow[row] = sites.intern(locations.leaf(row), unwound.stack, unwound.end);
            else {
              await unwinder.load(unwound);
              break;
            }
          }
          await task.step('Unwinding stacks', group.rows[0] + done, recording.count);
        }
      }
    } else {
      const byTrace = new SpanCache((trace, moment, validity) =>
        sites.intern(locations.ofTrace(trace, moment, validity), stacks.ofTrace(trace, moment, validity), END.complete),
      );
      await task.inSlices('Building stacks', recording.count, (from, to) =>
        byTrace.getAll(recording.samples.trace, recording.moments(from, to), ofRow, from),
      );
    }
    return found;
  }

  get count(): number {
    return this.sites.count;
  }

  leaf(site: number): number {
    return this.sites.word(site, 0);
  }

  stack(site: number): number {
    return this.sites.word(site, 1);
  }

  /** An `END`. */
  end(site: number): number {
    return this.sites.word(site, 2);
  }
}
