import { resized } from '../columns/arrays';
import { TripleInterner } from '../columns/interner';
import { LimitError } from '../io/errors';
import { LIMITS } from '../io/limits';

/** One slot for each sample, in file order. A sample's index here is its row id everywhere. */
export class SampleColumns {
  count = 0;
  /** Of the record, in the record store. */
  position = new Float64Array(0);
  size = new Uint32Array(0);
  context = new Uint32Array(0);
  trace = new Uint32Array(0);
  timeLow = new Uint32Array(0);
  timeHigh = new Uint32Array(0);
  periodLow = new Uint32Array(0);
  periodHigh = new Uint32Array(0);
  /** The share of the input that has been read, from which the final count is estimated. */
  shareRead = 0;

  /** Returns the new row. */
  add(): number {
    if (this.count === this.size.length) this.grow();
    return this.count++;
  }

  private grow(): void {
    const { count, shareRead } = this;
    if (count >= LIMITS.samples)
      throw new LimitError(`The recording has more than ${LIMITS.samples / 1e6} million samples, which is the limit.`);
    // Room that stays unused is never touched, so a generous estimate costs less than growing twice.
    const estimate = shareRead > 0 ? (1.2 * count) / shareRead : 0;
    const trusted = count < 2 ** 16 ? 64 * count : 1024 * count;
    this.resize(Math.ceil(Math.min(LIMITS.samples, Math.max(4096, 1.4 * count, Math.min(estimate, trusted)))));
  }

  private resize(length: number): void {
    this.position = resized(this.position, length);
    for (const key of ['size', 'context', 'trace', 'timeLow', 'timeHigh', 'periodLow', 'periodHigh'] as const) {
      this[key] = resized(this[key], length);
    }
  }
}

/** The few combinations of thread, cpu and event that samples have. */
export class ContextTable {
  readonly threads = new TripleInterner();
  private readonly contexts = new TripleInterner();

  get count(): number {
    return this.contexts.count;
  }

  /** `owner` is the event whose layout the record has; it differs from `event` for a member of a sampled group. */
  intern(pid: number, tid: number, cpu: number, event: number, owner: number): number {
    return this.contexts.intern(this.threads.intern(pid, tid, 0), cpu, event | (owner << 16));
  }

  thread(context: number): number {
    return this.contexts.word(context, 0);
  }

  pid(context: number): number {
    return this.threads.word(this.thread(context), 0);
  }

  tid(context: number): number {
    return this.threads.word(this.thread(context), 1);
  }

  cpu(context: number): number {
    return this.contexts.word(context, 1);
  }

  event(context: number): number {
    return this.contexts.word(context, 2) & 0xffff;
  }

  owner(context: number): number {
    return this.contexts.word(context, 2) >>> 16;
  }
}
