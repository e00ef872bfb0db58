import { MODE } from '../../format/recordTypes';
import { baseName } from '../../io/bytes';
import type { Task } from '../../io/task';
import type { Register } from '../../recording/registers';
import type { LaneType } from '../../values/lanes';
import type { Analysis } from '../analysis';
import { placeIn } from '../code/listings';
import { jumpsTo, laneTypeOf, maskLanesOf, memoryAddressOf, operandsOf, ranBefore } from '../code/operands';
import { recordOf } from '../fields/sampleParts';
import { Pointers } from '../registers/pointers';
import { dumpsOf, type RegisterDetail } from './registerDumps';
import { rowOfKey } from './table';

export interface OperandDetail {
  /** As the instruction writes it, and as the dump names it. */
  readonly written: string;
  readonly register: RegisterDetail;
  readonly bits: number;
  readonly isRead: boolean;
  readonly isWritten: boolean;
}

export interface InstructionDetail {
  readonly offset: string;
  readonly mnemonic: string;
  readonly operands: string;
  /** The sampled instruction has not run yet; the one before it often cost the time. */
  readonly role?: 'sampled' | 'previous';
  readonly registers: OperandDetail[];
  readonly laneType?: LaneType;
  readonly maskLanes?: number;
  readonly memory?: { readonly address: bigint; readonly pointer?: string };
}

export interface InstructionsAround {
  readonly key: string;
  readonly instructions: InstructionDetail[];
  readonly source?: string;
  /** The places of jumps to the sampled instruction. With any, what ran just before is not known. */
  readonly jumpsFrom: string[];
}

const [BEFORE, AFTER] = [2, 2];

/** Undefined without the binary. */
export async function instructionsAround(
  analysis: Analysis,
  { key }: { key: string },
  task: Task,
): Promise<InstructionsAround | undefined> {
  const { recording, catalog, listings } = analysis;
  const row = rowOfKey(recording, key);
  const listing = row < 0 ? undefined : await listings.at((await analysis.leaves(task, Uint32Array.of(row)))[row]);
  if (!listing || listing.at < 0) return undefined;
  const { at } = listing;
  const inKernel = recording.spots.mode(recording.samples.spot[row]) === MODE.kernel;
  // The user dump is not the state of a kernel instruction.
  const dumps = dumpsOf(analysis, row, recording.locate(await recordOf(recording, row), 0)).filter(
    ({ dump }) => dump === 'intr' || !inKernel,
  );
  const sampled = dumps.flatMap(({ registers }) => registers);
  const detailOf = ({ kind, name, index }: Register): RegisterDetail | undefined =>
    sampled.find((each) => each.kind === kind && (kind === 'scalar' ? each.name === name : each.index === index));
  const jumps = jumpsTo(listing);
  const jumpsFrom = jumps.map((each) => placeIn(listing, each.address));
  const previous = ranBefore(listing, jumps);
  const instructions: InstructionDetail[] = [];
  for (let i = Math.max(0, at - BEFORE); i <= at + AFTER && i < listing.instructions.length; i++) {
    const instruction = listing.instructions[i];
    const role = i === at ? 'sampled' : instruction === previous ? 'previous' : undefined;
    const operands = role ? operandsOf(instruction, listing.set, catalog) : [];
    const isChanged = (register: Register): boolean =>
      role === 'previous' && operands.some((each) => each.register === register && each.isWritten);
    const registers = operands.flatMap(({ register: named, bits, ...use }) => {
      // After `mov eax, [rax]`, what `rax` held is gone.
      const register = use.isWritten || !isChanged(named) ? detailOf(named) : undefined;
      return register && !register.roles.includes('pc')
        ? [{ ...use, register, bits: Math.min(bits ?? Infinity, 64 * register.qwords) }]
        : [];
    });
    const hasVectors = registers.some(({ register }) => register.kind === 'vector');
    // The previous instruction may have changed the registers that its own address was made of.
    const valueIn = (register: Register): bigint | undefined => {
      if (role === 'sampled') return detailOf(register)?.value;
      if (catalog.rolesOf(register).includes('pc')) return (detailOf(register)?.value ?? 0n) - BigInt(instruction.size);
      return isChanged(register) ? undefined : detailOf(register)?.value;
    };
    const address = role && memoryAddressOf(instruction, listing, catalog, valueIn);
    const stackPointer = sampled.find(({ roles }) => roles.includes('sp'))?.value;
    instructions.push({
      offset: placeIn(listing, instruction.address),
      mnemonic: instruction.mnemonic,
      operands: await listings.operandText(listing, instruction),
      role,
      registers,
      laneType: hasVectors ? laneTypeOf(instruction, listing.set) : undefined,
      maskLanes: maskLanesOf(instruction, listing.set, operands),
      memory:
        address === undefined
          ? undefined
          : { address, pointer: await new Pointers(analysis).describe(row, address, stackPointer) },
    });
  }
  const line = (await listings.lines(listing.image))?.linesIn(
    Number(listing.address),
    Number(listing.address) + 1,
  )(Number(listing.address));
  return { key, instructions, jumpsFrom, source: line && `${baseName(line.file)}:${line.line}` };
}
