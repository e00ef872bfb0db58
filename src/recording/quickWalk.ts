import type { Abi, UnwindTable } from '../arch/types';
import type { SampleCursor } from '../format/sampleCursor';
import { type FramePlans, PLAN, SHAPE } from '../symbols/unwind/framePlans';
import { codeMaskOf } from '../symbols/unwind/frameState';
import { END, STEPPED } from '../symbols/unwind/stackEnds';
import { type RecentLocations, recentLocation } from './recentLocations';

/** In place of an `END`: the stack needs every register. */
export const GAVE_UP = -2;
export const MAX_FRAMES = 1024;
/** The locations of the stack that is being walked, innermost first. */
export const FRAMES = new Uint32Array(MAX_FRAMES);
/** An offset from which no plan reaches the stack copy. */
const NOWHERE = -(2 ** 28);

/**
 * Walks the plain frames that nearly all code has, several times as fast as a `FrameState`. It follows only the stack
 * and frame pointers, as offsets in the stack copy, and gives up at anything else.
 */
export class QuickWalk {
  depth = 0;
  /** As in a `FrameState`. */
  codeLow = 0;
  codeHigh = 0;
  private sp = 0;
  private fp = 0;
  private baseLow = 0;
  private baseHigh = 0;
  private cursor!: SampleCursor;
  /** By mask bit: where the register lies among the cursor's values, or -1. */
  private readonly offsets = new Int32Array(128);
  /** Where the halves of a word lie in it. */
  private lowAt = 0;
  private highAt = 0;
  /** All ones where a word has a high half. */
  private readonly wideMask: number;
  private readonly codeMask: number;
  private readonly cfaBias: number;

  constructor(
    private readonly abi: Abi,
    table: UnwindTable,
    private readonly plans: FramePlans,
  ) {
    this.cfaBias = table.cfaBias ?? 0;
    this.wideMask = abi.wordBytes === 8 ? -1 : 0;
    this.codeMask = codeMaskOf(table) & this.wideMask;
  }

  /** Starts at a located sample's user registers. False if they lack the pc or the stack pointer. */
  start(cursor: SampleCursor): boolean {
    if (this.cursor !== cursor) this.adopt(cursor);
    const { pc, sp, fp } = this.abi.roles;
    const { offsets, lowAt, highAt, wideMask } = this;
    const { view, little, user } = cursor;
    if (offsets[pc] < 0 || offsets[sp] < 0) return false;
    const pcAt = user.valuesAt + offsets[pc];
    const spAt = user.valuesAt + offsets[sp];
    const fpAt = user.valuesAt + offsets[fp];
    this.codeLow = view.getInt32(pcAt + lowAt, little);
    this.codeHigh = view.getInt32(pcAt + highAt, little) & wideMask;
    this.baseLow = view.getInt32(spAt + lowAt, little);
    this.baseHigh = view.getInt32(spAt + highAt, little) & wideMask;
    const fpHigh = view.getInt32(fpAt + highAt, little) & wideMask;
    this.fp =
      offsets[fp] >= 0 && fpHigh === this.baseHigh
        ? offsetFrom(this.baseLow, view.getInt32(fpAt + lowAt, little))
        : NOWHERE;
    this.sp = 0;
    this.depth = 0;
    return true;
  }

  /**
   * Adds frames from the present one, which is at `first` and has a plan. Returns an `END`, `GAVE_UP`, or `STEPPED` at
   * code that must be looked up. It makes no call, and so can hold on to the arrays.
   */
  run(first: number, planOf: Int32Array, recent: RecentLocations, space: number, moment: number): number {
    const { offsets, lowAt, highAt, wideMask, codeMask, cfaBias, baseLow, baseHigh } = this;
    const { view, lowHalf, stackAt, stackLength, user } = this.cursor;
    const { words } = this.plans;
    const { words: recentWords, spans } = recent;
    const little = lowHalf === 0;
    const last = stackLength - this.abi.wordBytes;
    let { depth, sp, fp, codeLow, codeHigh } = this;
    let end = STEPPED;
    for (let location = first; location >= 0 && location < planOf.length && planOf[location] !== 0;) {
      const plan = planOf[location];
      const shape = words[plan + PLAN.shape];
      const cfa = ((shape === SHAPE.fromSp ? sp : fp) + words[plan + PLAN.cfaOffset]) | 0;
      const returnOffset = (cfa + words[plan + PLAN.returnSlot]) | 0;
      const isInnermost = +(depth === 0);
      FRAMES[depth++] = location;
      if (shape === SHAPE.outermost) end = END.complete;
      else if (shape === SHAPE.other || cfa - cfaBias + isInnermost <= sp) end = GAVE_UP;
      else if (returnOffset > last || depth === MAX_FRAMES) end = END.copyTooShort;
      if (end !== STEPPED) break;
      // A slot below the copy has been popped, and the register holds its value.
      const link = returnOffset < 0 && isInnermost === 1 ? offsets[words[plan + PLAN.returnBit]] : -1;
      if (returnOffset < 0 && link < 0) return GAVE_UP;
      const returnAt = returnOffset >= 0 ? stackAt + returnOffset : user.valuesAt + link;
      const low = view.getInt32(returnAt + lowAt, little);
      if (low === 0 || (cfa - cfaBias === sp && low === codeLow)) return GAVE_UP;
      const frameOffset = (cfa + words[plan + PLAN.frameSlot]) | 0;
      if (frameOffset >= 0) {
        const isNear =
          frameOffset <= last && (view.getInt32(stackAt + frameOffset + highAt, little) & wideMask) === baseHigh;
        fp = isNear ? offsetFrom(baseLow, view.getInt32(stackAt + frameOffset + lowAt, little)) : NOWHERE;
      }
      sp = (cfa - cfaBias) | 0;
      codeLow = (low - 1) | 0;
      codeHigh = view.getInt32(returnAt + highAt, little) & codeMask;
      location = recentLocation(recentWords, spans, space, codeLow, codeHigh, moment);
    }
    this.depth = depth;
    this.sp = sp;
    this.fp = fp;
    this.codeLow = codeLow;
    this.codeHigh = codeHigh;
    return end;
  }

  private adopt(cursor: SampleCursor): void {
    const { lowHalf, highHalf, user } = cursor;
    this.cursor = cursor;
    this.lowAt = lowHalf & this.wideMask;
    this.highAt = highHalf & this.wideMask;
    this.offsets.fill(-1);
    for (const [i, bit] of user.bits.entries()) this.offsets[bit] = 8 * i + lowHalf - this.lowAt;
  }
}

/** The distance between two low words, or `NOWHERE`. */
function offsetFrom(base: number, low: number): number {
  const offset = (low - base) | 0;
  return low >>> 0 >= base >>> 0 && offset >= 0 && offset < -NOWHERE ? offset : NOWHERE;
}
