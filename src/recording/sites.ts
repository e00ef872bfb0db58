import { sequence } from '../columns/arrays';
import { TripleInterner } from '../columns/interner';
import type { Task } from '../io/task';
import { END } from '../symbols/unwind/frameState';
import { SpanCache } from './history';
import type { Locations } from './locations';
import type { Recording } from './recording';
import type { Stacks } from './stacks';
import type { Unwinder } from './unwinder';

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
    if (unwinder.isNeeded) {
      for await (const group of recording.parts.store.groups(sequence(recording.count))) {
        for (let i = 0; i < group.rows.length; ) {
          const row = group.rows[i];
          const unwound = unwinder.unwind(row, recording.locate(group, i));
          if (!('stack' in unwound)) await unwinder.load(unwound);
          else {
            ofRow[row] = sites.intern(locations.leaf(row), unwound.stack, unwound.end);
            if (++i % 512 === 0 || i === group.rows.length) await task.step('Unwinding stacks', row, recording.count);
          }
        }
      }
    } else {
      const byTrace = new SpanCache((trace, moment, validity) =>
        sites.intern(locations.ofTrace(trace, moment, validity), stacks.ofTrace(trace, moment, validity), END.complete),
      );
      await task.inSlices('Building stacks', recording.count, (from, to) => {
        for (let row = from; row < to; row++)
          ofRow[row] = byTrace.get(recording.samples.trace[row], recording.moment(row));
      });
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
