import { heaviest } from '../../columns/ranking';
import type { Task } from '../../io/task';
import type { Register } from '../../recording/registers';
import type { LaneType } from '../../values/lanes';
import type { Analysis } from '../analysis';
import type { WideColumn } from '../fields/fieldColumns';
import { specialTest } from '../fields/floatBits';
import { registerField } from '../fields/registerFields';
import type { Excerpt } from '../selection/excerpt';
import { INFERRED_TYPES } from './laneTypes';
import type { RegisterSummary } from './overview';

const [F32, F64] = [INFERRED_TYPES.indexOf('f32'), INFERRED_TYPES.indexOf('f64')];
const [SINGLE_TESTS, DOUBLE_TESTS] = [false, true].map((isDouble) => [
  specialTest('isnan', isDouble),
  specialTest('issubnormal', isDouble),
]);

/** A fact has these bits, and above them the inferred type. */
const NAN = 1;
const SUBNORMAL = 2;
const TYPE_SHIFT = 2;

/** What one register holds in each of some rows. */
export interface VectorFacts {
  /** 0 where it is absent; else 1 + its qwords up to the last that is not zero. */
  readonly widths: Uint8Array;
  readonly facts: Uint8Array;
}

export async function vectorFacts(
  analysis: Analysis,
  vectors: readonly Register[],
  rows: Uint32Array,
  task: Task,
): Promise<VectorFacts[]> {
  const [leaves, types] = [await analysis.leaves(task), await analysis.laneTypes(task)];
  const fields = vectors.map((register) => registerField(analysis.catalog, register));
  const all = vectors.map(() => ({ widths: new Uint8Array(rows.length), facts: new Uint8Array(rows.length) }));
  await analysis.scanner.scan(rows, fields, task, (batch) => {
    all.forEach(({ widths, facts }, v) => {
      const { words, have, stride } = batch.columns.get(fields[v].key) as WideColumn;
      const typeAt = types.of(vectors[v]);
      for (let i = 0; i < batch.rows.length; i++) {
        const start = batch.slots[i] * stride;
        let end = start + 2 * have[batch.slots[i]];
        if (end === start) continue;
        while (end > start && (words[end - 1] | words[end - 2]) === 0) end -= 2;
        const type = typeAt[leaves[batch.rows[i]]];
        widths[batch.start + i] = 1 + (end - start) / 2;
        facts[batch.start + i] = type << TYPE_SHIFT;
        if (type !== F32 && type !== F64) continue;
        const [hasNan, hasSubnormal] = type === F64 ? DOUBLE_TESTS : SINGLE_TESTS;
        if (hasNan(words, start, end)) facts[batch.start + i] |= NAN;
        if (hasSubnormal(words, start, end)) facts[batch.start + i] |= SUBNORMAL;
      }
    });
  });
  return all;
}

/** How many rows have each width and each fact. */
export class VectorCounts {
  private readonly widths = new Uint32Array(256);
  private readonly facts = new Uint32Array(INFERRED_TYPES.length << TYPE_SHIFT);

  add({ widths, facts }: VectorFacts, { stretches }: Excerpt): void {
    for (const [from, to] of stretches)
      for (let i = from; i < to; i++) {
        if (widths[i] === 0) continue;
        this.widths[widths[i] - 1]++;
        this.facts[facts[i]]++;
      }
  }

  summary({ qwords }: Register): RegisterSummary {
    const samplesWith = (test: (fact: number) => unknown): number =>
      this.facts.reduce((sum, count, fact) => (test(fact) ? sum + count : sum), 0);
    const held = Float64Array.from(INFERRED_TYPES, (_, type) => samplesWith((fact) => fact >> TYPE_SHIFT === type));
    const types = heaviest(held, held.length).filter((type) => type > 0);
    const named = types.slice(0, 4).map((type) => INFERRED_TYPES[type].replace('u8', 'text'));
    const reaching = (width: number): number => this.widths.subarray(width, qwords + 1).reduce((a, b) => a + b);
    const hasMarks = (type: number): boolean =>
      samplesWith((fact) => fact >> TYPE_SHIFT === type && fact & (NAN | SUBNORMAL)) > 0;
    const marked = types.find(hasMarks);
    return {
      markedType: marked && marked !== types[0] ? (INFERRED_TYPES[marked] as LaneType) : undefined,
      present: reaching(0),
      nan: samplesWith((fact) => fact & NAN),
      subnormal: samplesWith((fact) => fact & SUBNORMAL),
      shape: Array.from({ length: qwords }, (_, qword) => reaching(qword + 1)),
      looksLike: named.join(', ') || (reaching(1) ? 'mostly zero' : reaching(0) ? 'zero' : ''),
    };
  }
}
