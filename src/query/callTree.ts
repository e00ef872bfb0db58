import { TripleInterner } from '../columns/interner';
import type { Names } from '../recording/names';
import type { SampleStacks } from '../recording/sampleStacks';
import { EMPTY_STACK, type Stacks } from '../recording/stacks';

export const ROOT = 0;

/** The stacks of every sample, as a prefix tree of functions. A node's parent has the lower id. */
export class CallTree {
  private readonly nodes = new TripleInterner();
  /** By stack: its node, or `ROOT` until it is needed. Stacks from before symbols were added never are. */
  private readonly nodeOfStack: Uint32Array;
  /** By a value of the column of stacks: the function + 1 and the node of the last row that had it. */
  private readonly lastPlaced: Uint32Array;

  /** `nodeOfRow` starts as the column of `stacks`, which `placeRows` turns into nodes. */
  constructor(
    readonly stacks: SampleStacks,
    readonly nodeOfRow: Uint32Array,
    private readonly table: Stacks,
    private readonly names: Names,
  ) {
    this.nodes.intern(-1, -1, 0);
    this.nodeOfStack = new Uint32Array(table.count);
    this.lastPlaced = new Uint32Array(4 * table.count);
  }

  placeRows(leaves: Uint32Array, from: number, to: number): void {
    const { nodeOfRow, lastPlaced } = this;
    const { functionOf } = this.names;
    for (let row = from; row < to; row++) {
      const at = 2 * nodeOfRow[row];
      const func = functionOf[leaves[row]];
      if (lastPlaced[at] !== func + 1) {
        const node = this.nodeOf(at >> 2);
        lastPlaced[at] = func + 1;
        // A whole stack can still lack the sampled function: it may be empty, or leave out the kernel.
        lastPlaced[at + 1] = (at & 2) === 0 && this.func(node) === func ? node : this.child(node, func);
      }
      nodeOfRow[row] = lastPlaced[at + 1];
    }
  }

  private nodeOf(stack: number): number {
    const { nodeOfStack, table } = this;
    const unplaced: number[] = [];
    let known = stack;
    for (; known !== EMPTY_STACK && nodeOfStack[known] === ROOT; known = table.caller(known)) unplaced.push(known);
    let node = nodeOfStack[known];
    for (let i = unplaced.length - 1; i >= 0; i--) {
      node = this.child(node, this.names.functionOf[table.location(unplaced[i])]);
      nodeOfStack[unplaced[i]] = node;
    }
    return node;
  }

  get count(): number {
    return this.nodes.count;
  }

  private child(parent: number, func: number): number {
    return this.nodes.intern(parent, func, 0);
  }

  parent(node: number): number {
    return this.nodes.word(node, 0);
  }

  func(node: number): number {
    return this.nodes.word(node, 1);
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
