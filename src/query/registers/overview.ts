import { spelling } from '../../arch';
import { evenlySpaced, heaviest } from '../../columns/arrays';
import { TripleInterner } from '../../columns/interner';
import { BUDGETS } from '../../io/limits';
import type { Task } from '../../io/task';
import type { Register, RegisterKind } from '../../recording/registers';
import { hexOfWords, popcount32 } from '../../values/format';
import type { Analysis } from '../analysis';
import { evaluateColumns, type ValueColumn } from '../evaluate';
import type { WideColumn } from '../fieldColumns';
import { specialTest } from '../floatBits';
import { registerField } from '../registerFields';
import type { Selection } from '../selection';
import { Tally } from '../tally';
import { bitLength } from './histogram';
import { INFERRED_TYPES, isOrdinaryDouble, isTextByte } from './laneTypes';
import { Pointers, stackPointerAt } from './pointers';

export interface RegisterOverview {
  readonly name: string;
  readonly source: string;
  readonly kind: RegisterKind;
  readonly roles: string[];
  readonly present: number;
  readonly looksLike: string;
  /** For a scalar, weights by bit length; for a mask, by set bits; for a vector, samples in which each qword is not zero. */
  readonly shape: number[];
  readonly distinct?: number;
  readonly top?: { readonly text: string; readonly share: number };
  /** Samples with such a lane, among those in which the register holds floats. */
  readonly nan?: number;
  readonly subnormal?: number;
}

export interface Overview {
  readonly registers: RegisterOverview[];
  readonly counted: number;
  readonly selected: number;
}

/** A first look counts this many samples, evenly spaced. */
const QUICK_ROWS = 50_000;
const QUICK_RUN = 200;
const LOOKED_AT = 256;

export async function overview(
  analysis: Analysis,
  { selection, isExact }: { selection: Selection; isExact: boolean },
  task: Task,
): Promise<Overview> {
  const { catalog } = analysis;
  const profile = await analysis.selector.profile(selection, task);
  const rows = isExact ? profile.rows : evenlySpaced(profile.rows, QUICK_ROWS, QUICK_RUN);
  await analysis.leaves(task);
  const scalars = catalog.all.filter(({ kind }) => kind !== 'vector');
  const perPass = Math.max(1, Math.floor(BUDGETS.columnCache / 2 / (9 * rows.length)));
  const summaries = await vectorOverviews(analysis, rows, task);
  const pointers = new Pointers(analysis);
  for (let from = 0; from < scalars.length; from += perPass) {
    const registers = scalars.slice(from, from + perPass);
    const columns = await evaluateColumns(
      analysis,
      rows,
      [...registers.map(({ name }) => spelling(name)), ...(catalog.named('sp') ? ['sp'] : [])],
      task,
    );
    for (const [i, register] of registers.entries()) {
      summaries.set(
        register,
        scalarOverview(
          analysis,
          register,
          rows,
          columns[i],
          (at) =>
            pointers.regions.strings[
              pointers.regionOf(
                rows[at],
                columns[i].low[at],
                columns[i].high[at],
                stackPointerAt(columns[registers.length], at),
              )
            ],
        ),
      );
      await task.step('Counting values', from + i, scalars.length);
    }
  }
  const registers = catalog.all.map((register) => ({
    ...(summaries.get(register) as Summary),
    name: register.name,
    source: spelling(register.name),
    kind: register.kind,
    roles: catalog.rolesOf(register),
  }));
  return { registers, counted: rows.length, selected: profile.rows.length };
}

type Summary = Omit<RegisterOverview, 'name' | 'source' | 'kind' | 'roles'>;

function scalarOverview(
  { recording, catalog }: Analysis,
  register: Register,
  rows: Uint32Array,
  column: ValueColumn,
  regionAt: (index: number) => string,
): Summary {
  const { low, high, has } = column;
  const isMask = register.kind === 'mask';
  const values = new TripleInterner();
  const [tally, shape] = [new Tally(rows.length), new Tally(65)];
  for (let i = 0; i < rows.length; i++) {
    if (!has[i]) continue;
    const weight = recording.weights[rows[i]];
    tally.add(values.intern(low[i], high[i], 0), weight);
    shape.add(isMask ? popcount32(low[i]) + popcount32(high[i]) : bitLength(low[i], high[i]), weight);
  }
  const { samples: present, weight } = shape.total();
  const [top] = tally.top(1);
  const named = catalog.architecture?.bitFields[register.name] ? 'bit fields' : isMask ? 'mask' : undefined;
  return {
    present,
    distinct: values.count,
    shape: [...shape.weights],
    top: present
      ? { text: hexOfWords(values.word(top, 0), values.word(top, 1)), share: tally.weights[top] / weight }
      : undefined,
    looksLike: present === 0 ? '' : values.count === 1 ? 'constant' : (named ?? lookOf(column, values.count, regionAt)),
  };
}

function lookOf({ low, high, has }: ValueColumn, distinct: number, regionAt: (index: number) => string): string {
  const looks = new Map<string, number>();
  const stride = Math.ceil(has.length / LOOKED_AT);
  let [seen, rises, falls] = [0, 0, 0];
  for (let i = 0; i < has.length; i += stride) {
    if (!has[i]) continue;
    const bytes = new Uint8Array(Uint32Array.of(low[i], high[i]).buffer);
    const region = regionAt(i);
    const isSmall = high[i] === 0 || (high[i] | 0) === -1;
    const isAddress = high[i] < 2 ** 16 || high[i] >= 0xffff0000;
    const look = region
      ? `pointer into ${region}`
      : bytes.every(isTextByte)
        ? 'text'
        : isOrdinaryDouble(high[i])
          ? 'float'
          : isSmall
            ? 'integer'
            : isAddress
              ? 'address'
              : 'wide bits';
    looks.set(look, (looks.get(look) ?? 0) + 1);
    seen++;
    if (has[i + 1] && high[i + 1] === high[i])
      [rises, falls] = [rises + Number(low[i + 1] > low[i]), falls + Number(low[i + 1] < low[i])];
  }
  const [[first, count] = ['', 0], second] = [...looks].sort((a, b) => b[1] - a[1]);
  if (first === 'integer' && distinct > 8 && Math.max(rises, falls) >= 0.75 * seen) return 'counter';
  return count >= 0.7 * seen || !second ? first : `${first}, or ${second[0]}`;
}

const [F32, F64] = [INFERRED_TYPES.indexOf('f32'), INFERRED_TYPES.indexOf('f64')];
const [SINGLE_TESTS, DOUBLE_TESTS] = [false, true].map((isDouble) => [
  specialTest('isnan', isDouble),
  specialTest('issubnormal', isDouble),
]);

async function vectorOverviews(analysis: Analysis, rows: Uint32Array, task: Task): Promise<Map<Register, Summary>> {
  const vectors = analysis.catalog.all.filter(({ kind }) => kind === 'vector');
  if (vectors.length === 0) return new Map();
  const [leaves, types] = [await analysis.leaves(task), await analysis.laneTypes(task)];
  const fields = vectors.map((register) => registerField(analysis.catalog, register));
  const counts = vectors.map(({ qwords }) => ({
    nan: 0,
    subnormal: 0,
    held: new Float64Array(INFERRED_TYPES.length),
    inUse: new Float64Array(qwords),
  }));
  await analysis.scanner.scan(rows, fields, task, (batch) => {
    counts.forEach((count, v) => {
      const { words, have, stride } = batch.columns.get(fields[v].key) as WideColumn;
      const typeAt = types.of(vectors[v]);
      for (let i = 0; i < batch.rows.length; i++) {
        const [start, qwords, type] = [batch.slots[i] * stride, have[batch.slots[i]], typeAt[leaves[batch.rows[i]]]];
        if (qwords > 0) count.held[type]++;
        for (let qword = 0; qword < qwords; qword++)
          if (words[start + 2 * qword] | words[start + 2 * qword + 1]) count.inUse[qword]++;
        if (type !== F32 && type !== F64) continue;
        const [hasNan, hasSubnormal] = type === F64 ? DOUBLE_TESTS : SINGLE_TESTS;
        if (hasNan(words, start, start + 2 * qwords)) count.nan++;
        if (hasSubnormal(words, start, start + 2 * qwords)) count.subnormal++;
      }
    });
  });
  return new Map(
    counts.map(({ nan, subnormal, held, inUse }, v) => {
      const present = held.reduce((a, b) => a + b);
      const named = heaviest(held, 4).flatMap((type) => (type ? [INFERRED_TYPES[type].replace('u8', 'text')] : []));
      return [
        vectors[v],
        {
          present,
          nan,
          subnormal,
          shape: [...inUse],
          looksLike: named.join(', ') || (inUse.some(Boolean) ? 'mostly zero' : present ? 'zero' : ''),
        },
      ];
    }),
  );
}
