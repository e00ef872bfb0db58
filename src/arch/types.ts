export interface BitField {
  readonly name: string;
  /** Of the least significant bit. */
  readonly shift: number;
  readonly width: number;
}

/** Registers are given by their bit in the sample mask. */
export interface Roles {
  readonly pc: number;
  readonly sp: number;
  readonly fp: number;
  readonly lr?: number;
  /** The integer arguments of the C calling convention, in order. */
  readonly args: readonly number[];
}

export interface UnwindTable {
  /** The mask bit of each DWARF register number. */
  readonly bits: Readonly<Record<number, number>>;
  /** How far the canonical frame address lies above the caller's stack pointer. */
  readonly cfaBias?: number;
  /** The width of a code address; a signature lies outside it. */
  readonly addressBits?: number;
  /** The register that points at a frame record, and the words from there to the saved one, the return address and the CFA. */
  readonly frameRecord?: {
    readonly base: 'fp' | 'sp';
    readonly next: number;
    readonly returnAddress: number;
    readonly cfa: number;
  };
  /**
   * How the kernel's own call chains treat the link register, which holds a leaf function's caller: they lack it, or
   * have it second whether or not it is still live. With the binary's rules, both are mended as perf does.
   */
  readonly linkInChains?: 'never' | 'always';
  /** The kernel's signal trampoline has no rules at hand: where its frame holds each register, by mask bit. */
  readonly signalFrame?: readonly number[];
}

export interface InstructionSet {
  /** Capstone's names. */
  readonly architecture: string;
  readonly modes: readonly string[];
  /** The shortest instruction, by which undecodable bytes are stepped over. */
  readonly alignment: number;
  /** Finds a memory operand in a whole instruction. Its group `terms` holds a sum, such as `rdx + rax*4` or `x1, #8`; `offset` is added. */
  readonly memoryOperand: RegExp;
  /** The disassembler's register names, as aliases, where the table's own mean something else or nothing. */
  readonly registerNames?: Architecture['aliases'];
  /** Instructions that read their first operand and do not write it, and ones that write it without reading. */
  readonly readsOnly: RegExp;
  readonly writesOnly: RegExp;
  /** Whole instructions that also write their memory operand's first register. */
  readonly writesBack?: RegExp;
  /** Jumps, calls and returns. A number as their last operand is the target. */
  readonly jumps: RegExp;
  /** Those whose target is printed as a distance. */
  readonly relativeJumps?: RegExp;
  /** The lane type that a mnemonic works on; the first match holds. */
  readonly laneTypes?: readonly (readonly [RegExp, string])[];
}

/** The conventions of one word size of an architecture. */
export interface Abi {
  readonly wordBytes: 4 | 8;
  readonly roles: Roles;
  /** The mask bits of the registers that a call preserves, besides the stack pointer. */
  readonly preserved?: readonly number[];
  /** A 32-bit task's own names on a 64-bit kernel. Other bits mean nothing to it. */
  readonly taskNames?: readonly string[];
  /** Calls from the same library enter a function this many bytes in. */
  readonly localEntry?: number;
  readonly unwind?: UnwindTable;
  readonly instructions?: InstructionSet;
}

export interface Architecture {
  readonly name: string;
  /** Matches `uname -m`, and perf's short name. */
  readonly machineNames: RegExp;
  readonly elfMachines: readonly number[];
  /** perf's names, by mask bit. */
  readonly names: Readonly<Record<number, string>>;
  /** The names of bits under the SIMD ABI flag, where they differ. */
  readonly simdNames?: Readonly<Record<number, string>>;
  /** Without that flag, each pair of bits from this one on is a vector of two qwords. */
  readonly pairedVectorsFrom?: number;
  /** Vector class names by width in qwords. */
  readonly vectorNames?: Readonly<Record<number, string>>;
  readonly predicateName?: string;
  /** Other spellings, in lower case, as patterns and replacements. A third item is the width in bits that it names. */
  readonly aliases: readonly (readonly [RegExp, string, number?])[];
  readonly bitFields: Readonly<Record<string, readonly BitField[]>>;
  /** Pairs that share a slot. It holds the first in an interrupt of the PMU, and otherwise the second. */
  readonly sharedSlots?: readonly (readonly [string, string])[];
  /** Registers that hold floating-point numbers. */
  readonly floats?: RegExp;
  /** Registers that the kernel fills with ones in a user dump when it did not save them. */
  readonly unsavedAsOnes?: readonly number[];
  readonly abi64?: Abi;
  readonly abi32?: Abi;
  /** Masks that perf asks for, and paths that only this architecture has: hints for a file that names none. */
  readonly usualMasks: readonly bigint[];
  readonly usualPaths: RegExp;
}

export function range(first: number, count: number): number[] {
  return Array.from({ length: count }, (_, i) => first + i);
}

export function numbered(prefix: string, first: number, count: number): string[] {
  return range(first, count).map((n) => `${prefix}${n}`);
}

/** Items under consecutive keys. */
export function from<T>(first: number, items: readonly T[]): Record<number, T> {
  return Object.fromEntries(items.map((item, i) => [first + i, item]));
}

/** Reads `CF:0 IOPL:13-12`. */
export function fields(text: string): BitField[] {
  return text.split(/\s+/).map((item) => {
    const [name, bits] = item.split(':');
    const [top, bottom = top] = bits.split('-').map(Number);
    return { name, shift: bottom, width: top - bottom + 1 };
  });
}
