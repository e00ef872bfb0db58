import { heaviest } from '../../columns/ranking';
import { BATCH_ROWS, scratchBytes, scratchFloats } from '../../columns/scratch';
import type { Task } from '../../io/task';
import type { Register } from '../../recording/registers';
import type { TimeSpan } from '../../recording/timeIndex';
import { quoted, withoutDump } from '../../values/clauses';
import { ANOMALIES, type Anomaly, FLOAT_FORMATS, LANE_TESTS, type LaneType } from '../../values/lanes';
import type { Analysis } from '../analysis';
import { ranBefore } from '../code/operands';
import { evaluateColumn, prepare } from '../expression/evaluate';
import { asFloat } from '../expression/node';
import type { Bar } from '../groups/tally';
import { Tally } from '../groups/tally';
import type { Selection } from '../selection/selector';
import { sampleKey } from '../views/table';
import { INFERRED_TYPES } from './laneTypes';
import { TIME_BUCKETS } from './scalarProfile';

const PLACES_SHOWN = 6;
const SCRATCH = { reals: scratchFloats(), present: scratchBytes() };
/** For each row of a batch, a bit for each of `ANOMALIES`. */
const FLAGS = scratchBytes();

export interface LaneStatistics extends Record<Anomaly | 'zero' | 'present', number> {
  min: number;
  max: number;
  /** Of the finite values. */
  mean: number;
  readonly clauses: Record<Anomaly | 'zero', string>;
}

export interface Occurrences {
  readonly kind: Anomaly;
  readonly samples: number;
  readonly clause: string;
  readonly first: { readonly sample: string; readonly elapsed: number; readonly code: string };
  readonly functions: Bar[];
  /** The note names the instruction before, which is the one that has just run. */
  readonly instructions: (Bar & { note?: string })[];
}

export interface VectorProfile {
  readonly type: LaneType;
  /** What the register holds in the selected samples, most frequent first. */
  readonly held: { type: LaneType; samples: number }[];
  readonly counted: number;
  /** Samples in which it holds another type, and samples without it. */
  readonly otherType: number;
  readonly absent: number;
  readonly lanes: LaneStatistics[];
  /** Bucket by bucket, then lane by lane: the mean (NaN where there is none), and a bit for each of `ANOMALIES`. */
  readonly heat: {
    readonly means: Float64Array;
    readonly anomalies: Uint8Array;
    readonly span: TimeSpan;
  };
  readonly widths: Bar[];
  readonly occurrences: Occurrences[];
}

interface Question {
  readonly selection: Selection;
  readonly source: string;
  /** The suggested type, if not given. */
  readonly type?: LaneType;
  /** Also read the samples in which the register holds another type. */
  readonly readsAll: boolean;
}

export async function vectorProfile(analysis: Analysis, question: Question, task: Task): Promise<VectorProfile> {
  const { recording, catalog } = analysis;
  const { selection, source } = question;
  const profile = await analysis.selector.profile(selection, task);
  const register = catalog.named(withoutDump(source))?.register as Register;
  const leaves = await analysis.leaves(task);
  const typeAt = (await analysis.laneTypes(task)).of(register);
  const votes = new Float64Array(INFERRED_TYPES.length);
  const { low: isPresent } = await evaluateColumn(analysis, profile.rows, `has(${source}.u64[0])`, task);
  const present = isPresent.includes(0) ? profile.rows.filter((_, i) => isPresent[i] === 1) : profile.rows;
  for (const row of present) votes[typeAt[leaves[row]]]++;
  const held = heaviest(votes, votes.length).flatMap((index) =>
    index ? [{ type: INFERRED_TYPES[index] as LaneType, samples: votes[index] }] : [],
  );
  const type = question.type ?? held[0]?.type ?? 'u64';
  const isGuarded = !question.readsAll && held.length > 1 && held.some((each) => each.type === type);
  const rows = isGuarded ? present.filter((row) => INFERRED_TYPES[typeAt[leaves[row]]] === type) : present;
  const guarded = (clause: string): string =>
    isGuarded ? `${clause} and lanetype(${source}) == ${quoted(type)}` : clause;

  const program = await prepare(analysis, [`${source}.${type}`, `${source}.u64`], task);
  const [values, qwords] = [asFloat(program.nodes[0]), program.nodes[1]];
  const laneCount = values.lanes ?? 0;
  const smallestNormal = FLOAT_FORMATS[type]?.smallestNormal ?? 0;
  const span = selection.range ?? ([0, recording.times.duration] as const);
  const lanes = Array.from({ length: laneCount }, (_, lane): LaneStatistics => {
    const test = (kind: Anomaly): string => guarded(`${LANE_TESTS[kind]}(${source}.${type}[${lane}])`);
    const clauses = {
      zero: guarded(`${source}.${type}[${lane}] == 0`),
      nan: test('nan'),
      infinite: test('infinite'),
      subnormal: test('subnormal'),
    };
    return { present: 0, zero: 0, nan: 0, infinite: 0, subnormal: 0, min: Infinity, max: -Infinity, mean: 0, clauses };
  });
  const cells = new Tally(TIME_BUCKETS * laneCount);
  const anomalies = new Uint8Array(TIME_BUCKETS * laneCount);
  const byLocation = ANOMALIES.map(() => ({ counts: new Float64Array(analysis.locations.count), first: -1 }));
  const usedQwords = new Float64Array((qwords.lanes ?? 0) + 1);
  const used = new Int16Array(BATCH_ROWS);

  await program.run(rows, (batch) => {
    const count = batch.rows.length;
    const stretches: { bucket: number; from: number; to: number }[] = [];
    recording.times.forEachStretch(batch.rows, span, TIME_BUCKETS, (bucket, from, to) =>
      stretches.push({ bucket, from, to }),
    );
    FLAGS.fill(0);
    lanes.forEach((lane, index) => {
      const { real, has } = values.evaluate(batch, index);
      SCRATCH.reals.set(real);
      SCRATCH.present.set(has);
      for (const { bucket, from, to } of stretches) {
        const cell = laneCount * bucket + index;
        anomalies[cell] |= addToLane(lane, cells, cell, from, to, smallestNormal);
      }
    });
    used.fill(-1);
    for (let qword = 0; qword < usedQwords.length - 1; qword++) {
      const { low, high, has } = qwords.evaluate(batch, qword);
      for (let i = 0; i < count; i++) if (has[i]) used[i] = low[i] | high[i] ? qword + 1 : Math.max(0, used[i]);
    }
    for (let i = 0; i < count; i++) {
      if (used[i] >= 0) usedQwords[used[i]]++;
      for (let kind = 0, row = batch.rows[i]; FLAGS[i] >> kind; kind++) {
        if (!((FLAGS[i] >> kind) & 1)) continue;
        const found = byLocation[kind];
        found.counts[leaves[row]]++;
        if (found.first < 0 || recording.times.elapsed(row) < recording.times.elapsed(found.first)) found.first = row;
      }
    }
  });

  const occurrences: Occurrences[] = [];
  for (const [index, { counts, first }] of byLocation.entries()) {
    if (first < 0) continue;
    const kind = ANOMALIES[index];
    const clause = guarded(`any(${LANE_TESTS[kind]}(${source}.${type}))`);
    const code = analysis.names.describe(leaves[first]);
    occurrences.push({
      kind,
      clause,
      samples: counts.reduce((a, b) => a + b),
      first: { sample: sampleKey(recording, first), elapsed: recording.times.elapsed(first), code },
      ...(await placesOf(analysis, counts, clause)),
    });
  }
  for (const lane of lanes) lane.mean /= lane.present - lane.nan - lane.infinite;
  const counted = lanes[0]?.present ?? 0;
  return {
    type,
    held,
    counted,
    otherType: present.length - rows.length,
    absent: profile.rows.length - present.length,
    lanes,
    heat: { means: cells.weights.map((sum, cell) => sum / cells.samples[cell]), anomalies, span },
    widths: widthBars(usedQwords, source, guarded),
    occurrences,
  };
}

/**
 * Adds some of the values in `SCRATCH`, and returns a bit for each of `ANOMALIES` that they have.
 * `mean` collects the sum of the finite ones.
 */
function addToLane(
  lane: LaneStatistics,
  cells: Tally,
  cell: number,
  from: number,
  to: number,
  smallestNormal: number,
): number {
  const { reals, present } = SCRATCH;
  let { min, max } = lane;
  let counted = 0;
  let finite = 0;
  let zeros = 0;
  let sum = 0;
  let found = 0;
  for (let i = from; i < to; i++) {
    if (present[i] === 0) continue;
    counted++;
    const value = reals[i];
    const size = Math.abs(value);
    if (size < Infinity) {
      if (value < min) min = value;
      if (value > max) max = value;
      finite++;
      zeros += +(size === 0);
      sum += value;
      if ((+(size > 0) & +(size < smallestNormal)) === 0) continue;
    }
    const kind = Number.isNaN(value) ? 0 : size === Infinity ? 1 : 2;
    lane[ANOMALIES[kind]]++;
    FLAGS[i] |= 1 << kind;
    found |= 1 << kind;
  }
  lane.min = min;
  lane.max = max;
  lane.present += counted;
  lane.zero += zeros;
  lane.mean += sum;
  cells.add(cell, sum, finite);
  return found;
}

/** Samples by the narrowest width, in powers of two, above which the register is zero. */
function widthBars(usedQwords: Float64Array, source: string, guarded: (clause: string) => string): Bar[] {
  const total = usedQwords.length - 1;
  const anyIn = (from: number, to: number): string =>
    Array.from({ length: to - from }, (_, i) => `${source}.u64[${from + i}]`).join(' | ');
  const bars: Bar[] = [];
  for (let from = -1, to = 0; from < total; from = to, to = Math.min(total, 2 * to || 1)) {
    const samples = usedQwords.subarray(from + 1, to + 1).reduce((a, b) => a + b);
    const clause = [to > 0 && `${anyIn(from, to)} != 0`, to < total && `${anyIn(to, total)} == 0`]
      .filter(Boolean)
      .join(' and ');
    bars.push({ label: to ? `${64 * to} bits` : 'all zero', samples, weight: samples, clause: guarded(clause) });
  }
  return bars;
}

async function placesOf(
  { names, listings }: Analysis,
  counts: Float64Array,
  clause: string,
): Promise<Pick<Occurrences, 'functions' | 'instructions'>> {
  const topBy = (name: string, labelOf: (location: number) => string): (Bar & { location: number })[] => {
    const bars = new Map<string, Bar & { location: number }>();
    for (const [location, count] of counts.entries()) {
      if (count === 0) continue;
      const label = labelOf(location);
      const samples = count + (bars.get(label)?.samples ?? 0);
      bars.set(label, {
        label,
        location,
        samples,
        weight: samples,
        clause: `${name} == ${quoted(label)} and ${clause}`,
      });
    }
    return [...bars.values()].sort((a, b) => b.samples - a.samples).slice(0, PLACES_SHOWN);
  };
  const instructions: Occurrences['instructions'] = [];
  for (const bar of topBy('code', (location) => names.describe(location))) {
    const listing = await listings.at(bar.location);
    const before = listing && ranBefore(listing);
    instructions.push({ ...bar, note: before && `after ${before.mnemonic} ${before.operands}` });
  }
  return { functions: topBy('func', (location) => names.label(names.functionOf[location])), instructions };
}
