import type { Abi, UnwindTable } from '../../arch/types';
import { TWO_32 } from '../../columns/arrays';
import type { SampleCursor } from '../../format/sampleCursor';
import { Reader } from '../../io/reader';
import { evaluateExpression, type Machine } from './dwarfExpression';
import { FramePlans, type Intricate, NO_BIT, PLAN, SHAPE, SLOT_BITS } from './framePlans';
import { MAX_REGISTER, SAVED } from './frameRule';
import { END, STEPPED } from './stackEnds';

const UNKNOWN = -1;
const COMPUTED = -2;
const OUTSIDE_COPY = -3;
/** Farther from the stack copy than any slot of a frame reaches. */
const FAR = 1 << 29;
const SLOT_MASK = (1 << SLOT_BITS) - 1;

/** One stack is unwound at a time, so all share these: V8 reaches a constant array fastest. */
const PLACES = new Int32Array(NO_BIT + 1);
/** Of the registers whose place is `COMPUTED`. */
const VALUES = new Float64Array(NO_BIT + 1);

/**
 * The registers of one frame while a stack is unwound, by mask bit. A register is held as the place in the sample
 * where its value lies, which is exact on 64 bits and costs no bigint; only addresses are read as numbers.
 */
export class FrameState implements Machine {
  readonly wordBytes: number;
  readonly plans: FramePlans;
  /** Signed words of an address within the frame's current instruction. A return address can lie past its function. */
  codeLow = 0;
  codeHigh = 0;
  private pc = Number.NaN;
  private sp = Number.NaN;
  private readonly nextPlaces = new Int32Array(MAX_REGISTER);
  private readonly nextComputed = new Float64Array(MAX_REGISTER);
  private readonly spBit: number;
  private readonly pcBit: number;
  private readonly cfaBias: number;
  private readonly highMask: number;
  private cursor!: SampleCursor;
  private stackBase = Number.NaN;

  constructor(
    readonly abi: Abi,
    private readonly table: UnwindTable,
    readonly little: boolean,
  ) {
    this.wordBytes = abi.wordBytes;
    ({ sp: this.spBit, pc: this.pcBit } = abi.roles);
    this.cfaBias = table.cfaBias ?? 0;
    this.highMask = codeMaskOf(table);
    this.plans = new FramePlans(table.bits, abi.roles);
  }

  /** Starts at a located sample's user registers. They must have the pc and the stack pointer. */
  start(cursor: SampleCursor): void {
    const { bits, valuesAt } = cursor.user;
    const narrowing = this.wordBytes === 4 ? cursor.lowHalf : 0;
    this.cursor = cursor;
    const places = PLACES;
    for (let bit = 0; bit <= NO_BIT; bit++) places[bit] = UNKNOWN;
    for (let i = 0; i < bits.length; i++) places[bits[i]] = valuesAt + 8 * i + narrowing;
    this.moveTo(this.number(this.pcBit, -1), 0);
    this.sp = this.number(this.spBit, -1);
    this.stackBase = this.sp;
  }

  exact(bit: number): bigint | undefined {
    const place = PLACES[bit];
    if (place === COMPUTED) return BigInt(VALUES[bit]);
    return place >= 0
      ? new Reader(this.cursor.bytes(place, this.wordBytes), this.little).unsigned(this.wordBytes)
      : undefined;
  }

  register(dwarfNumber: number): bigint | undefined {
    return this.exact(this.plans.bitOf(dwarfNumber));
  }

  memory(address: bigint, bytes: number): bigint | undefined {
    const place = this.placeOf(Number(address));
    return place >= 0 && bytes <= this.wordBytes
      ? new Reader(this.cursor.bytes(place, bytes), this.little).unsigned(bytes)
      : undefined;
  }

  /** Moves to the caller. Returns `STEPPED`, or the `END` that stops it. */
  step(plan: number): number {
    const { words } = this.plans;
    if (words[plan + PLAN.shape] === SHAPE.outermost) return END.complete;
    if (words[plan + PLAN.intricate] >= 0) return this.stepIntricately(plan);
    const cfaBit = words[plan + PLAN.cfaBit];
    const cfa = (cfaBit === this.spBit ? this.sp : this.number(cfaBit, -1)) + words[plan + PLAN.cfaOffset];
    if (!(cfa >= 0)) return this.endFor(cfaBit);
    this.set(this.spBit, cfa - this.cfaBias);
    this.restoreSlots(words, plan, this.offsetInCopy(cfa));
    return this.arrive(words[plan + PLAN.returnBit], 1);
  }

  private stepIntricately(plan: number): number {
    const { words, intricate } = this.plans;
    const parts = intricate[words[plan + PLAN.intricate]];
    const { rule, others } = parts;
    const cfaBit = words[plan + PLAN.cfaBit];
    const cfa = rule.cfaExpression ? this.evaluate(rule.cfaExpression, []) : this.number(cfaBit, -1) + rule.cfaOffset;
    if (!(cfa >= 0)) return rule.cfaExpression ? END.copyTooShort : this.endFor(cfaBit);
    this.recover(parts, cfa);
    this.set(this.spBit, cfa - this.cfaBias);
    this.restoreSlots(words, plan, this.offsetInCopy(cfa));
    for (let i = 0; i < others.length; i++) {
      if (this.nextPlaces[i] === OUTSIDE_COPY && this.nextComputed[i] < this.stackBase && this.isInCopy) continue;
      const bit = this.plans.bitOf(others[i].register);
      PLACES[bit] = this.nextPlaces[i];
      VALUES[bit] = this.nextComputed[i];
    }
    PLACES[NO_BIT] = UNKNOWN;
    return this.arrive(words[plan + PLAN.returnBit], rule.isSignalFrame ? 0 : 1);
  }

  private offsetInCopy(address: number): number {
    const offset = address - this.stackBase;
    return offset > FAR ? FAR : offset < -FAR ? -FAR : offset | 0;
  }

  private restoreSlots(words: Int32Array, plan: number, cfaOffset: number): void {
    const places = PLACES;
    const { stackAt, stackLength } = this.cursor;
    const last = stackLength - this.wordBytes;
    for (let at = plan + PLAN.head, end = words[plan + PLAN.end]; at < end; at++) {
      const slot = words[at];
      const offset = cfaOffset + (slot >> SLOT_BITS);
      if (offset >= 0 && offset <= last) places[slot & SLOT_MASK] = stackAt + offset;
      else if (offset >= 0 || !this.isInCopy) places[slot & SLOT_MASK] = OUTSIDE_COPY;
    }
  }

  /** Why unwinding ends where a register that it needs is not known. */
  private endFor(bit: number): number {
    return PLACES[bit] === OUTSIDE_COPY ? END.copyTooShort : END.noRule;
  }

  /**
   * If so, a slot below the copy is one that an epilogue has popped, and its register already holds the value.
   * A signal handler with a stack of its own leads to frames that lie below the copy altogether.
   */
  private get isInCopy(): boolean {
    return this.sp >= this.stackBase;
  }

  /** Works out the registers that depend on others, before any changes. */
  private recover({ others }: Intricate, cfa: number): void {
    const { nextPlaces, nextComputed } = this;
    for (let i = 0; i < others.length; i++) {
      const { how, value, expression } = others[i];
      if (how === SAVED.undefined) {
        nextPlaces[i] = UNKNOWN;
      } else if (how === SAVED.inRegister) {
        const bit = this.plans.bitOf(value);
        nextPlaces[i] = PLACES[bit];
        nextComputed[i] = VALUES[bit];
      } else {
        const address = expression ? this.evaluate(expression, [BigInt(cfa)]) : cfa + value;
        const isPlace = how === SAVED.atOffset || how === SAVED.atExpression;
        nextComputed[i] = address;
        nextPlaces[i] = isPlace ? this.placeOf(address) : address >= 0 ? COMPUTED : UNKNOWN;
      }
    }
  }

  /** As `step`, where there is no rule. */
  guess(isInVdso: boolean): number {
    return isInVdso && this.table.signalFrame ? this.stepOutOfSignal() : this.stepByFramePointer();
  }

  /** Moves to the caller by the frame record, where the architecture has one. Other registers are lost. */
  private stepByFramePointer(): number {
    const { frameRecord } = this.table;
    if (!frameRecord) return END.noRule;
    const { sp, pc, [frameRecord.base]: baseBit } = this.abi.roles;
    const base = this.number(baseBit, -1);
    if (!(base >= this.sp) || base % this.wordBytes !== 0) return END.noRule;
    const nextPlace = this.placeOf(base + frameRecord.next * this.wordBytes);
    PLACES.fill(UNKNOWN);
    this.set(sp, base + frameRecord.cfa * this.wordBytes);
    PLACES[baseBit] = nextPlace;
    // On powerpc the stack pointer is the link, and the return address lies in the caller's frame.
    PLACES[pc] = this.placeOf(
      (baseBit === sp ? this.number(sp, -1) : base) + frameRecord.returnAddress * this.wordBytes,
    );
    return this.arrive(pc, 1);
  }

  /** Moves from the kernel's signal trampoline to the code that the signal interrupted. */
  private stepOutOfSignal(): number {
    this.table.signalFrame?.forEach((offset, bit) => {
      PLACES[bit] = this.placeOf(this.sp + offset);
    });
    return this.arrive(this.pcBit, 0);
  }

  private arrive(returnBit: number, pastCall: number): number {
    const pc = this.number(returnBit, this.highMask);
    if (!(pc >= 0)) return this.endFor(returnBit);
    if (pc === 0) return END.complete;
    const sp = this.number(this.spBit, -1);
    if (pastCall === 1 && (sp < this.sp || (sp === this.sp && pc === this.pc))) return END.noRule;
    this.moveTo(pc, pastCall);
    this.sp = sp;
    this.set(this.pcBit, pc);
    return STEPPED;
  }

  /** `pastCall` is 1 where `pc` is a return address, and 0 where the frame was interrupted. */
  private moveTo(pc: number, pastCall: number): void {
    this.pc = pc;
    this.codeLow = (pc - pastCall) | 0;
    this.codeHigh = ((pc - pastCall) / TWO_32) | 0;
  }

  private set(bit: number, value: number): void {
    PLACES[bit] = COMPUTED;
    VALUES[bit] = value;
  }

  /** NaN where the register is not known. */
  private number(bit: number, highMask: number): number {
    const place = PLACES[bit];
    if (place < 0) return place === COMPUTED ? VALUES[bit] : Number.NaN;
    const { view, lowHalf } = this.cursor;
    const little = lowHalf === 0;
    if (this.wordBytes === 4) return view.getUint32(place, little);
    return (
      ((view.getInt32(place + 4 - lowHalf, little) & highMask) >>> 0) * TWO_32 + view.getUint32(place + lowHalf, little)
    );
  }

  private placeOf(address: number): number {
    const offset = address - this.stackBase;
    return offset >= 0 && offset + this.wordBytes <= this.cursor.stackLength
      ? this.cursor.stackAt + offset
      : OUTSIDE_COPY;
  }

  private evaluate(expression: readonly number[], initial: bigint[]): number {
    return Number(evaluateExpression(expression, this, initial));
  }
}

/** The bits of a return address's high word that are not its signature. */
export function codeMaskOf({ addressBits = 63 }: UnwindTable): number {
  return (2 ** (addressBits - 32) - 1) | 0;
}
