import type { Task } from '../../io/task';
import { quoted, withoutDump } from '../../values/clauses';
import { hex, popcount32 } from '../../values/words';
import type { Analysis } from '../analysis';
import { maskLanesOf, operandsOf } from '../code/operands';
import { type Amount, type Bar, Tally } from '../groups/tally';
import type { Selection } from '../selection/selector';
import { bitClause, tallyBits } from './bitProfile';
import { bitLength } from './histogram';

export interface Utilisation extends Bar {
  /** The mean share of lanes that are on. */
  readonly filled: number;
  /** Undefined where a function's instructions differ in it. */
  readonly lanes?: number;
  readonly instruction?: string;
  /** The function's code is known, and never names the mask, so the value is only left over. */
  readonly isUnused: boolean;
}

export interface MaskProfile {
  /** The lane count of the histogram: the given one, or else the widest that any instruction was found to have. */
  readonly lanes: number;
  readonly present: Amount;
  readonly absent: number;
  /** The mean share of lanes that are on, outside the functions that never use the mask. NaN if there are no others. */
  readonly filled: number;
  readonly setBits: Bar[];
  readonly perLane: Bar[];
  readonly functions: Utilisation[];
  readonly instructions: Utilisation[];
}

const INSTRUCTIONS_SHOWN = 40;

/** The instruction at a location that uses the mask, or the one before, with the lane count that it implies. */
async function maskedInstruction(
  analysis: Analysis,
  location: number,
  source: string,
): Promise<{ text: string; lanes?: number } | undefined> {
  const { catalog, listings } = analysis;
  const mask = catalog.named(withoutDump(source))?.register;
  const listing = await listings.at(location);
  if (!listing) return undefined;
  for (const instruction of [listing.instructions[listing.at], listing.instructions[listing.at - 1]]) {
    if (!instruction) continue;
    const operands = operandsOf(instruction, listing.set, catalog);
    if (!operands.some(({ register }) => register === mask)) continue;
    return {
      text: `${instruction.mnemonic} ${instruction.operands}`,
      lanes: maskLanesOf(instruction, listing.set, operands),
    };
  }
  return undefined;
}

/** Whether all of a location's function could be read, and none of it names the mask. */
async function isUnusedAt({ catalog, listings }: Analysis, location: number, source: string): Promise<boolean> {
  const mask = catalog.named(withoutDump(source))?.register;
  const listing = await listings.at(location);
  if (!listing || listing.instructions[0].address !== listing.origin) return false;
  return listing.instructions.every(
    (instruction) =>
      instruction.mnemonic !== '.byte' &&
      operandsOf(instruction, listing.set, catalog).every(({ register }) => register !== mask),
  );
}

export async function maskProfile(
  analysis: Analysis,
  question: { selection: Selection; source: string; lanes?: number },
  task: Task,
): Promise<MaskProfile> {
  const { recording, selector, names, locations } = analysis;
  const { selection, source } = question;
  const [values, leaves] = [
    await analysis.values.column(selection, `${source}.u64`, task),
    await analysis.leaves(task),
  ];
  const { low, high, has } = values.column;
  const { rows } = values.excerpt;
  const forEachPresent = (visit: (i: number, location: number, weight: number) => void): void =>
    values.excerpt.forEachBatch((from, to) => {
      for (let i = from; i < to; i++) if (has[i]) visit(i, leaves[rows[i]], recording.weights[rows[i]]);
    });
  const byLocation = new Tally(locations.count);
  const widest = new Uint8Array(locations.count);
  forEachPresent((i, location, weight) => {
    byLocation.add(location, weight);
    widest[location] = Math.max(widest[location], bitLength(low[i], high[i]));
  });
  // Without the instruction, a function has as many lanes as its highest set bit calls for.
  const ofFunction = new Uint8Array(names.functionCount);
  widest.forEach((bits, location) => {
    ofFunction[names.functionOf[location]] = Math.max(
      ofFunction[names.functionOf[location]],
      8,
      2 ** Math.ceil(Math.log2(bits || 1)),
    );
  });
  const lanesAt = widest.map((_, location) => question.lanes ?? ofFunction[names.functionOf[location]]);
  const hottest = byLocation.top(INSTRUCTIONS_SHOWN);
  const texts = new Map<number, string>();
  const isUnused = new Map<number, boolean>();
  for (const location of hottest) {
    const func = names.functionOf[location];
    if (!isUnused.has(func)) isUnused.set(func, await isUnusedAt(analysis, location, source));
    const instruction = await maskedInstruction(analysis, location, source);
    if (instruction) texts.set(location, instruction.text);
    if (instruction?.lanes && !question.lanes) lanesAt[location] = instruction.lanes;
  }
  const lanes = question.lanes ?? Math.max(1, ...hottest.map((location) => lanesAt[location]));
  const countWithin = (i: number, count: number): number =>
    popcount32(count < 32 ? low[i] & ((1 << count) - 1) : low[i]) +
    (count > 32 ? popcount32(high[i] << (64 - count)) : 0);
  const setBits = new Tally(lanes + 1);
  const filled = new Float64Array(locations.count);
  forEachPresent((i, location, weight) => {
    setBits.add(countWithin(i, lanes), weight);
    filled[location] += (weight * countWithin(i, lanesAt[location])) / lanesAt[location];
  });
  const utilisation = (name: string, members: number[], labelOf: (location: number) => string): Utilisation[] => {
    const rowsOf = [...Map.groupBy(members, labelOf)].map(([label, group]) => {
      const sum = (numbers: Float64Array): number => group.reduce((total, location) => total + numbers[location], 0);
      const isUniform = group.every((location) => lanesAt[location] === lanesAt[group[0]]);
      const amount = { samples: sum(byLocation.samples), weight: sum(byLocation.weights) };
      const instruction = name === 'code' ? texts.get(group[0]) : undefined;
      return {
        label,
        clause: `${name} == ${quoted(label)}`,
        ...amount,
        filled: sum(filled) / amount.weight,
        lanes: isUniform ? lanesAt[group[0]] : undefined,
        instruction,
        isUnused: group.every((location) => isUnused.get(names.functionOf[location])),
      };
    });
    // The most time spent on idle lanes comes first.
    return rowsOf
      .sort((a, b) => Number(a.isUnused) - Number(b.isUnused) || b.weight * (1 - b.filled) - a.weight * (1 - a.filled))
      .slice(0, INSTRUCTIONS_SHOWN);
  };
  const sumInUse = (amounts: Float64Array): number =>
    amounts.reduce((sum, amount, location) => (isUnused.get(names.functionOf[location]) ? sum : sum + amount), 0);
  const { bits } = tallyBits(analysis, values);
  const present = byLocation.total();
  const within = lanes < 64 ? `${source} & ${hex((1n << BigInt(lanes)) - 1n)}` : source;
  return {
    lanes,
    present,
    absent: (await selector.profile(selection, task)).set.size - present.samples,
    filled: sumInUse(filled) / sumInUse(byLocation.weights),
    setBits: Array.from({ length: lanes + 1 }, (_, count) => ({
      ...setBits.at(count),
      label: String(count),
      clause: `popcount(${within}) == ${count}`,
    })),
    perLane: Array.from({ length: lanes }, (_, lane) => ({
      ...bits.at(lane),
      label: String(lane),
      clause: bitClause(source, lane),
    })),
    functions: utilisation('func', byLocation.top(locations.count), (location) =>
      names.label(names.functionOf[location]),
    ),
    instructions: utilisation('code', hottest, (location) => names.describe(location)),
  };
}
