import { type Attr, BRANCH_FORMAT, READ_FORMAT, type SampleField } from './attr';
import { countAt, DumpCursor } from './dumpCursor';

/** The 8-byte fields in file order, in the three runs that fields of varying length separate. */
const HEAD: readonly SampleField[] = ['IDENTIFIER', 'IP', 'TID', 'TIME', 'ADDR', 'ID', 'STREAM_ID', 'CPU', 'PERIOD'];
const MIDDLE: readonly SampleField[] = ['WEIGHT', 'DATA_SRC', 'TRANSACTION'];
const TAIL: readonly SampleField[] = ['PHYS_ADDR', 'CGROUP', 'DATA_PAGE_SIZE', 'CODE_PAGE_SIZE'];

const BRANCH_WORDS = ['from', 'to', 'flags'] as const;

/** The fields of varying length, as bits. */
const PART = {
  read: 1,
  chain: 2,
  raw: 4,
  branches: 8,
  branchIndex: 16,
  branchCounters: 32,
  user: 64,
  stack: 128,
  intr: 256,
  aux: 512,
} as const;

/**
 * The layout of one attr's samples. `locate` points it at a sample; the index pass, the column scan and the full
 * decode all read through it. A position is -1 where the attr has no such field.
 */
export class SampleCursor {
  view: DataView = new DataView(new ArrayBuffer(0));
  start = 0;
  readAt = -1;
  readCount = 0;
  chainAt = -1;
  chainLength = 0;
  rawAt = -1;
  rawLength = 0;
  branchCount = 0;
  stackAt = -1;
  /** The valid bytes of the stack copy. */
  stackLength = 0;
  auxLength = 0;
  /** hiperf ends a sample with the id of its call chain in a table. */
  stackIdAt = -1;
  readonly intr: DumpCursor;
  readonly user: DumpCursor;
  /** Offsets from the start of the record, or 0. */
  readonly ipOffset: number;
  readonly tidOffset: number;
  readonly timeOffset: number;
  readonly cpuOffset: number;
  readonly periodOffset: number;
  readonly idOffset: number;
  readonly defersChain: boolean;
  /** Where the low and the high half of a u64 lie. */
  readonly lowHalf: number;
  readonly highHalf: number;
  /** Bytes from one counter's value to the next counter's. */
  private readonly readStride: number;
  private readonly readTimes: number;
  private branchCountAt = 0;
  private branchesAt = 0;
  private middleAt = 0;
  private tailAt = 0;
  private readonly runs: readonly (readonly SampleField[])[];
  /** Of the fixed fields at the start, with the record's header. */
  readonly headBytes: number;
  private readonly middleBytes: number;
  private readonly tailBytes: number;
  /** The `PART`s that the samples have. */
  private readonly parts: number;

  constructor(
    readonly attr: Attr,
    little: boolean,
    private readonly writer: { readonly isSimpleperf: boolean; readonly isHiperf: boolean },
  ) {
    const { fields, readFormat } = attr;
    const present = (field: SampleField): boolean =>
      fields.has(field) || (field === 'WEIGHT' && fields.has('WEIGHT_STRUCT'));
    this.runs = [HEAD, MIDDLE, TAIL].map((run) => run.filter(present));
    const offset = (field: SampleField): number => 8 * (this.runs[0].indexOf(field) + 1);
    this.ipOffset = offset('IP');
    this.tidOffset = offset('TID');
    this.timeOffset = offset('TIME');
    this.cpuOffset = offset('CPU');
    this.periodOffset = offset('PERIOD');
    this.idOffset = offset('IDENTIFIER') || offset('ID');
    this.defersChain = attr.flags.has('defer_callchain');
    this.headBytes = 8 + 8 * this.runs[0].length;
    this.middleBytes = 8 * this.runs[1].length;
    this.tailBytes = 8 * this.runs[2].length;
    this.lowHalf = little ? 0 : 4;
    this.highHalf = little ? 4 : 0;
    const bytesFor = (...bits: number[]): number => 8 * bits.filter((bit) => readFormat & bit).length;
    this.readTimes = bytesFor(READ_FORMAT.enabled, READ_FORMAT.running);
    this.readStride = 8 + bytesFor(READ_FORMAT.id, READ_FORMAT.lost);
    this.intr = new DumpCursor(attr, 'intr', this.lowHalf);
    this.user = new DumpCursor(attr, 'user', this.lowHalf);
    const has: Record<keyof typeof PART, unknown> = {
      read: fields.has('READ'),
      chain: fields.has('CALLCHAIN'),
      raw: fields.has('RAW'),
      branches: fields.has('BRANCH_STACK'),
      branchIndex: attr.branchFormat & BRANCH_FORMAT.hardwareIndex,
      branchCounters: attr.branchFormat & BRANCH_FORMAT.counters,
      user: fields.has('REGS_USER'),
      stack: fields.has('STACK_USER'),
      intr: fields.has('REGS_INTR'),
      aux: fields.has('AUX'),
    };
    this.parts = Object.entries(PART).reduce(
      (all, [name, bit]) => (has[name as keyof typeof PART] ? all | bit : all),
      0,
    );
  }

  /** Worked out each time, since V8 compares a number faster than it tests a stored boolean. */
  get little(): boolean {
    return this.lowHalf === 0;
  }

  /** False if the fields do not end where the record does; nothing may be read then. */
  locate(view: DataView, start: number, size: number): boolean {
    // Storing an object costs the collector more than comparing it.
    if (this.view !== view) this.view = view;
    this.start = start;
    const end = start + size;
    const { parts } = this;
    if (this.walk(end, parts) === end) return true;
    // Another event of the group can add counters, and an empty branch stack can lack its index.
    return (
      (parts & PART.branches) !== 0 &&
      (this.walk(end, parts ^ PART.branchCounters) === end ||
        (this.walk(end, parts & ~(PART.branchIndex | PART.branchCounters)) === end && this.branchCount === 0))
    );
  }

  /** Where the 32-bit words lie that `locate` took counts from. With the size, they settle every position. */
  countWords(): number[] {
    const { parts, lowHalf, highHalf } = this;
    const words: number[] = [];
    const add = (at: number): number => words.push(at + lowHalf, at + highHalf);
    if (parts & PART.read && this.attr.readFormat & READ_FORMAT.group) add(this.readAt);
    if (parts & PART.chain) add(this.chainAt - 8);
    if (parts & PART.raw) words.push(this.rawAt - 4);
    if (parts & PART.branches) add(this.branchCountAt);
    if (parts & PART.user) this.user.countPlaces().forEach(add);
    if (parts & PART.stack) add(this.stackAt - 8);
    if (parts & PART.intr) this.intr.countPlaces().forEach(add);
    if (parts & PART.aux) add(this.tailAt + this.tailBytes);
    return words;
  }

  /** Of the stack copy. Unless it is 0, the count of its valid bytes follows the copy, and may not be larger. */
  get stackSize(): number {
    return this.parts & PART.stack ? Math.max(0, this.middleAt - 8 - this.stackAt) : 0;
  }

  /** A function that gives the position of an 8-byte field in the located sample; undefined if the attr lacks it. */
  finderOf(field: SampleField): (() => number) | undefined {
    const [head, middle, tail] = this.runs.map((run) => 8 * run.indexOf(field));
    if (head >= 0) return () => this.start + 8 + head;
    if (middle >= 0) return () => this.middleAt + middle;
    return tail >= 0 ? () => this.tailAt + tail : undefined;
  }

  low(at: number): number {
    return this.view.getUint32(at + this.lowHalf, this.little);
  }

  high(at: number): number {
    return this.view.getUint32(at + this.highHalf, this.little);
  }

  u64(at: number): bigint {
    return this.view.getBigUint64(at, this.little);
  }

  bytes(at: number, length: number): Uint8Array {
    return new Uint8Array(this.view.buffer, this.view.byteOffset + at, length);
  }

  branch(index: number, word: (typeof BRANCH_WORDS)[number]): bigint {
    return this.u64(this.branchesAt + 8 * (BRANCH_WORDS.length * index + BRANCH_WORDS.indexOf(word)));
  }

  counterValueAt(index: number): number {
    return this.attr.readFormat & READ_FORMAT.group
      ? this.readAt + 8 + this.readTimes + index * this.readStride
      : this.readAt;
  }

  /** Holds only with `READ_FORMAT.id`. */
  counterIdAt(index: number): number {
    return this.counterValueAt(index) + 8 + (this.attr.readFormat & READ_FORMAT.group ? 0 : this.readTimes);
  }

  /** Returns where the fields end, or a place past `end` if they do not fit. It is kept small enough to be inlined. */
  private walk(end: number, parts: number): number {
    const { view } = this;
    let at = this.start + this.headBytes;
    if (parts & PART.read) at = this.locateCounters(at, end);
    if (parts & PART.chain) {
      this.chainLength = this.countAt(at, end);
      this.chainAt = at + 8;
      at += 8 + 8 * this.chainLength;
    }
    if (parts & PART.raw) at = this.locateRaw(at, end);
    if (parts & PART.branches) at = this.locateBranches(at, end, parts);
    if (parts & PART.user) at = this.user.locate(view, at, end);
    if (parts & PART.stack) at = this.locateStack(at, end);
    this.middleAt = at;
    at += this.middleBytes;
    if (parts & PART.intr) at = this.intr.locate(view, at, end);
    this.tailAt = at;
    at += this.tailBytes;
    return parts & PART.aux || at !== end || this.stackIdAt >= 0 ? this.locateLast(at, end, parts) : at;
  }

  /** Where the count lies past the record, it is 0, and stepping over it then passes the end. */
  private countAt(at: number, end: number): number {
    return at + 8 > end ? 0 : countAt(this.view, at, this.lowHalf);
  }

  private locateCounters(at: number, end: number): number {
    const isGroup = (this.attr.readFormat & READ_FORMAT.group) !== 0;
    this.readAt = at;
    this.readCount = isGroup ? this.countAt(at, end) : 1;
    return at + (isGroup ? 8 : 0) + this.readTimes + this.readCount * this.readStride;
  }

  private locateRaw(at: number, end: number): number {
    this.rawLength = at + 4 > end ? 0 : Math.min(end, this.view.getUint32(at, this.little));
    this.rawAt = at + 4;
    return this.rawAt + this.rawLength;
  }

  private locateBranches(at: number, end: number, parts: number): number {
    this.branchCountAt = at;
    this.branchCount = this.countAt(at, end);
    this.branchesAt = at + (parts & PART.branchIndex ? 16 : 8);
    return this.branchesAt + this.branchCount * (parts & PART.branchCounters ? 32 : 24);
  }

  private locateLast(from: number, end: number, parts: number): number {
    if (parts & PART.aux) this.auxLength = this.countAt(from, end);
    const at = parts & PART.aux ? from + 8 + this.auxLength : from;
    this.stackIdAt = this.writer.isHiperf && at + 8 === end ? at : -1;
    return this.stackIdAt < 0 ? at : end;
  }

  private locateStack(at: number, end: number): number {
    const size = this.countAt(at, end);
    this.stackAt = at + 8;
    this.stackLength = 0;
    if (size === 0) return at + 8;
    if (at + size + 16 > end) return end + 1;
    const valid = this.countAt(at + 8 + size, end);
    this.stackLength = valid === 0 && this.writer.isSimpleperf ? size : valid;
    return valid > size ? end + 1 : at + size + 16;
  }
}
