import { withRoom } from '../columns/arrays';
import { TripleInterner } from '../columns/interner';
import { BRANCH_FORMAT, READ_FORMAT } from '../format/attr';
import { ABI_SIMD, type DumpCursor } from '../format/dumpCursor';
import type { Features } from '../format/features';
import { expandStackId } from '../format/hiperfStacks';
import { USER_MARKER } from '../format/recordTypes';
import type { SampleCursor } from '../format/sampleCursor';
import type { DumpShape, EventTable, PerfEvent } from './events';
import { ContextTable, SampleColumns } from './sampleColumns';
import { TraceTable } from './traces';

const USER_MARKER_ENTRY = BigInt.asUintN(64, BigInt(USER_MARKER));

/** The hot path: turns each SAMPLE record into rows. It makes no object, string or bigint for an ordinary sample. */
export class SampleIndexer {
  readonly samples = new SampleColumns();
  readonly contexts = new ContextTable();
  readonly traces: TraceTable;
  recordCount = 0;
  /** Off for a question that looks at no stack, which saves a third of the pass. */
  keepsChains = true;
  private readonly counters = new TripleInterner();
  /** The last value of each counter, as low and high words. */
  private counterValues = new Uint32Array(64);
  /** Neighbouring samples mostly share their context. */
  private readonly last = { pid: 0, tid: 0, cpu: 0, event: -1, owner: 0, context: 0 };

  constructor(
    private readonly little: boolean,
    private readonly events: EventTable,
    private readonly features: Features,
  ) {
    this.traces = new TraceTable(little);
  }

  /** Returns what is wrong with a sample that is not taken. */
  add(view: DataView, at: number, size: number, base: { readonly position: number }): string | undefined {
    this.recordCount++;
    const event = this.eventOf(view, at, size);
    if (!event) return 'A sample belongs to no event that the file describes, and is not shown.';
    const { cursor } = event;
    if (!cursor.locate(view, at, size)) return 'A sample does not end where its record ends, and is not shown.';
    noteShape(cursor.intr, event.shapes.intr);
    noteShape(cursor.user, event.shapes.user);
    if (cursor.readAt >= 0 && event.attr.readFormat & READ_FORMAT.id) {
      this.addCounterRows(event, size, base);
      return undefined;
    }
    const row = this.addRow(event, event, size, base);
    const periodAt = at + cursor.periodOffset;
    const high = cursor.periodOffset ? view.getInt32(periodAt + cursor.highHalf, this.little) : event.periodWords[1];
    this.samples.periodLow[row] = cursor.periodOffset
      ? view.getInt32(periodAt + cursor.lowHalf, this.little)
      : event.periodWords[0];
    // Memory that is never written costs nothing.
    if (high !== 0) this.samples.periodHigh[row] = high;
    return undefined;
  }

  private eventOf(view: DataView, at: number, size: number): PerfEvent | undefined {
    const { all } = this.events;
    const first = all[0];
    if (all.length <= 1 || first.cursor.idOffset === 0) return first;
    const { idOffset, lowHalf, highHalf } = first.cursor;
    if (idOffset + 8 > size) return undefined;
    return this.events.withId(
      view.getInt32(at + idOffset + lowHalf, this.little),
      view.getInt32(at + idOffset + highHalf, this.little),
    );
  }

  /** As in perf: one row for each counter that rose, with the rise as its period. */
  private addCounterRows(owner: PerfEvent, size: number, base: { readonly position: number }): void {
    const { cursor } = owner;
    // Inherited counters count for each thread apart.
    const tid =
      owner.attr.flags.has('inherit') && cursor.tidOffset
        ? cursor.view.getInt32(cursor.start + cursor.tidOffset + 4, this.little)
        : 0;
    for (let i = 0; i < cursor.readCount; i++) {
      const idAt = cursor.counterIdAt(i);
      const event = this.events.withId(cursor.low(idAt), cursor.high(idAt));
      if (!event) continue;
      const slot = 2 * this.counters.intern(cursor.low(idAt), cursor.high(idAt), tid);
      this.counterValues = withRoom(this.counterValues, slot + 2);
      const low = cursor.low(cursor.counterValueAt(i));
      const high = cursor.high(cursor.counterValueAt(i));
      const riseLow = low - this.counterValues[slot];
      const riseHigh = high - this.counterValues[slot + 1] - (riseLow < 0 ? 1 : 0);
      this.counterValues[slot] = low;
      this.counterValues[slot + 1] = high;
      if (riseLow === 0 && riseHigh === 0) continue;
      const row = this.addRow(event, owner, size, base);
      this.samples.periodLow[row] = riseLow;
      this.samples.periodHigh[row] = riseHigh;
    }
  }

  private addRow(event: PerfEvent, owner: PerfEvent, size: number, base: { readonly position: number }): number {
    const { samples, little, last } = this;
    const { cursor } = owner;
    const { view, start, tidOffset, timeOffset, cpuOffset } = cursor;
    const pid = tidOffset ? view.getInt32(start + tidOffset, little) : -1;
    const tid = tidOffset ? view.getInt32(start + tidOffset + 4, little) : -1;
    const cpu = cpuOffset ? view.getInt32(start + cpuOffset, little) : -1;
    if (
      tid !== last.tid ||
      cpu !== last.cpu ||
      event.index !== last.event ||
      pid !== last.pid ||
      owner.index !== last.owner
    ) {
      last.pid = pid;
      last.tid = tid;
      last.cpu = cpu;
      last.event = event.index;
      last.owner = owner.index;
      last.context = this.contexts.intern(pid, tid, cpu, event.index, owner.index);
    }
    const row = samples.add();
    samples.position[row] = base.position + start;
    samples.size[row] = size;
    samples.context[row] = last.context;
    samples.trace[row] = this.traceOf(cursor, pid, tid);
    if (timeOffset) {
      samples.timeLow[row] = view.getInt32(start + timeOffset + cursor.lowHalf, little);
      samples.timeHigh[row] = view.getInt32(start + timeOffset + cursor.highHalf, little);
    } else if (row > 0) {
      // A sample without a time keeps its place after the one before it.
      samples.timeLow[row] = samples.timeLow[row - 1];
      samples.timeHigh[row] = samples.timeHigh[row - 1];
    }
    event.sampleCount++;
    return row;
  }

  private traceOf(cursor: SampleCursor, pid: number, tid: number): number {
    if (!this.keepsChains) return this.traces.intern(cursor, pid, 0, cursor.view, 0, 0);
    if (cursor.stackIdAt < 0 && !(cursor.branchCount > 0 && cursor.attr.branchFormat & BRANCH_FORMAT.callStack)) {
      return this.traces.intern(
        cursor,
        pid,
        cursor.defersChain ? tid : 0,
        cursor.view,
        cursor.chainAt,
        cursor.chainLength,
      );
    }
    return this.traceFromElsewhere(cursor, pid);
  }

  private traceFromElsewhere(cursor: SampleCursor, pid: number): number {
    const chain = this.chainFromElsewhere(cursor, pid);
    const view = new DataView(new ArrayBuffer(8 * chain.length));
    for (let i = 0; i < chain.length; i++) view.setBigUint64(8 * i, chain[i], this.little);
    return this.traces.intern(cursor, pid, 0, view, 0, chain.length);
  }

  /** hiperf keeps chains in a table, and with `--call-graph lbr` the user part is in the branch stack. */
  private chainFromElsewhere(cursor: SampleCursor, pid: number): bigint[] {
    if (cursor.stackIdAt >= 0)
      return expandStackId(this.features.stackTables ?? new Map(), pid, cursor.u64(cursor.stackIdAt));
    const recorded = Array.from({ length: cursor.chainLength }, (_, i) => cursor.u64(cursor.chainAt + 8 * i));
    const userAt = recorded.indexOf(USER_MARKER_ENTRY);
    const calls = Array.from({ length: cursor.branchCount }, (_, i) => cursor.u64(cursor.branchesAt + 24 * i));
    return userAt < 0
      ? recorded
      : [...recorded.slice(0, userAt + 1), recorded[userAt + 1] ?? cursor.u64(cursor.branchesAt + 8), ...calls];
  }
}

function noteShape(dump: DumpCursor, shape: DumpShape): void {
  shape.abis |= 1 << dump.abi;
  if (dump.abi & ABI_SIMD) shape.simd = dump.request;
}
