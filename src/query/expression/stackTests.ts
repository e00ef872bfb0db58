import { memoized } from '../../columns/memoized';
import { ROOT } from '../../columns/prefixTree';
import type { CallTree } from '../code/callTree';
import { makeNode, type Node } from './node';
import type { Context } from './sampleNames';

/** A test of a sample's node in the call tree. `prepare` runs once the tree is there. */
function testNode({ need }: Context, prepare: (tree: CallTree) => (node: number) => number): Node {
  const getTree = need('tree');
  let passes: ((node: number) => number) | undefined;
  return makeNode({ kind: 'bool' }, (out, { rows }) => {
    const tree = getTree();
    passes ??= prepare(tree);
    for (let i = 0; i < rows.length; i++) out.low[i] = passes(tree.nodeOfRow[rows[i]]);
    out.has.fill(1);
  });
}

export function anyFrame(context: Context, test: (label: string) => boolean): Node {
  return testNode(context, (tree) => {
    const matches = memoized((label) => test(context.analysis.names.labels.strings[label]));
    const found = new Uint8Array(tree.count);
    for (let node = 1; node < tree.count; node++) found[node] = found[tree.parent(node)] | matches(tree.labelId(node));
    return (node) => found[node];
  });
}

/** True where the stack starts with these functions, from its outermost frame. */
export function under(context: Context, labels: readonly string[]): Node {
  return testNode(context, (tree) => {
    // How many of the labels a node's path has matched, or -1 once it has strayed.
    const matched = new Int32Array(tree.count);
    for (let node = 1; node < tree.count; node++) {
      const before = matched[tree.parent(node)];
      matched[node] =
        before < 0 || before === labels.length ? before : tree.label(node) === labels[before] ? before + 1 : -1;
    }
    return (node) => Number(matched[node] === labels.length);
  });
}

/** True where the stack starts with these functions, from its innermost frame. */
export function above(context: Context, labels: readonly string[]): Node {
  return testNode(context, (tree) =>
    memoized((leaf) => {
      let matched = 0;
      for (let node = leaf; node !== ROOT && tree.label(node) === labels[matched]; node = tree.parent(node)) matched++;
      return matched === labels.length;
    }),
  );
}
