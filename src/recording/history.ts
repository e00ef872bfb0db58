import { getOrCreate, partitionPoint, withRoom } from '../columns/arrays';
import { Dictionary } from '../columns/interner';
import type { Change } from './sideband';

/** A change with its place on the recording's clock: it holds for samples from that moment on. */
export interface TimedChange {
  readonly moment: number;
  readonly change: Change;
}

/** The span of moments for which an answer holds. A lookup narrows it, so that the answer can be reused. */
export class Validity {
  from = -Infinity;
  to = Infinity;

  reset(): this {
    this.from = -Infinity;
    this.to = Infinity;
    return this;
  }

  narrow(from = -Infinity, to = Infinity): void {
    if (from > this.from) this.from = from;
    if (to < this.to) this.to = to;
  }
}

/** One answer for each key, with the span in which it holds. */
export class SpanCache {
  private values = new Uint32Array(256);
  private spans = new Float64Array(512);
  private readonly validity = new Validity();

  constructor(private readonly compute: (key: number, moment: number, validity: Validity) => number) {}

  get(key: number, moment: number, outer?: Validity): number {
    const { spans } = this;
    if (!(2 * key < spans.length && moment >= spans[2 * key] && moment < spans[2 * key + 1])) this.fill(key, moment);
    outer?.narrow(this.spans[2 * key], this.spans[2 * key + 1]);
    return this.values[key];
  }

  /** Sets `out[row]` to the answer for `keys[row]`, for a range of rows. */
  getAll(keys: Uint32Array, clock: { moment(row: number): number }, out: Uint32Array, from: number, to: number): void {
    for (let row = from; row < to; row++) out[row] = this.get(keys[row], clock.moment(row));
  }

  private fill(key: number, moment: number): void {
    const value = this.compute(key, moment, this.validity.reset());
    this.values = withRoom(this.values, key + 1);
    this.spans = withRoom(this.spans, 2 * key + 2);
    this.values[key] = value;
    this.spans[2 * key] = this.validity.from;
    this.spans[2 * key + 1] = this.validity.to;
  }
}

/** The last of the sorted items that holds at a moment. */
export function itemAt<T extends { readonly moment: number }>(
  items: readonly T[],
  moment: number,
  validity?: Validity,
): T | undefined {
  const count = partitionPoint(items.length, (i) => items[i].moment <= moment);
  validity?.narrow(items[count - 1]?.moment, items[count]?.moment);
  return items[count - 1];
}

/** The name of each thread over time. */
export class ThreadNames {
  readonly names = new Dictionary();
  private readonly byThread = new Map<number, { moment: number; name: number }[]>();

  constructor(changes: readonly TimedChange[]) {
    const add = (tid: number, moment: number, name: number): number =>
      getOrCreate(this.byThread, tid, () => []).push({ moment, name });
    add(0, -Infinity, this.names.intern('swapper'));
    for (const { moment, change } of changes) {
      if (change.kind === 'comm') add(change.tid, moment, this.names.intern(change.name));
      else if (change.kind === 'fork' && change.tid !== 0)
        add(change.tid, moment, this.byThread.get(change.parentTid)?.at(-1)?.name ?? 0);
    }
  }

  /** An index into `names`. */
  at(tid: number, moment: number, validity?: Validity): number {
    return itemAt(this.byThread.get(tid) ?? [], moment, validity)?.name ?? 0;
  }
}
