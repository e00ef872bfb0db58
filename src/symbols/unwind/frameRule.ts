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

/** A rule laid out for the unwinder's inner loop. */
export class Step {
  readonly cfaRegister: number;
  readonly returnRegister: number;
  /** Pairs of a register and its offset from the canonical frame address, which is how nearly all are saved. */
  readonly slots: Int32Array;
  readonly others: readonly SavedRegister[];

  constructor(readonly rule: FrameRule) {
    const within = (register: number): number =>
      register >= 0 && register < MAX_REGISTER ? register | 0 : MAX_REGISTER;
    const saved = rule.saved.filter(({ register }) => within(register) < MAX_REGISTER).slice(0, MAX_REGISTER);
    const isSlot = ({ how, value }: SavedRegister): boolean => how === SAVED.atOffset && Math.abs(value) < 2 ** 28;
    this.cfaRegister = within(rule.cfaRegister);
    this.returnRegister = within(rule.returnRegister);
    this.slots = Int32Array.from(saved.filter(isSlot).flatMap(({ register, value }) => [register, value]));
    this.others = saved.filter((each) => !isSlot(each));
  }
}
