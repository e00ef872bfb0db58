import type { Task } from '../../io/task';
import { asOperand, hex, withoutDump } from '../../values/format';
import type { Analysis } from '../analysis';
import type { Cell, ValueColumn } from '../evaluate';
import { Groups } from '../grouping';
import type { Selection } from '../selection';
import { type Amount, Tally } from '../tally';
import { addToBins, type Bar, binsFor, extremes, histogramBars, type Scale } from './histogram';
import { Pointers } from './pointers';

interface Question {
  readonly selection: Selection;
  /** A register, or any integer expression. */
  readonly source: string;
}

export const TIME_BUCKETS = 160;

export interface TopValues {
  /** Of the samples that have the value. */
  readonly present: Amount;
  readonly absentSamples: number;
  readonly distinct: number;
  readonly values: (Amount & Cell & { pointer?: string })[];
}

export async function topValues(
  analysis: Analysis,
  { selection, source, limit }: Question & { limit: number },
  task: Task,
): Promise<TopValues> {
  const { rows } = await analysis.selector.profile(selection, task);
  const groups = await Groups.of(analysis, rows, [source], task);
  const present = groups.tally.total();
  const absent = groups.absentId;
  const absentSamples = groups.tally.samples[absent] ?? 0;
  if (absent >= 0) {
    present.samples -= groups.tally.samples[absent];
    present.weight -= groups.tally.weights[absent];
  }
  const ids = groups.tally
    .top(limit + 1)
    .filter((id) => groups.isPresent(id))
    .slice(0, limit);
  const pointers = new Pointers(analysis);
  const values = [];
  for (const [i, [cell]] of (await groups.keys(ids)).entries()) {
    const pointer = /^0x[\da-f]+$/.test(cell.text ?? '')
      ? await pointers.describe(groups.example(ids[i]), BigInt(cell.text as string))
      : undefined;
    values.push({ ...cell, ...groups.tally.at(ids[i]), pointer });
  }
  const distinct = groups.count - Math.sign(absentSamples);
  groups.release();
  return { present, absentSamples, distinct, values };
}

export interface Distribution {
  readonly bars: Bar[];
  /** Samples for each time bucket and bar, bucket by bucket. */
  readonly overTime: Uint32Array;
  readonly span: readonly [number, number];
}

export async function distribution(
  analysis: Analysis,
  { selection, source, scale }: Question & { scale: Scale },
  task: Task,
): Promise<Distribution> {
  const { recording, selector } = analysis;
  const [{ rows }, column] = [await selector.profile(selection, task), await selector.column(selection, source, task)];
  const span = selection.range ?? ([0, recording.times.duration] as const);
  const limits = extremes(column, scale.isSigned);
  if (!limits) return { bars: [], overTime: new Uint32Array(), span };
  const bins = binsFor(limits, scale);
  const [tally, overTime] = [new Tally(bins.count), new Uint32Array(TIME_BUCKETS * bins.count)];
  recording.times.forEachStretch(rows, span, TIME_BUCKETS, (bucket, from, to) =>
    addToBins(bins, column, rows, [from, to], recording.weights, tally, overTime.subarray(bucket * bins.count)),
  );
  return { bars: histogramBars(tally, column, bins, source, scale.isSigned), overTime, span };
}

export interface BitProfile {
  /** Bit 0 first. */
  readonly bits: Bar[];
  readonly alignment: Bar[];
}

const MAX_ALIGNMENT_BITS = 12;

/** How often each bit is set. Counting by byte value takes 8 steps a sample in place of 64. */
export function tallyBits({ recording }: Analysis, rows: Uint32Array, { low, high, has }: ValueColumn): Tally {
  const bytes = new Tally(8 * 256);
  for (let i = 0; i < rows.length; i++) {
    if (has[i] === 0) continue;
    const weight = recording.weights[rows[i]];
    for (let word = low[i], byte = 0; word !== 0; word >>>= 8, byte += 256) bytes.add(byte + (word & 255), weight);
    for (let word = high[i], byte = 1024; word !== 0; word >>>= 8, byte += 256) bytes.add(byte + (word & 255), weight);
  }
  const bits = new Tally(64);
  for (let bit = 0; bit < 64; bit++) {
    for (let value = 0, at = 256 * (bit >> 3); value < 256; value++, at++)
      if ((value >> (bit & 7)) & 1) bits.add(bit, bytes.weights[at], bytes.samples[at]);
  }
  return bits;
}

export function bitClause(source: string, bit: number): string {
  return `${asOperand(source)} & ${hex(1n << BigInt(bit))} != 0`;
}

export async function bitProfile(analysis: Analysis, { selection, source }: Question, task: Task): Promise<BitProfile> {
  const { recording, selector, catalog } = analysis;
  const [{ rows }, column] = [await selector.profile(selection, task), await selector.column(selection, source, task)];
  const bits = tallyBits(analysis, rows, column);
  const zeros = new Tally(MAX_ALIGNMENT_BITS + 1);
  for (let i = 0; i < rows.length; i++) {
    const word = column.low[i] | (1 << MAX_ALIGNMENT_BITS);
    if (column.has[i]) zeros.add(31 - Math.clz32(word & -word), recording.weights[rows[i]]);
  }
  const fields = catalog.architecture?.bitFields[catalog.named(withoutDump(source))?.register.name ?? ''] ?? [];
  return {
    bits: Array.from({ length: 64 }, (_, bit) => {
      const field = fields.find(({ shift, width }) => bit >= shift && bit < shift + width);
      return {
        ...bits.at(bit),
        label: field?.name ?? '',
        clause: field?.width === 1 ? `${source}.${field.name}` : bitClause(source, bit),
      };
    }),
    alignment: Array.from({ length: MAX_ALIGNMENT_BITS + 1 }, (_, power) => ({
      ...zeros.at(power),
      label: `${2 ** power}${power === MAX_ALIGNMENT_BITS ? '+' : ''}`,
      clause: `${asOperand(source)} & ${power === MAX_ALIGNMENT_BITS ? `${2 ** power - 1} == 0` : `${2 ** (power + 1) - 1} == ${2 ** power}`}`,
    })),
  };
}

export interface BreakdownRow extends Amount, Cell {
  readonly distinct: number;
  readonly values: (Amount & Cell)[];
}

export interface Breakdown {
  readonly rows: BreakdownRow[];
  readonly whole: number;
}

/** The heaviest values of `source` within each of the heaviest groups of `by`. */
export async function breakDown(
  analysis: Analysis,
  rows: Uint32Array,
  by: string,
  source: string,
  limit: number,
  task: Task,
): Promise<Breakdown> {
  const groups = await Groups.of(analysis, rows, [by, source], task);
  const outer = new Tally(groups.count);
  const distinct = new Uint32Array(groups.count);
  for (let id = 0; id < groups.count; id++) {
    if (!groups.isPresent(id)) continue;
    outer.add(groups.outerId(id), groups.tally.weights[id], groups.tally.samples[id]);
    distinct[groups.outerId(id)]++;
  }
  const best = new Map(outer.top(limit).map((id) => [id, [] as number[]]));
  const { weights } = groups.tally;
  for (let id = 0; id < groups.count; id++) {
    const kept = groups.isPresent(id) ? best.get(groups.outerId(id)) : undefined;
    if (!kept || (kept.length === 4 && weights[id] <= weights[kept[3]])) continue;
    kept.push(id);
    kept.sort((a, b) => weights[b] - weights[a]).splice(4);
  }
  const keys = await groups.keys([...best.values()].flat());
  const places = [...best].map(([id, members]) => {
    const cells = keys.splice(0, members.length);
    return {
      ...cells[0][0],
      ...outer.at(id),
      distinct: distinct[id],
      values: members.map((member, i) => ({ ...cells[i][1], ...groups.tally.at(member) })),
    };
  });
  groups.release();
  return { rows: places, whole: outer.total().weight };
}

export async function breakdown(
  analysis: Analysis,
  { selection, source, by }: Question & { by: string },
  task: Task,
): Promise<Breakdown> {
  return breakDown(analysis, (await analysis.selector.profile(selection, task)).rows, by, source, 25, task);
}
