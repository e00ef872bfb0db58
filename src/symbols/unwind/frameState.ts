import type { Abi, UnwindTable } from '../../arch/types';
import type { SampleCursor } from '../../format/sampleCursor';
import { Reader } from '../../io/reader';
import { evaluateExpression, type Machine } from './dwarfExpression';
import { type FrameRule, SAVED } from './frameRule';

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

const UNKNOWN = -1;
const COMPUTED = -2;
const OUTSIDE_COPY = -3;
const BITS = 64;

/**
 * The registers of one frame while a stack is unwound, by mask bit. A register is held as the place in the sample
 * where its value lies, which is exact on 64 bits and costs no bigint; only addresses are read as numbers.
 */
export class FrameState implements Machine {
  /** The address of the frame's code: a return address, unless the frame was interrupted. */
  pc = 0;
  isInterrupted = true;
  readonly wordBytes: number;
  private readonly places = new Int32Array(BITS);
  private readonly computed = new Float64Array(BITS);
  private readonly nextPlaces = new Int32Array(256);
  private readonly nextComputed = new Float64Array(256);
  private readonly bitOf = new Int8Array(256).fill(-1);
  private readonly highMask: number;
  private cursor!: SampleCursor;
  private stackBase = 0;

  constructor(
    readonly abi: Abi,
    private readonly table: UnwindTable,
    readonly little: boolean,
  ) {
    this.wordBytes = abi.wordBytes;
    this.highMask = 2 ** ((table.addressBits ?? 63) - 32) - 1;
    for (const [dwarfNumber, bit] of Object.entries(table.bits)) this.bitOf[Number(dwarfNumber)] = bit;
  }

  get hasSignalFrame(): boolean {
    return this.table.signalFrame !== undefined;
  }

  /** Starts at a located sample's user registers. False if they lack the pc or the stack pointer. */
  start(cursor: SampleCursor): boolean {
    const { bits, valuesAt } = cursor.user;
    const narrowing = this.wordBytes === 4 ? cursor.lowHalf : 0;
    this.cursor = cursor;
    this.places.fill(UNKNOWN);
    for (let i = 0; i < bits.length; i++) this.places[bits[i]] = valuesAt + 8 * i + narrowing;
    this.pc = this.number(this.abi.roles.pc);
    this.stackBase = this.number(this.abi.roles.sp);
    this.isInterrupted = true;
    return this.pc >= 0 && this.stackBase >= 0;
  }

  exact(bit: number): bigint | undefined {
    const place = this.places[bit];
    if (place === COMPUTED) return BigInt(this.computed[bit]);
    return place >= 0
      ? new Reader(this.cursor.bytes(place, this.wordBytes), this.little).unsigned(this.wordBytes)
      : undefined;
  }

  register(dwarfNumber: number): bigint | undefined {
    return this.exact(this.bitOf[dwarfNumber]);
  }

  memory(address: bigint, bytes: number): bigint | undefined {
    const place = this.placeOf(Number(address));
    return place >= 0 && bytes <= this.wordBytes
      ? new Reader(this.cursor.bytes(place, bytes), this.little).unsigned(bytes)
      : undefined;
  }

  /** Moves to the caller. Returns `STEPPED`, or the `END` that stops it. */
  step(rule: FrameRule): number {
    const { places, computed, nextPlaces, nextComputed, bitOf } = this;
    const { saved } = rule;
    const cfa = rule.cfaExpression
      ? this.evaluate(rule.cfaExpression, [])
      : this.number(bitOf[rule.cfaRegister]) + rule.cfaOffset;
    if (!(cfa >= 0))
      return rule.cfaExpression || places[bitOf[rule.cfaRegister]] === OUTSIDE_COPY ? END.copyTooShort : END.noRule;
    const count = Math.min(saved.length, nextPlaces.length);
    for (let i = 0; i < count; i++) {
      const { register, how, value, expression } = saved[i];
      if (how === SAVED.undefined) {
        if (register === rule.returnRegister) return END.complete;
        nextPlaces[i] = UNKNOWN;
      } else if (how === SAVED.inRegister) {
        nextPlaces[i] = places[bitOf[value]] ?? UNKNOWN;
        nextComputed[i] = computed[bitOf[value]];
      } else {
        const address = expression ? this.evaluate(expression, [BigInt(cfa)]) : cfa + value;
        nextComputed[i] = address;
        nextPlaces[i] =
          how === SAVED.atOffset || how === SAVED.atExpression
            ? this.placeOf(address)
            : address >= 0
              ? COMPUTED
              : UNKNOWN;
      }
    }
    const oldSp = this.number(this.abi.roles.sp);
    this.set(this.abi.roles.sp, cfa - (this.table.cfaBias ?? 0));
    for (let i = 0; i < count; i++) {
      const bit = bitOf[saved[i].register];
      // Past an epilogue's pop, the slot lies below the copy and the register already holds its value.
      if (!(bit >= 0) || (nextPlaces[i] === OUTSIDE_COPY && nextComputed[i] < this.stackBase)) continue;
      places[bit] = nextPlaces[i];
      computed[bit] = nextComputed[i];
    }
    return this.arrive(bitOf[rule.returnRegister], oldSp, rule.isSignalFrame);
  }

  /** Moves to the caller by the frame record, where the architecture has one. Other registers are lost. */
  stepByFramePointer(): number {
    const { frameRecord } = this.table;
    if (!frameRecord) return END.noRule;
    const { sp, pc, [frameRecord.base]: baseBit } = this.abi.roles;
    const [base, oldSp] = [this.number(baseBit), this.number(sp)];
    if (!(base >= oldSp) || base % this.wordBytes !== 0) return END.noRule;
    const nextPlace = this.placeOf(base + frameRecord.next * this.wordBytes);
    this.places.fill(UNKNOWN);
    this.set(sp, base + frameRecord.cfa * this.wordBytes);
    this.places[baseBit] = nextPlace;
    // On powerpc the stack pointer is the link, and the return address lies in the caller's frame.
    this.places[pc] = this.placeOf(
      (baseBit === sp ? this.number(sp) : base) + frameRecord.returnAddress * this.wordBytes,
    );
    return this.arrive(pc, oldSp, false);
  }

  /** Moves from the kernel's signal trampoline to the code that the signal interrupted. */
  stepOutOfSignal(): number {
    const { sp, pc } = this.abi.roles;
    const frame = this.number(sp);
    this.table.signalFrame?.forEach((offset, bit) => {
      this.places[bit] = this.placeOf(frame + offset);
    });
    return this.arrive(pc, frame, true);
  }

  private arrive(returnBit: number, oldSp: number, isInterrupted: boolean): number {
    const pc = this.number(returnBit, this.highMask);
    if (!(pc >= 0)) return this.places[returnBit] === OUTSIDE_COPY ? END.copyTooShort : END.noRule;
    if (pc === 0) return END.complete;
    const sp = this.number(this.abi.roles.sp);
    if (!isInterrupted && (sp < oldSp || (sp === oldSp && pc === this.pc))) return END.noRule;
    this.pc = pc;
    this.isInterrupted = isInterrupted;
    this.set(this.abi.roles.pc, pc);
    return STEPPED;
  }

  private set(bit: number, value: number): void {
    this.places[bit] = COMPUTED;
    this.computed[bit] = value;
  }

  /** NaN where the register is not known. */
  private number(bit: number, highMask = -1): number {
    const place = this.places[bit];
    if (!(place >= 0)) return place === COMPUTED ? this.computed[bit] : Number.NaN;
    const { cursor } = this;
    if (this.wordBytes === 4) return cursor.view.getUint32(place, this.little);
    return ((cursor.high(place) & highMask) >>> 0) * 2 ** 32 + cursor.low(place);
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
