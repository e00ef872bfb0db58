export const SAVED = {
  undefined: 0,
  atOffset: 1,
  isOffset: 2,
  inRegister: 3,
  atExpression: 4,
  isExpression: 5,
} as const;

/** How to recover one register of the caller. Register numbers are DWARF's. */
export interface SavedRegister {
  readonly register: number;
  readonly how: (typeof SAVED)[keyof typeof SAVED];
  /** An offset from the canonical frame address, or a register. */
  readonly value: number;
  readonly expression?: readonly number[];
}

/** One row of a call-frame table. It is plain data, because packed folders store it. */
export interface FrameRule {
  readonly cfaRegister: number;
  readonly cfaOffset: number;
  readonly cfaExpression?: readonly number[];
  readonly returnRegister: number;
  readonly isSignalFrame: boolean;
  readonly saved: readonly SavedRegister[];
}

/** Higher DWARF numbers are of no register that a sample holds. */
export const MAX_REGISTER = 255;
