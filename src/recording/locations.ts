import { type IdColumn, withIds } from '../columns/ids';
import { TripleInterner } from '../columns/interner';
import { MODE } from '../format/recordTypes';
import { Memo } from '../io/memo';
import type { Task } from '../io/task';
import type { Mapping } from '../symbols/library';
import { joinWords } from '../values/words';
import { SpanCache, Validity } from './history';
import { entryOf, RecentLocations, recentLocation } from './recentLocations';
import type { Recording } from './recording';
import { GUEST_SPACE, KERNEL_SPACE } from './sideband';

/** No pid is this low, so these spaces hold no mapping. */
const NO_SPACE = -3;
const BEFORE_EXEC = 1 << 29;

/** The address space in which code of a mode lies. */
export function spaceOf(pid: number, mode: number, isKernelSample: boolean): number {
  if (mode === MODE.kernel) return KERNEL_SPACE;
  if (mode === MODE.guestKernel) return GUEST_SPACE;
  const isUser = mode === MODE.user || mode === MODE.unknown;
  return isUser && pid >= 0 ? pid | (isKernelSample ? BEFORE_EXEC : 0) : NO_SPACE;
}

/** A location is an address with the mapping that held it. Samples and frames refer to code by location. */
export class Locations {
  private readonly locations = new TripleInterner();
  readonly recent = new RecentLocations();
  private readonly span = new Validity();
  private readonly bySpot = new SpanCache((spot, moment, validity) => this.ofSpot(spot, moment, validity));
  private readonly allLeaves = new Memo<IdColumn>();
  /** Memory that is never written costs nothing. */
  private someLeaves?: Uint32Array = undefined;

  constructor(public recording: Recording) {}

  /** Goes on with more of the same file; locations keep their ids. Lookups by row must wait for the whole file, as they are kept. */
  follow(longer: Recording): void {
    this.recording = longer;
    this.recent.words.fill(0);
  }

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

  /** `low` and `high` are signed words. */
  at(space: number, low: number, high: number, moment: number, validity?: Validity): number {
    const { words, spans } = this.recent;
    const entry = entryOf(space, low, high);
    if (recentLocation(words, spans, space, low, high, moment) < 0) this.resolve(entry, space, low, high, moment);
    validity?.narrow(spans[4 * entry + 2], spans[4 * entry + 3]);
    return words[8 * entry + 3];
  }

  /** The location of a sample's ip. */
  leaf(row: number): number {
    return this.bySpot.get(this.recording.samples.spot[row], this.recording.moment(row));
  }

  /** A column of `leaf`, filled for every row, or only for a few. */
  async leaves(task: Task, only?: Uint32Array): Promise<IdColumn> {
    const { recording } = this;
    if (only) {
      this.someLeaves ??= new Uint32Array(recording.count);
      for (const row of only) this.someLeaves[row] = this.leaf(row);
      return this.someLeaves;
    }
    return this.allLeaves.get('', task, async () => {
      let column: IdColumn = new Uint16Array(recording.count);
      await task.inSlices('Finding code', recording.count, (from, words) => {
        column = withIds(column, from, this.bySpot.getAll(recording.samples.spot, recording, from, words), this.count);
      });
      return column;
    });
  }

  private ofSpot(spot: number, moment: number, validity: Validity): number {
    const { spots } = this.recording;
    const space = spaceOf(spots.pid(spot), spots.mode(spot), false);
    return this.at(space, spots.ipLow(spot) | 0, spots.ipHigh(spot) | 0, moment, validity);
  }

  private resolve(entry: number, space: number, low: number, high: number, moment: number): void {
    const { span } = this;
    const { words, spans } = this.recent;
    const pid = space < 0 ? space : space & ~BEFORE_EXEC;
    const mapping = this.recording.spaces.find(pid, joinWords(low, high), moment, pid !== space, span.reset());
    words[8 * entry] = space;
    words[8 * entry + 1] = low;
    words[8 * entry + 2] = high;
    words[8 * entry + 3] = this.locations.intern(mapping?.id ?? -1, low, high);
    spans[4 * entry + 2] = span.from;
    spans[4 * entry + 3] = span.to;
  }
}
