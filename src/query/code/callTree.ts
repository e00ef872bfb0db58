import { withRoom } from '../../columns/arrays';
import { type IdColumn, withIds } from '../../columns/ids';
import { PrefixTree, ROOT } from '../../columns/prefixTree';
import { BATCH_ROWS, scratchWords } from '../../columns/scratch';
import type { Names } from '../../recording/names';
import type { SampleStacks } from '../../recording/sampleStacks';
import { EMPTY_STACK, type Stacks } from '../../recording/stacks';

const SCRATCH = { ids: scratchWords(), locations: scratchWords() };

/** The stacks of every sample, as a prefix tree of functions. A node's parent has the lower id. */
export class CallTree {
  nodeOfRow: IdColumn;
  private readonly nodes = new PrefixTree();
  /** By stack: its node, or `ROOT` until it is needed. Stacks from before symbols were added never are. */
  private nodeOfStack = new Uint32Array(0);
  /** By a marked stack: the function + 1 and the node of the last row that had it. */
  private lastPlaced = new Uint32Array(0);

  constructor(
    readonly stacks: SampleStacks,
    private readonly leaves: IdColumn,
    private readonly table: Stacks,
    private readonly names: Names,
  ) {
    this.nodeOfRow = new Uint16Array(leaves.length);
  }

  /** Adds the next rows, by their marked stacks. All their locations must have names. */
  placeRows(from: number, marked: Int32Array): void {
    const { ids, locations } = SCRATCH;
    this.nodeOfStack = withRoom(this.nodeOfStack, this.table.count);
    this.lastPlaced = withRoom(this.lastPlaced, 4 * this.table.count);
    for (let done = 0; done < marked.length; done += BATCH_ROWS) {
      const count = Math.min(BATCH_ROWS, marked.length - done);
      ids.set(marked.subarray(done, done + count));
      locations.set(this.leaves.subarray(from + done, from + done + count));
      for (let i = this.placeAsBefore(0, count); i < count; i = this.placeAsBefore(i + 1, count))
        ids[i] = this.place(ids[i], this.names.functionOf[locations[i]]);
      this.nodeOfRow = withIds(this.nodeOfRow, from + done, ids.subarray(0, count), this.count);
    }
  }

  /** Returns where it stopped. It makes no call, and so can hold on to the arrays. */
  private placeAsBefore(from: number, count: number): number {
    const { ids, locations } = SCRATCH;
    const { lastPlaced } = this;
    const { functionOf } = this.names;
    for (let i = from; i < count; i++) {
      if (lastPlaced[2 * ids[i]] !== functionOf[locations[i]] + 1) return i;
      ids[i] = lastPlaced[2 * ids[i] + 1];
    }
    return count;
  }

  private place(marked: number, func: number): number {
    const below = this.nodeOf(marked >> 1);
    // A whole stack can still lack the sampled function: it may be empty, or leave out the kernel.
    const node = (marked & 1) === 0 && this.func(below) === func ? below : this.nodes.child(below, func);
    this.lastPlaced[2 * marked] = func + 1;
    this.lastPlaced[2 * marked + 1] = node;
    return node;
  }

  private nodeOf(stack: number): number {
    const { nodeOfStack, table } = this;
    if (nodeOfStack[stack] !== ROOT) return nodeOfStack[stack];
    const unplaced: number[] = [];
    let known = stack;
    for (; known !== EMPTY_STACK && nodeOfStack[known] === ROOT; known = table.caller(known)) unplaced.push(known);
    let node = nodeOfStack[known];
    for (let i = unplaced.length - 1; i >= 0; i--) {
      node = this.nodes.child(node, this.names.functionOf[table.location(unplaced[i])]);
      nodeOfStack[unplaced[i]] = node;
    }
    return node;
  }

  get count(): number {
    return this.nodes.count;
  }

  parent(node: number): number {
    return this.nodes.parent(node);
  }

  func(node: number): number {
    return this.nodes.label(node);
  }

  labelId(node: number): number {
    return node <= ROOT ? 0 : this.names.labelId(this.func(node));
  }

  label(node: number): string {
    return this.names.labels.strings[this.labelId(node)];
  }

  /** Labels from the root on. */
  path(node: number): string[] {
    const labels: string[] = [];
    for (let at = node; at !== ROOT; at = this.parent(at)) labels.push(this.label(at));
    return labels.reverse();
  }
}
