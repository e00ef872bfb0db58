import { TripleInterner } from '../columns/interner';
import type { Names } from '../recording/names';
import type { Sites } from '../recording/sites';
import { EMPTY_STACK, type Stacks } from '../recording/stacks';

export const ROOT = 0;

/** The stacks of every sample, as a prefix tree of functions. A node's parent has the lower id. */
export class CallTree {
  readonly nodeOfSite: Uint32Array;
  private readonly nodes = new TripleInterner();

  constructor(
    readonly sites: Sites,
    stacks: Stacks,
    private readonly names: Names,
  ) {
    this.nodes.intern(-1, -1, 0);
    // Stacks from before symbols were added stay in the table, so only those in use are visited.
    const isUsed = new Uint8Array(stacks.count);
    for (let site = 0; site < sites.count; site++) isUsed[sites.stack(site)] = 1;
    for (let stack = stacks.count - 1; stack > EMPTY_STACK; stack--) isUsed[stacks.caller(stack)] |= isUsed[stack];
    const nodeOfStack = new Uint32Array(stacks.count);
    for (let stack = 1; stack < stacks.count; stack++) {
      if (isUsed[stack])
        nodeOfStack[stack] = this.child(nodeOfStack[stacks.caller(stack)], names.functionOf[stacks.location(stack)]);
    }
    this.nodeOfSite = new Uint32Array(sites.count);
    for (let site = 0; site < sites.count; site++) {
      const node = nodeOfStack[sites.stack(site)];
      const func = names.functionOf[sites.leaf(site)];
      // A chain can lack the sampled function: it may be empty, or leave out the kernel.
      this.nodeOfSite[site] = this.func(node) === func ? node : this.child(node, func);
    }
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
