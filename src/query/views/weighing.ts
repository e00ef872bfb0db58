import { gather } from '../../columns/gather';
import { ROOT } from '../../columns/prefixTree';
import { scratchFloats, scratchWords } from '../../columns/scratch';
import type { Task } from '../../io/task';
import { STACK_ENDS } from '../../symbols/unwind/stackEnds';
import type { Analysis } from '../analysis';
import type { CallTree } from '../code/callTree';
import { Tally } from '../groups/tally';
import type { RowSet } from '../selection/rowSet';
import type { Selection } from '../selection/selector';

/** A call tree with the amounts of some rows. */
export interface WeighedTree {
  readonly tree: CallTree;
  readonly self: Tally;
  readonly total: Tally;
  /** By `END`. */
  readonly ends: Tally;
  /** The nodes that have samples, as lists of children; 0 ends a list. */
  readonly firstChild: Uint32Array;
  readonly nextSibling: Uint32Array;
}

const weighed = new WeakMap<RowSet, WeighedTree>();

export async function weigh(analysis: Analysis, selection: Selection, task: Task): Promise<WeighedTree> {
  const { set } = await analysis.selector.profile(selection, task);
  const tree = await analysis.callTree(task);
  const known = weighed.get(set);
  if (known?.tree === tree) return known;
  const [self, total, ends] = [new Tally(tree.count), new Tally(tree.count), new Tally(STACK_ENDS.length)];
  const [ids, weights] = [scratchWords(), scratchFloats()];
  set.forEachBatch((rows) => {
    analysis.recording.gatherWeights(rows, weights);
    self.addBatch(gather(tree.nodeOfRow, rows, ids), weights, rows.length);
    if (tree.stacks.ends) ends.addBatch(gather(tree.stacks.ends, rows, ids), weights, rows.length);
  });
  const [firstChild, nextSibling] = [new Uint32Array(tree.count), new Uint32Array(tree.count)];
  for (let node = tree.count - 1; node > ROOT; node--) {
    total.add(node, self.weights[node], self.samples[node]);
    if (total.samples[node] === 0) continue;
    const parent = tree.parent(node);
    total.add(parent, total.weights[node], total.samples[node]);
    nextSibling[node] = firstChild[parent];
    firstChild[parent] = node;
  }
  const result = { tree, self, total, ends, firstChild, nextSibling };
  weighed.set(set, result);
  return result;
}

/** Self and total amounts by a key of each node. A key that recurs on a stack counts once. */
export function totalsBy(
  { tree, self, total, firstChild, nextSibling }: WeighedTree,
  keyCount: number,
  keyOf: (node: number) => number,
): { self: Tally; total: Tally } {
  const sums = { self: new Tally(keyCount), total: new Tally(keyCount) };
  const onPath = new Uint32Array(keyCount);
  for (let node = firstChild[ROOT]; node !== ROOT;) {
    const key = keyOf(node);
    sums.self.add(key, self.weights[node], self.samples[node]);
    if (onPath[key]++ === 0) sums.total.add(key, total.weights[node], total.samples[node]);
    let next = firstChild[node];
    for (; next === ROOT && node !== ROOT; node = tree.parent(node)) {
      onPath[keyOf(node)]--;
      next = nextSibling[node];
    }
    node = next;
  }
  return sums;
}
