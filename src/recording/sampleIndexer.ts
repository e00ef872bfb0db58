import { BRANCH_FORMAT, READ_FORMAT } from '../format/attr';
import { ABI_SIMD, type DumpCursor } from '../format/dumpCursor';
import type { Features } from '../format/features';
import { RUN_SAMPLES, type SampleRun } from '../format/framer';
import { expandStackId } from '../format/hiperfStacks';
import { USER_MARKER } from '../format/recordTypes';
import type { SampleCursor } from '../format/sampleCursor';
import { CounterRows } from './counterRows';
import type { DumpShape, EventTable, PerfEvent } from './events';
import { ContextTable, SampleColumns } from './sampleColumns';
import { TraceTable } from './traces';

const USER_MARKER_ENTRY = BigInt.asUintN(64, BigInt(USER_MARKER));

/** The hot path: turns each SAMPLE record into rows. It makes no object, string or bigint for an ordinary sample. */
export class SampleIndexer {
  readonly samples = new SampleColumns();
  readonly contexts = new ContextTable();
  readonly traces = new TraceTable();
  recordCount = 0;
  /** Off for a question that looks at no stack, which saves nearly half of the pass. */
  keepsChains = true;
  private readonly counterRows: CounterRows;
  /** Of the records that are being added. */
  private readonly starts = new Int32Array(RUN_SAMPLES);
  private readonly ipLow = new Uint32Array(RUN_SAMPLES);
  private readonly ipHigh = new Uint32Array(RUN_SAMPLES);

  constructor(
    private readonly events: EventTable,
    private readonly features: Features,
    /** Told of a sample that is not taken. */
    private readonly onFault: (fault: string, position: number) => void,
  ) {
    this.counterRows = new CounterRows(this.samples, this.contexts, events);
  }

  add(run: SampleRun): void {
    const { count, starts } = run;
    const { all } = this.events;
    const idOffset = all.length > 1 ? all[0].cursor.idOffset : 0;
    this.recordCount += count;
    for (let from = 0, to = 0; from < count; from = to) {
      const event = idOffset ? this.eventOf(run, from) : all[0];
      to = idOffset ? from + 1 : count;
      while (to < count && this.eventOf(run, to) === event) to++;
      if (!event) {
        for (let i = from; i < to; i++)
          this.onFault(
            'A sample belongs to no event that the file describes, and is not shown.',
            run.position + starts[i],
          );
      } else if (event.attr.fields.has('READ') && event.attr.readFormat & READ_FORMAT.id) {
        for (let i = from; i < to; i++) if (this.addRows(event, run, i, i + 1) > 0) this.counterRows.split(event);
      } else {
        event.sampleCount += this.addRows(event, run, from, to);
      }
    }
  }

  private eventOf({ view, starts }: SampleRun, index: number): PerfEvent | undefined {
    const { idOffset, lowHalf, highHalf, little } = this.events.all[0].cursor;
    const at = starts[index] + idOffset;
    if (at + 8 > starts[index + 1]) return undefined;
    return this.events.withId(view.getInt32(at + lowHalf, little), view.getInt32(at + highHalf, little));
  }

  /** Adds a row for each sound record, and returns how many. Small loops, a column each, run fastest. */
  private addRows(event: PerfEvent, run: SampleRun, from: number, to: number): number {
    const { samples, starts } = this;
    const { cursor } = event;
    samples.reserve(to - from);
    const first = samples.count;
    const count = this.locateRows(event, run, from, to);
    this.fillContexts(event, run.view, first, count);
    this.fillTraces(cursor, first, count);
    const { timeLow, timeHigh, periodLow, periodHigh } = samples;
    if (cursor.timeOffset) copyField(cursor, cursor.timeOffset, starts, count, timeLow, timeHigh, first);
    // A sample without a time keeps its place after the one before it.
    else fillWords(timeLow[first - 1] ?? 0, timeHigh[first - 1] ?? 0, timeLow, timeHigh, first, count);
    const isWide = cursor.periodOffset
      ? copyField(cursor, cursor.periodOffset, starts, count, periodLow, periodHigh, first)
      : fillWords(event.periodWords[0], event.periodWords[1], periodLow, periodHigh, first, count);
    samples.hasWidePeriods ||= isWide;
    samples.count += count;
    return count;
  }

  /** Fills the columns that depend on a record's varying parts. For now, `trace` takes the chain. */
  private locateRows({ cursor, shapes }: PerfEvent, run: SampleRun, from: number, to: number): number {
    const { position, size, trace, count: first } = this.samples;
    const { view, starts, position: base } = run;
    const { intr, user } = cursor;
    const kept = this.starts;
    let count = 0;
    for (let i = from; i < to; i++) {
      const start = starts[i];
      const length = starts[i + 1] - start;
      if (!cursor.locate(view, start, length)) {
        this.onFault('A sample does not end where its record ends, and is not shown.', base + start);
        continue;
      }
      noteShape(intr, shapes.intr);
      noteShape(user, shapes.user);
      position[first + count] = base + start;
      size[first + count] = length;
      trace[first + count] = this.chainOf(cursor);
      kept[count++] = start;
    }
    return count;
  }

  private fillTraces(cursor: SampleCursor, first: number, count: number): void {
    const { ipLow, ipHigh } = this;
    ipHigh.fill(0, 0, count);
    if (cursor.ipOffset) copyField(cursor, cursor.ipOffset, this.starts, count, ipLow, ipHigh, 0);
    else ipLow.fill(0, 0, count);
    this.traces.internAll(this.samples.trace.subarray(first), ipLow, ipHigh, count);
  }

  private fillContexts({ cursor, index }: PerfEvent, view: DataView, first: number, count: number): void {
    const { starts, contexts } = this;
    const { tidOffset, cpuOffset, little } = cursor;
    const column = this.samples.context;
    // Neighbouring samples mostly share their context.
    for (let i = 0, context = -1, lastPid = 0, lastTid = 0, lastCpu = 0; i < count; i++) {
      const pid = tidOffset ? view.getInt32(starts[i] + tidOffset, little) : -1;
      const tid = tidOffset ? view.getInt32(starts[i] + tidOffset + 4, little) : -1;
      const cpu = cpuOffset ? view.getInt32(starts[i] + cpuOffset, little) : -1;
      if (context < 0 || tid !== lastTid || cpu !== lastCpu || pid !== lastPid) {
        context = contexts.intern(pid, tid, cpu, index, index);
        lastPid = pid;
        lastTid = tid;
        lastCpu = cpu;
      }
      column[first + i] = context;
    }
  }

  private chainOf(cursor: SampleCursor): number {
    const { view, start, tidOffset, little } = cursor;
    const pid = tidOffset ? view.getInt32(start + tidOffset, little) : -1;
    const isElsewhere =
      cursor.stackIdAt >= 0 || (cursor.branchCount > 0 && cursor.attr.branchFormat & BRANCH_FORMAT.callStack);
    if (isElsewhere && this.keepsChains) return this.internFromElsewhere(cursor, pid);
    const tid = !cursor.defersChain ? 0 : tidOffset ? view.getInt32(start + tidOffset + 4, little) : -1;
    return this.traces.chains.intern(cursor, pid, tid, view, cursor.chainAt, this.keepsChains ? cursor.chainLength : 0);
  }

  private internFromElsewhere(cursor: SampleCursor, pid: number): number {
    const chain = chainFromElsewhere(cursor, pid, this.features);
    const view = new DataView(new ArrayBuffer(8 * chain.length));
    for (let i = 0; i < chain.length; i++) view.setBigUint64(8 * i, chain[i], cursor.little);
    return this.traces.chains.intern(cursor, pid, 0, view, 0, chain.length);
  }
}

/** hiperf keeps chains in a table, and with `--call-graph lbr` the user part is in the branch stack. */
function chainFromElsewhere(cursor: SampleCursor, pid: number, features: Features): bigint[] {
  if (cursor.stackIdAt >= 0) return expandStackId(features.stackTables ?? new Map(), pid, cursor.u64(cursor.stackIdAt));
  const recorded = Array.from({ length: cursor.chainLength }, (_, i) => cursor.u64(cursor.chainAt + 8 * i));
  const userAt = recorded.indexOf(USER_MARKER_ENTRY);
  const calls = Array.from({ length: cursor.branchCount }, (_, i) => cursor.u64(cursor.branchesAt + 24 * i));
  return userAt < 0
    ? recorded
    : [...recorded.slice(0, userAt + 1), recorded[userAt + 1] ?? cursor.u64(cursor.branchesAt + 8), ...calls];
}

function noteShape(dump: DumpCursor, shape: DumpShape): void {
  shape.abis |= 1 << dump.abi;
  if (dump.abi & ABI_SIMD) shape.simd = dump.request;
}

/**
 * Copies a u64 at a fixed offset of some records to a pair of columns. Returns whether any has a high word;
 * if not, that column is not written, and untouched memory costs nothing.
 */
function copyField(
  { view, little, lowHalf, highHalf }: SampleCursor,
  offset: number,
  starts: Int32Array,
  count: number,
  low: Uint32Array,
  high: Uint32Array,
  first: number,
): boolean {
  let tops = 0;
  for (let i = 0; i < count; i++) {
    low[first + i] = view.getInt32(starts[i] + offset + lowHalf, little);
    const top = view.getInt32(starts[i] + offset + highHalf, little);
    if (top !== 0) high[first + i] = top;
    tops |= top;
  }
  return tops !== 0;
}

/** As `copyField`, for one value. */
function fillWords(
  lowWord: number,
  highWord: number,
  low: Uint32Array,
  high: Uint32Array,
  first: number,
  count: number,
): boolean {
  low.fill(lowWord, first, first + count);
  if (highWord !== 0) high.fill(highWord, first, first + count);
  return highWord !== 0;
}
