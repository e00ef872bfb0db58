import type { InstructionSet } from '../../arch/types';
import type { Register, RegisterCatalog } from '../../recording/registers';
import type { Instruction } from '../../symbols/disassembly/disassemble';
import type { LaneType } from '../../values/lanes';
import { laneBits } from '../../values/lanes';
import type { Listing } from './listings';

export interface Operand {
  readonly register: Register;
  /** As the disassembler wrote it. */
  readonly written: string;
  /** How many low bits of the register that name stands for, if not all. */
  readonly bits?: number;
  isRead: boolean;
  isWritten: boolean;
}

/** The usual way to clear a register, which does not depend on its value. */
const CLEARS = /^\w*(xor|eor)\w* (\w+)(, \2)+$/;
const NAME = /(?<![\w.])[a-z]\w*/g;

function registerOf(
  name: string,
  set: InstructionSet,
  catalog: RegisterCatalog,
): { register: Register; bits?: number } | undefined {
  const renamed = set.registerNames?.find(([pattern]) => pattern.test(name));
  const named = catalog.named(renamed ? name.replace(renamed[0], renamed[1]) : name);
  return named && { ...named, bits: renamed?.[2] ?? named.bits };
}

/** The sampled registers that an instruction names, once for each name: `movzx eax, al` has two. Those that it uses without naming them are not listed. */
export function operandsOf(
  { mnemonic, operands }: Instruction,
  set: InstructionSet,
  catalog: RegisterCatalog,
): Operand[] {
  if (mnemonic === '.byte') return [];
  const operation = mnemonic.slice(mnemonic.lastIndexOf(' ') + 1);
  const found = new Map<string, Operand>();
  const firstEnd = operands.search(/[,[({]|$/);
  const isMerging = /\{k\d\}(?! ?\{z\})/.test(operands);
  const text = `${mnemonic} ${operands}`;
  const updated = set.writesBack?.test(text) && set.memoryOperand.exec(text)?.groups?.terms.match(NAME)?.[0];
  for (const { 0: written, index } of operands.matchAll(NAME)) {
    const named = registerOf(written, set, catalog);
    if (!named) continue;
    // A pair load fills its second operand too.
    const isTarget =
      (index < firstEnd || (/^ldn?p/.test(operation) && index < operands.indexOf('['))) &&
      !set.readsOnly.test(operation);
    const operand = found.getOrInsertComputed(written, () => ({
      ...named,
      written,
      isRead: false,
      isWritten: false,
    }));
    operand.isWritten ||= isTarget || written === updated;
    operand.isRead ||= !CLEARS.test(text) && (!isTarget || isMerging || !set.writesOnly.test(operation));
  }
  return [...found.values()];
}

export function laneTypeOf({ mnemonic }: Instruction, set: InstructionSet): LaneType | undefined {
  return set.laneTypes?.find(([pattern]) => pattern.test(mnemonic))?.[1] as LaneType | undefined;
}

/** How many bits of a mask an instruction heeds. One on scalar floats has a single lane. */
export function maskLanesOf(
  instruction: Instruction,
  set: InstructionSet,
  operands: readonly Operand[],
): number | undefined {
  const widths = operands.map(({ register, bits }) =>
    register.kind === 'vector' ? (bits ?? 64 * register.qwords) : 0,
  );
  const [width, type] = [Math.max(0, ...widths), laneTypeOf(instruction, set)];
  if (!type || width === 0) return undefined;
  return type[0] === 'f' && /s[sdh]$/.test(instruction.mnemonic) ? 1 : width / laneBits(type);
}

export type RegisterValues = (register: Register) => bigint | undefined;

/** The address of an instruction's memory operand, if it has one and the sample has what it is made of. */
export function memoryAddressOf(
  instruction: Instruction,
  listing: Listing,
  catalog: RegisterCatalog,
  valueIn: RegisterValues,
): bigint | undefined {
  const groups = listing.set.memoryOperand.exec(`${instruction.mnemonic} ${instruction.operands}`)?.groups;
  if (!groups || instruction.mnemonic.startsWith('nop')) return undefined;
  const terms = `${groups.terms},${groups.offset ?? ''}`
    .replace(/[#%$]/g, '')
    .replace(/, *lsl (\d)/, (_, by) => `*${2 ** Number(by)}`)
    .replace(/- ?/g, '+-');
  let address = 0n;
  for (const term of terms
    .split(/[+,]/)
    .map((each) => each.trim())
    .filter(Boolean)) {
    const [, minus, name, scale = '1'] = /^(-?)(\w+)(?:\*(\d+))?$/.exec(term) ?? [];
    const named = name && /^[a-z]/.test(name) ? registerOf(name, listing.set, catalog) : undefined;
    let value =
      named?.register.kind === 'scalar'
        ? valueIn(named.register)
        : /^(0x[\da-f]+|\d+)$/.test(name ?? '')
          ? BigInt(name)
          : undefined;
    if (value === undefined) return undefined;
    // An address relative to x86's instruction pointer counts from the next instruction.
    if (name === 'rip') value += BigInt(instruction.size);
    address += (minus ? -1n : 1n) * BigInt.asUintN(named?.bits ?? 64, value) * BigInt(scale);
  }
  return BigInt.asUintN(8 * listing.wordBytes, address);
}

/** The last operand of a jump or call, where that is its target. */
export const TARGET = /(?<=^|, )#?(-?)(0x[\da-f]+|\d+)$/;

export function targetOf({ address, mnemonic, operands }: Instruction, set: InstructionSet): bigint | undefined {
  const [, minus, digits] = (set.jumps.test(mnemonic) && TARGET.exec(operands)) || [];
  if (!digits) return undefined;
  return (set.relativeJumps?.test(mnemonic) ? address : 0n) + (minus ? -BigInt(digits) : BigInt(digits));
}

/** The jumps of a listing that lead to its own instruction. A call to the function's start is none. */
export function jumpsTo({ instructions, address, at, set }: Listing): Instruction[] {
  return instructions.filter((each) => at > 0 && targetOf(each, set) === address);
}

/** The instruction that ran just before the listing's own, unless a jump or a call can have come between. */
export function ranBefore(listing: Listing, jumps = jumpsTo(listing)): Instruction | undefined {
  const above = listing.instructions[listing.at - 1];
  return above && !listing.set.jumps.test(above.mnemonic) && jumps.length === 0 ? above : undefined;
}
