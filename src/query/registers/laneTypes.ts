import { heaviest } from '../../columns/ranking';
import type { Task } from '../../io/task';
import type { Register } from '../../recording/registers';
import { LANE_TYPES, type LaneType } from '../../values/lanes';
import type { Analysis } from '../analysis';
import { laneTypeOf, operandsOf } from '../code/operands';
import type { WideColumn } from '../fields/fieldColumns';
import { registerField } from '../fields/registerFields';

/** Index 0 stands for a register that is all zero, and so shows no type. */
export const INFERRED_TYPES = ['', ...LANE_TYPES] as const;

const VOTES_PER_INSTRUCTION = 24;
const INSTRUCTIONS_DISASSEMBLED = 300;

/** What each vector register holds at each sampled instruction. The same instruction sees the same kind of data. */
export interface LaneTypes {
  /** An index into `INFERRED_TYPES` for each location. */
  of(register: Register): Uint8Array;
}

const exponentOf = (word: number): number => (word >>> 23) & 255;
const isOrdinarySingle = (word: number): boolean => Math.abs(exponentOf(word) - 127) <= 50;
/** Infinity, or the NaN that arithmetic makes. Other NaN patterns are mostly negative integers. */
const isMadeSpecial = (word: number): boolean => (word & 0x7fbfffff) === 0x7f800000;
const isSmallInteger = (word: number): boolean => Math.abs(word | 0) < 2 ** 23;
export const isOrdinaryDouble = (high: number): boolean => Math.abs(((high >>> 20) & 2047) - 1023) <= 64;
export const isTextByte = (byte: number): boolean => (byte >= 32 && byte < 127) || byte === 9 || byte === 10;

/** The type that one register's bits look like. `words` are low word first. */
export function guessLaneType(words: Uint32Array): LaneType | undefined {
  const pairs: [low: number, high: number][] = [];
  for (let i = 0; i < words.length; i += 2) if (words[i] | words[i + 1]) pairs.push([words[i], words[i + 1]]);
  if (pairs.length === 0) return undefined;
  const lanes = pairs.flat();
  const bytes = new Uint8Array(Uint32Array.from(lanes).buffer);
  const isFloat = (word: number): boolean => isOrdinarySingle(word) || isMadeSpecial(word);
  if (lanes.every(isSmallInteger))
    return pairs.length > 1 && pairs.every(([low, high]) => (high | 0) === low >> 31) ? 'i64' : 'i32';
  if (bytes.every((byte) => byte === 0 || byte === 255)) return 'i8';
  if (bytes.filter(isTextByte).length >= 0.93 * bytes.length && bytes.some((byte) => byte === 32 || byte > 0x60))
    return 'u8';
  const alike = pairs.filter(
    ([low, high]) => isFloat(low) && (isMadeSpecial(low) || Math.abs(exponentOf(low) - exponentOf(high)) <= 12),
  );
  const areDoubles = pairs.every(
    ([low, high]) => isOrdinaryDouble(high) || (low === 0 && (high & 0x7ff7ffff) === 0x7ff00000),
  );
  const hasTinyDouble =
    pairs.some(([, high]) => isOrdinaryDouble(high)) &&
    pairs.every(([, high]) => isOrdinaryDouble(high) || (high & 0x7f000000) === 0);
  if ((areDoubles && 2 * alike.length < pairs.length) || (hasTinyDouble && alike.length === 0 && pairs.length > 1))
    return 'f64';
  // The high half of a pointer reads as a subnormal, and its low half often as a fair float.
  if (
    pairs.some(([, high]) => high !== 0) &&
    pairs.every(([, high]) => isSmallInteger(high)) &&
    !lanes.some(isMadeSpecial)
  )
    return 'u64';
  return lanes.some(isFloat) && lanes.every((word) => exponentOf(word) <= 177 || exponentOf(word) === 255)
    ? 'f32'
    : 'u32';
}

export async function inferLaneTypes(analysis: Analysis, task: Task): Promise<LaneTypes> {
  const { catalog, locations, listings } = analysis;
  const leaves = await analysis.leaves(task);
  const vectors = catalog.all.filter(({ kind }) => kind === 'vector');
  const types = new Map(vectors.map((register) => [register, new Uint8Array(locations.count)]));
  const counts = new Float64Array(locations.count);
  for (const location of leaves) counts[location]++;
  const seen = new Float64Array(locations.count);
  const voters: number[] = [];
  leaves.forEach((location, row) => {
    // A hot instruction has its full number of votes, spread over the recording; a cold one has few.
    const stride = Math.ceil(
      counts[location] / Math.min(VOTES_PER_INSTRUCTION, 1 + (20_000 * counts[location]) / leaves.length),
    );
    if (seen[location]++ % stride === 0) voters.push(row);
  });
  const fields = vectors.map((register) => registerField(catalog, register));
  const ballots = new Map<number, Uint8Array>();
  await analysis.scanner.scan(Uint32Array.from(voters), fields, task, ({ rows, slots, columns }) => {
    fields.forEach(({ key }, v) => {
      const { words, have, stride } = columns.get(key) as WideColumn;
      const winners = types.get(vectors[v]) as Uint8Array;
      rows.forEach((row, i) => {
        const start = slots[i] * stride;
        const type = guessLaneType(words.subarray(start, start + 2 * have[slots[i]]));
        if (!type) return;
        const [location, choice] = [leaves[row], INFERRED_TYPES.indexOf(type)];
        const votes = ballots
          .getOrInsertComputed(location, () => new Uint8Array(vectors.length * INFERRED_TYPES.length))
          .subarray(v * INFERRED_TYPES.length);
        if (++votes[choice] > votes[winners[location]]) winners[location] = choice;
      });
    });
  });
  // Arithmetic states its operands' type, which settles what the bits cannot. Moves and shuffles serve any type.
  for (const location of heaviest(counts, INSTRUCTIONS_DISASSEMBLED)) {
    const listing = await listings.at(location);
    for (const [back, use] of [
      [1, 'isWritten'],
      [0, 'isRead'],
    ] as const) {
      const instruction = listing?.instructions[listing.at - back];
      const type =
        instruction &&
        /add|sub|mul|div|sqrt|min|max|rcp/.test(instruction.mnemonic) &&
        laneTypeOf(instruction, listing.set);
      if (!type) continue;
      for (const operand of operandsOf(instruction, listing.set, catalog))
        if (operand[use]) types.get(operand.register)?.fill(INFERRED_TYPES.indexOf(type), location, location + 1);
    }
    await task.step('Reading instructions', 0, 0);
  }
  return { of: (register) => types.get(register) as Uint8Array };
}
