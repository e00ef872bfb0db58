import { spelling } from '../../arch';
import { evenlySpaced } from '../../columns/arrays';
import { BUDGETS } from '../../io/limits';
import type { Task } from '../../io/task';
import type { Register, RegisterKind } from '../../recording/registers';
import type { LaneType } from '../../values/lanes';
import type { Analysis } from '../analysis';
import { evaluateColumns, type ValueColumn } from '../expression/evaluate';
import { Excerpt } from '../selection/excerpt';
import type { RowSet } from '../selection/rowSet';
import type { Selection } from '../selection/selector';
import { Pointers, stackPointerAt } from './pointers';
import { scalarOverview } from './scalarOverview';
import { VectorCounts, type VectorFacts, vectorFacts } from './vectorOverview';

export interface RegisterSummary {
  readonly present: number;
  readonly looksLike: string;
  /** For a scalar, weights by bit length; for a mask, by set bits; for a vector, samples that use each qword or a later one. */
  readonly shape: number[];
  readonly distinct?: number;
  readonly top?: { readonly text: string; readonly share: number };
  /** Samples with such a lane, among those in which the register holds floats. */
  readonly nan?: number;
  readonly subnormal?: number;
  /** The type that has those lanes, where the register mostly holds another. */
  readonly markedType?: LaneType;
}

export interface RegisterOverview extends RegisterSummary {
  readonly name: string;
  readonly source: string;
  readonly kind: RegisterKind;
  readonly roles: string[];
}

export interface Overview {
  readonly registers: RegisterOverview[];
  readonly counted: number;
  readonly selected: number;
}

/** A first look counts this many samples, in evenly spaced runs. */
const QUICK_ROWS = 50_000;
const QUICK_RUN = 200;
/** A time range takes its part of the first look, if that has this many. If not, so many are read for it. */
const FEWEST_ROWS = 8000;

/** Some rows to count, with the columns of the scalars and the facts of the vectors once they are known. */
interface Look {
  readonly rows: Uint32Array;
  columns?: ValueColumn[];
  facts?: VectorFacts[];
}

const firstLooks = new WeakMap<RowSet, Look>();

async function lookFor(
  { selector, recording }: Analysis,
  selection: Selection,
  isExact: boolean,
  task: Task,
): Promise<Look> {
  const [{ set }, whole] = [await selector.profile(selection, task), await selector.withoutRange(selection, task)];
  if (whole.size > QUICK_ROWS && (isExact || set.size <= QUICK_ROWS)) return { rows: set.rows };
  const look = firstLooks.getOrInsertComputed(whole, () => ({ rows: evenlySpaced(whole.rows, QUICK_ROWS, QUICK_RUN) }));
  const { size } = Excerpt.within(recording.times, look.rows, selection.range);
  return size >= Math.min(FEWEST_ROWS, set.size) ? look : { rows: evenlySpaced(set.rows, FEWEST_ROWS, QUICK_RUN) };
}

export async function overview(
  analysis: Analysis,
  { selection, isExact }: { selection: Selection; isExact: boolean },
  task: Task,
): Promise<Overview> {
  const { catalog, recording, selector } = analysis;
  const look = await lookFor(analysis, selection, isExact, task);
  const excerpt = Excerpt.within(recording.times, look.rows, selection.range);
  await analysis.leaves(task);
  const summaries = new Map([
    ...(await vectorOverviews(analysis, look, selection, task)),
    ...(await scalarOverviews(analysis, look, excerpt, task)),
  ]);
  const registers = catalog.all.map((register) => ({
    ...(summaries.get(register) as RegisterSummary),
    name: register.name,
    source: spelling(register.name),
    kind: register.kind,
    roles: catalog.rolesOf(register),
  }));
  return { registers, counted: excerpt.size, selected: (await selector.profile(selection, task)).set.size };
}

async function vectorOverviews(
  analysis: Analysis,
  look: Look,
  { range }: Selection,
  task: Task,
): Promise<Map<Register, RegisterSummary>> {
  const vectors = analysis.catalog.all.filter(({ kind }) => kind === 'vector');
  if (vectors.length === 0) return new Map();
  const counts = vectors.map(() => new VectorCounts());
  const perPass = Math.floor(BUDGETS.columnCache / 2 / (2 * vectors.length));
  for (let from = 0; from < look.rows.length; from += perPass) {
    const rows = look.rows.subarray(from, from + perPass);
    const facts = look.facts ?? (await vectorFacts(analysis, vectors, rows, task));
    if (rows.length === look.rows.length) look.facts = facts;
    const excerpt = Excerpt.within(analysis.recording.times, rows, range);
    for (const [i, each] of counts.entries()) each.add(facts[i], excerpt);
  }
  return new Map(vectors.map((register, i) => [register, counts[i].summary(register)]));
}

async function scalarOverviews(
  analysis: Analysis,
  look: Look,
  excerpt: Excerpt,
  task: Task,
): Promise<Map<Register, RegisterSummary>> {
  const { catalog } = analysis;
  const { rows } = look;
  const scalars = catalog.all.filter(({ kind }) => kind !== 'vector');
  const perPass = Math.max(1, Math.floor(BUDGETS.columnCache / 2 / (9 * rows.length)));
  const pointers = new Pointers(analysis);
  const summaries = new Map<Register, RegisterSummary>();
  for (let from = 0; from < scalars.length; from += perPass) {
    const registers = scalars.slice(from, from + perPass);
    const sources = [...registers.map(({ name }) => spelling(name)), ...(catalog.named('sp') ? ['sp'] : [])];
    const columns = look.columns ?? (await evaluateColumns(analysis, rows, sources, task));
    if (registers.length === scalars.length) look.columns = columns;
    for (const [i, register] of registers.entries()) {
      const column = columns[i];
      const regionAt = (at: number): string =>
        pointers.regions.strings[
          pointers.regionOf(rows[at], column.low[at], column.high[at], stackPointerAt(columns[registers.length], at))
        ];
      summaries.set(register, scalarOverview(analysis, register, { column, excerpt }, regionAt));
      await task.step('Counting values', from + i, scalars.length);
    }
  }
  return summaries;
}
