import type { Abi, UnwindTable } from '../../arch/types';
import type { SampleCursor } from '../../format/sampleCursor';
import { type FramePlans, PLAN, SHAPE } from './framePlans';
import { codeMaskOf, END, GAVE_UP, STEPPED, type Stepper } from './stepper';

/** An offset from which no plan reaches the stack copy. */
const NOWHERE = -(2 ** 28);

/**
 * Steps through the plain frames that nearly all code has, several times as fast as a `FrameState`. It follows only
 * the stack and frame pointers, as offsets in the stack copy, and gives up at anything else.
 */
export class QuickStepper implements Stepper {
  codeLow = 0;
  codeHigh = 0;
  private sp = 0;
  private fp = 0;
  private isInnermost = 0;
  private baseLow = 0;
  private baseHigh = 0;
  private cursor!: SampleCursor;
  /** By mask bit: where the register lies among the cursor's values, or -1. */
  private readonly offsets = new Int32Array(128);
  private readonly highMask: number;
  /** All ones where a word has a high half. */
  private readonly wideMask: number;
  private readonly cfaBias: number;

  constructor(
    private readonly abi: Abi,
    table: UnwindTable,
    private readonly plans: FramePlans,
  ) {
    this.cfaBias = table.cfaBias ?? 0;
    this.highMask = codeMaskOf(table);
    this.wideMask = abi.wordBytes === 8 ? -1 : 0;
  }

  start(cursor: SampleCursor): boolean {
    if (this.cursor !== cursor) this.adopt(cursor);
    const { pc, sp, fp } = this.abi.roles;
    const { offsets } = this;
    const { valuesAt } = cursor.user;
    if (offsets[pc] < 0 || offsets[sp] < 0) return false;
    this.codeLow = this.low(valuesAt + offsets[pc]);
    this.codeHigh = this.high(valuesAt + offsets[pc]);
    this.baseLow = this.low(valuesAt + offsets[sp]);
    this.baseHigh = this.high(valuesAt + offsets[sp]);
    this.sp = 0;
    this.fp = offsets[fp] < 0 ? NOWHERE : this.offsetStoredAt(valuesAt + offsets[fp]);
    this.isInnermost = 1;
    return true;
  }

  step(plan: number): number {
    const { words } = this.plans;
    const shape = words[plan + PLAN.shape];
    if (shape >= SHAPE.outermost) return shape === SHAPE.outermost ? END.complete : GAVE_UP;
    const { stackAt, stackLength } = this.cursor;
    const last = stackLength - this.abi.wordBytes;
    const cfa = (shape === SHAPE.fromSp ? this.sp : this.fp) + words[plan + PLAN.cfaOffset];
    const sp = cfa - this.cfaBias;
    if (sp + this.isInnermost <= this.sp) return GAVE_UP;
    const returnOffset = cfa + words[plan + PLAN.returnSlot];
    if (returnOffset > last) return END.copyTooShort;
    const returnAt = returnOffset >= 0 ? stackAt + returnOffset : this.linkAt(words[plan + PLAN.returnBit]);
    const low = returnAt < 0 ? 0 : this.low(returnAt);
    if (low === 0 || (sp === this.sp && low === this.codeLow)) return GAVE_UP;
    // A slot below the copy has been popped, and the register holds its value.
    const frameOffset = cfa + words[plan + PLAN.frameSlot];
    if (frameOffset >= 0) this.fp = frameOffset > last ? NOWHERE : this.offsetStoredAt(stackAt + frameOffset);
    this.sp = sp;
    this.isInnermost = 0;
    this.codeLow = (low - 1) | 0;
    this.codeHigh = this.high(returnAt) & this.highMask;
    return STEPPED;
  }

  guess(): number {
    return GAVE_UP;
  }

  private adopt(cursor: SampleCursor): void {
    this.cursor = cursor;
    this.offsets.fill(-1);
    const narrowing = this.abi.wordBytes === 4 ? cursor.lowHalf : 0;
    for (const [i, bit] of cursor.user.bits.entries()) this.offsets[bit] = 8 * i + narrowing;
  }

  /** Where the register lies that holds the return address, or -1. */
  private linkAt(bit: number): number {
    return this.isInnermost === 1 && this.offsets[bit] >= 0 ? this.cursor.user.valuesAt + this.offsets[bit] : -1;
  }

  private offsetStoredAt(place: number): number {
    const offset = (this.low(place) >>> 0) - (this.baseLow >>> 0);
    return this.high(place) === this.baseHigh && offset >= 0 && offset < -NOWHERE ? offset | 0 : NOWHERE;
  }

  // V8 inlines these reads only where no branch lies among their arguments.
  private low(place: number): number {
    const { view, lowHalf } = this.cursor;
    return view.getInt32(place + (lowHalf & this.wideMask), lowHalf === 0);
  }

  private high(place: number): number {
    const { view, lowHalf } = this.cursor;
    return view.getInt32(place + ((4 - lowHalf) & this.wideMask), lowHalf === 0) & this.wideMask;
  }
}
