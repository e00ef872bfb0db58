import { ROOT } from '../../columns/prefixTree';
import { baseName } from '../../io/bytes';
import type { Task } from '../../io/task';
import { quoted } from '../../values/clauses';
import type { Analysis } from '../analysis';
import type { Bar } from '../groups/tally';
import { type Amount, Tally } from '../groups/tally';
import type { Selection } from '../selection/selector';
import { totalsBy, weigh } from './weighing';

export type FunctionGrouping = 'func' | 'dso' | 'tid' | 'code';

export interface FunctionRow {
  readonly label: string;
  /** The library of a function, the path of a library, or the id of a thread. */
  readonly detail: string;
  /** Another name of the function, by which the search found it. */
  readonly alias?: string;
  readonly self: Amount;
  readonly total?: Amount;
  readonly clause: string;
}

export interface FunctionList {
  readonly rows: FunctionRow[];
  readonly count: number;
  readonly whole: Amount;
  /** In a list of functions: the weight of the code that has no symbol. */
  readonly unnamed?: number;
}

interface Question {
  readonly selection: Selection;
  readonly by: FunctionGrouping;
  readonly sortsByTotal: boolean;
  readonly search: string;
  readonly limit: number;
}

export async function functionList(
  analysis: Analysis,
  { selection, by, sortsByTotal, search, limit }: Question,
  task: Task,
): Promise<FunctionList> {
  const { names } = analysis;
  const matches = (text: string): boolean => text.toLowerCase().includes(search.toLowerCase());
  if (by === 'tid' || by === 'code') {
    const sources = by === 'tid' ? ['comm', 'tid'] : ['code', 'dso'];
    const counts = await analysis.values.counts(selection, sources, task);
    const ids = counts.top(search ? 50_000 : limit);
    const all = (await counts.keys(ids, task)).map(([first, second], i) => ({
      label: first.text ?? '[unnamed]',
      detail: baseName(second.text ?? ''),
      self: counts.at(ids[i]),
      clause: by === 'tid' ? `${first.clause} and ${second.clause}` : (first.clause as string),
    }));
    const found = all.filter(({ label, detail }) => matches(`${label} ${detail}`));
    return {
      rows: found.slice(0, limit),
      count: search ? found.length : counts.count,
      whole: counts.byHead.total(),
    };
  }
  const weighed = await weigh(analysis, selection, task);
  const { tree } = weighed;
  const isFunction = by === 'func';
  const { self, total } = isFunction
    ? totalsBy(weighed, names.functionCount, (node) => tree.func(node))
    : totalsBy(weighed, names.paths.strings.length, (node) => names.pathId(tree.func(node)));
  const namesakes = new Uint32Array(names.labels.strings.length);
  for (let func = 0; func < names.functionCount; func++) namesakes[names.labelId(func)]++;
  const aliases = isFunction && search ? names.aliases() : undefined;
  const aliasOf = (func: number): string | undefined =>
    matches(names.label(func)) ? undefined : aliases?.get(func)?.find(matches);
  const rowOf = (key: number): FunctionRow => {
    const path = isFunction ? names.path(key) : names.paths.strings[key];
    const amounts = { self: self.at(key), total: total.at(key) };
    if (isFunction)
      return {
        label: names.label(key),
        detail: baseName(path),
        alias: aliasOf(key),
        ...amounts,
        clause: `func == ${quoted(names.label(key))}${namesakes[names.labelId(key)] > 1 && path ? ` and dso == ${quoted(path)}` : ''}`,
      };
    return {
      label: baseName(path) || '[unknown]',
      detail: path,
      ...amounts,
      clause: path ? `dso == ${quoted(path)}` : 'not has(dso)',
    };
  };
  const [first, second] = sortsByTotal ? [total, self] : [self, total];
  const keys = [...total.samples.keys()]
    .filter(
      (key) =>
        total.samples[key] > 0 &&
        (!search ||
          aliasOf(key) ||
          matches(isFunction ? `${names.label(key)} ${baseName(names.path(key))}` : names.paths.strings[key])),
    )
    .sort((a, b) => first.weights[b] - first.weights[a] || second.weights[b] - second.weights[a]);
  const unnamed = isFunction
    ? self.weights.reduce((sum, weight, func) => (names.hasSymbol(func) ? sum : sum + weight), 0)
    : undefined;
  return { rows: keys.slice(0, limit).map(rowOf), count: keys.length, whole: weighed.total.at(ROOT), unnamed };
}

export interface Relatives {
  readonly total: Amount;
  readonly callers: Bar[];
  readonly callees: Bar[];
}

/** The relatives of one kind on a path of the call tree, the innermost first. */
interface Met {
  readonly label: number;
  readonly outer?: Met;
}

/** A sample counts once for each caller and each callee that its stack has, so under recursion they can pass 100%. */
export async function relatives(
  analysis: Analysis,
  { selection, label }: { selection: Selection; label: string },
  task: Task,
): Promise<Relatives> {
  const { tree, total } = await weigh(analysis, selection, task);
  const { strings } = analysis.names.labels;
  const wanted = strings.indexOf(label);
  /** `relativeAt` gives the relative that the step into a node shows, or -1. */
  const count = (relativeAt: (caller: number, callee: number) => number): Tally => {
    const tally = new Tally(strings.length);
    const paths: (Met | undefined)[] = [undefined];
    for (let node = 1; node < tree.count; node++) {
      const relative = relativeAt(tree.labelId(tree.parent(node)), tree.labelId(node));
      const outer = paths[tree.parent(node)];
      let met = relative < 0 ? undefined : outer;
      while (met && met.label !== relative) met = met.outer;
      const isNew = relative >= 0 && !met;
      if (isNew) tally.add(relative, total.weights[node], total.samples[node]);
      paths.push(isNew ? { label: relative, outer } : outer);
    }
    return tally;
  };
  const bars = (tally: Tally): Bar[] =>
    tally.top(32).flatMap((id) => (id === 0 ? [] : [{ ...tally.at(id), label: strings[id] }]));
  return {
    total: count((_, callee) => (callee === wanted ? callee : -1)).total(),
    callers: bars(count((caller, callee) => (callee === wanted ? caller : -1))),
    callees: bars(count((caller, callee) => (caller === wanted ? callee : -1))),
  };
}
