import { partitionPoint } from '../columns/arrays';
import type { Mapping } from '../symbols/library';
import { itemAt, type TimedChange, type Validity } from './history';
import type { Change } from './sideband';

interface Entry {
  readonly moment: number;
  readonly mapping: Mapping;
  readonly isRemoval?: boolean;
}

/** The mappings that one process made between a fork or exec and the next, oldest first. */
class Era {
  readonly entries: Entry[] = [];
  private bounds: bigint[] = [];
  /** A segment tree over the gaps between `bounds`: each node lists the entries that cover all of its range. */
  private nodes?: (number[] | undefined)[];

  constructor(
    readonly moment: number,
    /** The era that this one came from, and how many of its entries there were by then. */
    readonly origin?: { readonly era: Era; readonly visible: number; readonly isExec: boolean },
  ) {}

  visibleAt(moment: number): number {
    return partitionPoint(this.entries.length, (i) => this.entries[i].moment <= moment);
  }

  /** The newest of the first `visible` entries that covers the address. */
  find(address: bigint, visible: number, validity?: Validity): Entry | undefined {
    this.nodes ??= this.buildTree();
    const gap = partitionPoint(this.bounds.length, (i) => this.bounds[i] <= address) - 1;
    let newest = -1;
    for (let node = gap < 0 ? 0 : gap + this.bounds.length; node > 0; node >>= 1) {
      const covering = this.nodes[node];
      if (!covering) continue;
      const count = partitionPoint(covering.length, (i) => covering[i] < visible);
      if (count > 0) newest = Math.max(newest, covering[count - 1]);
      if (count < covering.length) validity?.narrow(undefined, this.entries[covering[count]].moment);
    }
    if (newest < 0) return undefined;
    validity?.narrow(this.entries[newest].moment);
    return this.entries[newest];
  }

  private buildTree(): (number[] | undefined)[] {
    const edges = this.entries.flatMap(({ mapping }) => [mapping.start, mapping.end]);
    this.bounds = edges.sort((a, b) => (a < b ? -1 : a > b ? 1 : 0)).filter((edge, i) => edge !== edges[i - 1]);
    const { bounds } = this;
    const nodes = new Array<number[] | undefined>(2 * bounds.length);
    const leafOf = (edge: bigint): number => bounds.length + partitionPoint(bounds.length, (i) => bounds[i] < edge);
    this.entries.forEach(({ mapping }, entry) => {
      const cover = (node: number): void => {
        nodes[node] ??= [];
        nodes[node].push(entry);
      };
      for (let left = leafOf(mapping.start), right = leafOf(mapping.end); left < right; left >>= 1, right >>= 1) {
        if (left & 1) cover(left++);
        if (right & 1) cover(--right);
      }
    });
    return nodes;
  }
}

/** Whether a record changes what some process has mapped. */
export function changesSpace(change: Change): boolean {
  if (change.kind === 'map') return true;
  // perf's made-up COMM records can follow the mappings that it lists, at the same moment.
  return change.kind === 'fork'
    ? change.pid !== change.parentPid && !change.isMadeUp
    : change.isExec && change.time !== 0n;
}

/** Which mapping held an address of a process at a moment. */
export class AddressSpaces {
  private readonly eras = new Map<number, Era[]>();

  constructor(changes: readonly TimedChange[]) {
    const erasOf = (pid: number): Era[] => this.eras.getOrInsertComputed(pid, () => [new Era(-Infinity)]);
    const current = (pid: number): Era => erasOf(pid).at(-1) as Era;
    const begin = (pid: number, moment: number, era: Era, isExec: boolean): number =>
      erasOf(pid).push(new Era(moment, { era, visible: era.entries.length, isExec }));
    for (const { moment, change } of changes) {
      if (!changesSpace(change)) continue;
      if (change.kind === 'map')
        current(change.pid).entries.push({ moment, mapping: change.mapping, isRemoval: change.isRemoval });
      else if (change.kind === 'fork') begin(change.pid, moment, current(change.parentPid), false);
      else begin(change.pid, moment, current(change.pid), true);
    }
  }

  /** While the kernel is still inside an exec, the user frames of its samples lie in the program from before it. */
  find(
    pid: number,
    address: bigint,
    moment: number,
    looksBeforeExec: boolean,
    validity?: Validity,
  ): Mapping | undefined {
    let era = itemAt(this.eras.get(pid) ?? [], moment, validity);
    let entry = era?.find(address, era.visibleAt(moment), validity);
    while (!entry && era?.origin && (looksBeforeExec || !era.origin.isExec)) {
      entry = era.origin.era.find(address, era.origin.visible);
      era = era.origin.era;
    }
    return entry?.isRemoval ? undefined : entry?.mapping;
  }

  /** The newest mappings of a process at a moment. */
  recent(pid: number, moment: number, limit: number): Mapping[] {
    const mappings: Mapping[] = [];
    let era = itemAt(this.eras.get(pid) ?? [], moment);
    for (
      let visible = era?.visibleAt(moment) ?? 0;
      era && mappings.length < limit;
      era = era.origin?.isExec ? undefined : era.origin?.era
    ) {
      for (let i = visible - 1; i >= 0 && mappings.length < limit; i--) mappings.push(era.entries[i].mapping);
      visible = era.origin?.visible ?? 0;
    }
    return mappings;
  }
}
