import type { UnwindTable } from '../../arch/types';
import type { SampleCursor } from '../../format/sampleCursor';

/** Why unwinding stopped. Only the first is a whole stack. */
export const STACK_ENDS = [
  'complete',
  'binary missing',
  'stack copy too short',
  'no unwinding rule',
  'architecture not supported',
] as const;
export const END = { complete: 0, binaryMissing: 1, copyTooShort: 2, noRule: 3, unsupported: 4 } as const;
export const STEPPED = -1;
/** The stack needs a stepper that knows every register. */
export const GAVE_UP = -2;

/** Goes from a sample's innermost frame to each caller in turn. A step returns `STEPPED`, `GAVE_UP` or an `END`. */
export interface Stepper {
  /** Signed words of an address within the frame's current instruction. A return address can lie past its function. */
  readonly codeLow: number;
  readonly codeHigh: number;
  /** Starts at a located sample's user registers. False if they lack the pc or the stack pointer. */
  start(cursor: SampleCursor): boolean;
  step(plan: number): number;
  /** Steps without a rule. */
  guess(isInVdso: boolean): number;
}

/** The bits of a return address's high word that are not its signature. */
export function codeMaskOf({ addressBits = 63 }: UnwindTable): number {
  return (2 ** (addressBits - 32) - 1) | 0;
}
