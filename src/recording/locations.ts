import { TripleInterner } from '../columns/interner';
import { MODE } from '../format/recordTypes';
import { Memo, type Task } from '../io/task';
import type { Mapping } from '../symbols/library';
import { joinWords } from '../values/format';
import { SpanCache, type Validity } from './history';
import type { Recording } from './recording';
import { GUEST_SPACE, KERNEL_SPACE } from './sideband';

/** No pid is this low, so these spaces hold no mapping. */
const NO_SPACE = -3;
const BEFORE_EXEC = 1 << 30;

/** A location is an address with the mapping that held it. Samples and frames refer to code by location. */
export class Locations {
  private readonly locations = new TripleInterner();
  private readonly addresses = new TripleInterner();
  private readonly byAddress = new SpanCache((key, moment, validity) => this.resolve(key, moment, validity));
  private readonly byTrace = new SpanCache((trace, moment, validity) => this.ofTrace(trace, moment, validity));
  private readonly leafColumn = new Memo<Uint32Array>();

  constructor(private readonly recording: Recording) {}

  get count(): number {
    return this.locations.count;
  }

  mapping(location: number): Mapping | undefined {
    const id = this.locations.word(location, 0);
    return id < 0 ? undefined : this.recording.sideband.mappings[id];
  }

  address(location: number): bigint {
    return joinWords(this.locations.word(location, 1), this.locations.word(location, 2));
  }

  at(
    pid: number,
    mode: number,
    low: number,
    high: number,
    moment: number,
    isKernelSample = false,
    validity?: Validity,
  ): number {
    const isUser = mode === MODE.user || mode === MODE.unknown;
    const space = isUser
      ? pid < 0
        ? NO_SPACE
        : pid | (isKernelSample ? BEFORE_EXEC : 0)
      : mode === MODE.kernel
        ? KERNEL_SPACE
        : mode === MODE.guestKernel
          ? GUEST_SPACE
          : NO_SPACE;
    return this.byAddress.get(this.addresses.intern(space, low, high), moment, validity);
  }

  /** The location of a sample's ip. */
  leaf(row: number): number {
    return this.byTrace.get(this.recording.samples.trace[row], this.recording.moment(row));
  }

  /** `leaf` of every row. */
  leaves(task: Task): Promise<Uint32Array> {
    return this.leafColumn.get('', task, async () => {
      const column = new Uint32Array(this.recording.count);
      await task.inSlices('Finding code', column.length, (from, to) => {
        for (let row = from; row < to; row++) column[row] = this.leaf(row);
      });
      return column;
    });
  }

  ofTrace(trace: number, moment: number, validity: Validity): number {
    const { traces } = this.recording;
    return this.at(
      traces.pid(trace),
      traces.mode(trace),
      traces.ipLow(trace),
      traces.ipHigh(trace),
      moment,
      false,
      validity,
    );
  }

  private resolve(key: number, moment: number, validity: Validity): number {
    const [space, low, high] = [this.addresses.word(key, 0), this.addresses.word(key, 1), this.addresses.word(key, 2)];
    const pid = space < 0 ? space : space & ~BEFORE_EXEC;
    const mapping = this.recording.spaces.find(pid, joinWords(low, high), moment, pid !== space, validity);
    return this.locations.intern(mapping?.id ?? -1, low, high);
  }
}
