import { memoized } from '../../columns/memoized';
import { ROOT } from '../../columns/prefixTree';
import type { Task } from '../../io/task';
import { isInKernel } from '../../symbols/library';
import { STACK_ENDS } from '../../symbols/unwind/stackEnds';
import { quoted } from '../../values/clauses';
import type { Analysis } from '../analysis';
import type { Amount, Bar } from '../groups/tally';
import type { Selection } from '../selection/selector';
import { type WeighedTree, weigh } from './weighing';

export interface Frame extends Amount {
  readonly label: string;
  readonly library: string;
  /** Small, and the same for a library in every selection. */
  readonly libraryId: number;
  readonly isKernel: boolean;
  readonly isMatch: boolean;
  readonly depth: number;
  /** An index into the frames; -1 for the root. */
  readonly parent: number;
  /** Both as shares of the graph's width. */
  readonly left: number;
  readonly width: number;
}

export interface Flame {
  /** The root, the frames down to the zoomed one, then the rest level by level. */
  readonly frames: Frame[];
  readonly zoomedDepth: number;
  readonly matched: Amount;
  readonly earlyEnds: Bar[];
}

/** Narrower frames would be under a pixel on any screen. */
const NARROWEST = 1 / 3000;
const MAX_FRAMES = 60_000;

interface Question {
  readonly selection: Selection;
  readonly isInverted: boolean;
  readonly zoom: readonly string[];
  readonly search: string;
}

/** Tree nodes that are drawn as one frame. In an inverted graph, each stands for the samples of its `source` node. */
interface Branch extends Amount {
  readonly nodes: number[];
  readonly sources: number[];
}

function childrenOf(
  { tree, self, total, firstChild, nextSibling }: WeighedTree,
  branch: Branch | undefined,
  isInverted: boolean,
): Branch[] {
  const byLabel = new Map<number, Branch>();
  const amounts = isInverted ? self : total;
  const add = (node: number, source: number): void => {
    const child = byLabel.getOrInsertComputed(tree.labelId(node), () => ({
      nodes: [],
      sources: [],
      samples: 0,
      weight: 0,
    }));
    child.nodes.push(node);
    child.sources.push(source);
    child.samples += amounts.samples[source];
    child.weight += amounts.weights[source];
  };
  if (!isInverted) {
    for (const parent of branch?.nodes ?? [ROOT])
      for (let node = firstChild[parent]; node !== ROOT; node = nextSibling[node]) add(node, node);
  } else if (branch) {
    for (const [i, node] of branch.nodes.entries())
      if (tree.parent(node) !== ROOT) add(tree.parent(node), branch.sources[i]);
  } else {
    for (let node = 1; node < tree.count; node++) if (self.samples[node] > 0) add(node, node);
  }
  return [...byLabel.values()].sort((a, b) => b.weight - a.weight);
}

export async function flame(
  analysis: Analysis,
  { selection, isInverted, zoom, search }: Question,
  task: Task,
): Promise<Flame> {
  const { names } = analysis;
  const weighed = await weigh(analysis, selection, task);
  const { tree, self, total, ends } = weighed;
  const matches = memoized(
    (label) => search !== '' && names.labels.strings[label].toLowerCase().includes(search.toLowerCase()),
  );
  const frames: Frame[] = [
    {
      ...total.at(ROOT),
      label: 'all',
      library: '',
      libraryId: 0,
      isKernel: false,
      isMatch: false,
      depth: 0,
      parent: -1,
      left: 0,
      width: 1,
    },
  ];
  const kernelPaths = new Set(analysis.recording.sideband.libraries.filter(isInKernel).map(({ path }) => path));
  const branches: (Branch | undefined)[] = [undefined];
  const add = (branch: Branch, parent: number, left: number, width: number): void => {
    const [node] = branch.nodes;
    const library = names.path(tree.func(node));
    const { samples, weight } = branch;
    frames.push({
      samples,
      weight,
      label: tree.label(node),
      library,
      libraryId: names.pathId(tree.func(node)),
      isKernel: kernelPaths.has(library),
      isMatch: matches(tree.labelId(node)) === 1,
      depth: frames[parent].depth + 1,
      parent,
      left,
      width,
    });
    branches.push(branch);
  };
  for (const label of zoom) {
    const branch = childrenOf(weighed, branches.at(-1), isInverted).find(({ nodes }) => tree.label(nodes[0]) === label);
    if (!branch) break;
    add(branch, frames.length - 1, 0, 1);
  }
  const zoomedDepth = frames.length - 1;
  for (let parent = zoomedDepth; parent < frames.length && frames.length < MAX_FRAMES; parent++) {
    let { left } = frames[parent];
    for (const branch of childrenOf(weighed, branches[parent], isInverted)) {
      const width = branch.weight / frames[zoomedDepth].weight;
      if (width >= NARROWEST) add(branch, parent, left, width);
      left += width;
    }
    branches[parent] = undefined;
    if (parent % 256 === 0) await task.step('Drawing', 0, 0);
  }
  const matched = { samples: 0, weight: 0 };
  const isUnderMatch = new Uint8Array(search ? tree.count : 0);
  for (let node = 1; node < isUnderMatch.length; node++) {
    isUnderMatch[node] = isUnderMatch[tree.parent(node)] | matches(tree.labelId(node));
    matched.samples += isUnderMatch[node] * self.samples[node];
    matched.weight += isUnderMatch[node] * self.weights[node];
  }
  const earlyEnds = STACK_ENDS.flatMap((label, end) =>
    end > 0 && ends.samples[end] > 0 ? [{ ...ends.at(end), label, clause: `stack_end == ${quoted(label)}` }] : [],
  );
  return { frames, zoomedDepth, matched, earlyEnds };
}
