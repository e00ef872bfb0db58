import type { Task } from '../../io/task';
import { asOperand, withoutDump } from '../../values/clauses';
import { hex } from '../../values/words';
import type { Analysis } from '../analysis';
import type { Bar } from '../groups/tally';
import { Tally } from '../groups/tally';
import type { ColumnExcerpt } from '../selection/selectedValues';
import type { Selection } from '../selection/selector';
import { BATCH, forEachValueBatch } from './valueBatches';

export interface BitProfile {
  /** Bit 0 first. */
  readonly bits: Bar[];
  readonly alignment: Bar[];
}

const MAX_ALIGNMENT_BITS = 12;
/** Values are counted by digit, which takes five steps a sample in place of 64. The lowest digit tells the alignment. */
const DIGIT_BITS = 13;
const DIGIT_VALUES = 1 << DIGIT_BITS;
/** For each value of each digit: its samples, then its weight. */
const DIGITS = new Float64Array(2 * 5 * DIGIT_VALUES);

function addToDigit(place: number, value: number, weight: number): void {
  const at = 2 * (place * DIGIT_VALUES + (value & (DIGIT_VALUES - 1)));
  DIGITS[at]++;
  DIGITS[at + 1] += weight;
}

function countDigits(count: number): void {
  const { lows, highs, weights } = BATCH;
  for (let i = 0; i < count; i++) {
    const low = lows[i];
    const high = highs[i];
    const weight = weights[i];
    addToDigit(0, low, weight);
    addToDigit(1, low >>> 13, weight);
    addToDigit(2, (low >>> 26) | (high << 6), weight);
    addToDigit(3, high >>> 7, weight);
    addToDigit(4, high >>> 20, weight);
  }
}

/** How often each bit is set, and how many zeros the values end in. */
export function tallyBits({ recording }: Analysis, values: ColumnExcerpt): { bits: Tally; zeros: Tally } {
  forEachValueBatch(values, recording, countDigits, undefined);
  const [bits, zeros] = [new Tally(64), new Tally(MAX_ALIGNMENT_BITS + 1)];
  const lowestBit = (word: number): number => 31 - Math.clz32(word & -word);
  for (let at = 0; 2 * at < DIGITS.length; at++) {
    const samples = DIGITS[2 * at];
    if (samples === 0) continue;
    const weight = DIGITS[2 * at + 1];
    const firstBit = DIGIT_BITS * (at >> DIGIT_BITS);
    for (let left = at % DIGIT_VALUES; left !== 0; left &= left - 1)
      bits.add(firstBit + lowestBit(left), weight, samples);
    if (firstBit === 0) zeros.add(lowestBit(at | (1 << MAX_ALIGNMENT_BITS)), weight, samples);
  }
  DIGITS.fill(0);
  return { bits, zeros };
}

export function bitClause(source: string, bit: number): string {
  return `${asOperand(source)} & ${hex(1n << BigInt(bit))} != 0`;
}

export async function bitProfile(
  analysis: Analysis,
  { selection, source }: { selection: Selection; source: string },
  task: Task,
): Promise<BitProfile> {
  const { catalog } = analysis;
  const { bits, zeros } = tallyBits(analysis, await analysis.values.column(selection, source, task));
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
