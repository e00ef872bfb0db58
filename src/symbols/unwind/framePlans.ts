import type { Roles } from '../../arch/types';
import { withRoom } from '../../columns/arrays';
import { type FrameRule, MAX_REGISTER, SAVED, type SavedRegister } from './frameRule';

/** The words of a plan. Its slots follow: each an offset from the canonical frame address, then a mask bit. */
export const PLAN = {
  shape: 0,
  cfaOffset: 1,
  returnSlot: 2,
  frameSlot: 3,
  cfaBit: 4,
  returnBit: 5,
  end: 6,
  intricate: 7,
  head: 8,
} as const;
/** The first two need no registers but the stack and frame pointers. */
export const SHAPE = { fromSp: 0, fromFp: 1, outermost: 2, other: 3 } as const;
/** Below the stack copy from every frame. */
const NO_SLOT = -(2 ** 29);
export const SLOT_BITS = 7;
/** The slot after the 64 mask bits takes the registers that a sample cannot hold. */
export const NO_BIT = 64;
const FARTHEST_SLOT = 2 ** 23;

/** The parts of a rule that few have. */
export interface Intricate {
  readonly rule: FrameRule;
  /** The saved registers that are not in a slot. */
  readonly others: readonly SavedRegister[];
}

/** Rules laid out flat for the unwinder's inner loop, in the mask bits of one ABI. A plan is where its words start. */
export class FramePlans {
  words = new Int32Array(1024);
  readonly intricate: Intricate[] = [];
  /** No plan starts at 0. */
  private used = 1;
  private readonly known = new Map<FrameRule, number>();

  constructor(
    private readonly bits: Readonly<Record<number, number>>,
    private readonly roles: Roles,
  ) {}

  bitOf(dwarfNumber: number): number {
    return this.bits[dwarfNumber] ?? NO_BIT;
  }

  of(rule: FrameRule): number {
    return this.known.getOrInsertComputed(rule, () => this.add(rule));
  }

  private add(rule: FrameRule): number {
    const saved = rule.saved.filter(({ register }) => register >= 0 && register < MAX_REGISTER).slice(0, MAX_REGISTER);
    const isSlot = ({ how, value }: SavedRegister): boolean =>
      how === SAVED.atOffset && Math.abs(value) < FARTHEST_SLOT;
    const slots = saved.filter((each) => isSlot(each) && this.bitOf(each.register) !== NO_BIT);
    const others = saved.filter((each) => !isSlot(each));
    const isPlain =
      others.length === 0 && !rule.cfaExpression && !rule.isSignalFrame && rule.cfaOffset === (rule.cfaOffset | 0);
    const plan = this.used;
    this.used += PLAN.head + slots.length;
    this.words = withRoom(this.words, this.used);
    const { sp, fp } = this.roles;
    const [cfaBit, returnBit] = [this.bitOf(rule.cfaRegister), this.bitOf(rule.returnRegister)];
    const slotOf = (bit: number): number =>
      slots.findLast(({ register }) => this.bitOf(register) === bit)?.value ?? NO_SLOT;
    const isQuick = isPlain && Math.abs(rule.cfaOffset) < FARTHEST_SLOT && slotOf(sp) === NO_SLOT && returnBit !== sp;
    const base = isQuick ? [sp, fp].indexOf(cfaBit) : -1;
    const isOutermost = others.some(({ register, how }) => register === rule.returnRegister && how === SAVED.undefined);
    this.words.set(
      [
        isOutermost ? SHAPE.outermost : base < 0 ? SHAPE.other : base,
        rule.cfaOffset,
        slotOf(returnBit),
        slotOf(fp),
        cfaBit,
        returnBit,
        this.used,
        isPlain ? -1 : this.intricate.push({ rule, others }) - 1,
        ...slots.map(({ register, value }) => (value << SLOT_BITS) | this.bitOf(register)),
      ],
      plan,
    );
    return plan;
  }
}
