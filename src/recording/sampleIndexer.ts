import type { IdColumn } from '../columns/ids';
import { scratchFloats, scratchWords } from '../columns/scratch';
import { BRANCH_FORMAT } from '../format/attr';
import type { Features } from '../format/features';
import type { SampleRun } from '../format/framer';
import { expandStackId } from '../format/hiperfStacks';
import { USER_MARKER } from '../format/recordTypes';
import type { SampleCursor } from '../format/sampleCursor';
import { ChainTable } from './chains';
import { CounterRows } from './counterRows';
import type { EventTable, PerfEvent } from './events';
import { LayoutTable, UNSOUND } from './layouts';
import { ContextTable, SampleColumns } from './sampleColumns';
import { SpotTable } from './spots';
import { copyToStage, fillPair, readHeads, STAGE, stageChain } from './stage';

const USER_MARKER_ENTRY = BigInt.asUintN(64, BigInt(USER_MARKER));
const NO_EVENT = 'A sample belongs to no event that the file describes, and is not shown.';
const WRONG_END = 'A sample does not end where its record ends, and is not shown.';

const SCRATCH = {
  /** Of the records of a run; -1 for none. */
  events: scratchWords(),
  /** Of the staged samples. */
  owners: scratchWords(),
  contextIds: scratchWords(),
  positions: scratchFloats(),
};

/** The hot path: turns each SAMPLE record into rows. It makes no object, string or bigint for an ordinary sample. */
export class SampleIndexer {
  readonly samples = new SampleColumns();
  readonly contexts = new ContextTable();
  readonly layouts = new LayoutTable();
  readonly spots = new SpotTable();
  readonly chains: ChainTable;
  recordCount = 0;
  /** Off for a question that looks at no stack. */
  keepsChains = true;
  /** Off for a question that reads no record again. Positions are a third of the index's memory. */
  keepsPositions = true;
  private readonly counterRows: CounterRows;

  constructor(
    little: boolean,
    private readonly events: EventTable,
    private readonly features: Features,
    /** Told of a sample that is not taken. */
    private readonly onFault: (fault: string, position: number) => void,
  ) {
    this.chains = new ChainTable(little ? 0 : 4);
    this.counterRows = new CounterRows(this.samples, this.contexts, events);
  }

  add(run: SampleRun): void {
    const { events } = SCRATCH;
    const { all } = this.events;
    this.recordCount += run.count;
    if (all.length > 1 && all[0].cursor.idOffset) this.findEvents(run);
    else events.fill(all.length > 0 ? 0 : -1, 0, run.count);
    let waitingFrom = 0;
    for (let from = 0, to = 0; from < run.count; from = to) {
      to = sameUpTo(events, from, run.count);
      const event = all[events[from]];
      if (!event || !(event.hasCounterRows || this.hasChainElsewhere(event))) continue;
      this.addRows(run, waitingFrom, from);
      for (let i = from; i < to; i++)
        if (this.addRows(run, i, i + 1) > 0 && event.hasCounterRows) this.counterRows.split(event);
      waitingFrom = to;
    }
    this.addRows(run, waitingFrom, run.count);
  }

  private findEvents({ view, starts, count }: SampleRun): void {
    const { events } = SCRATCH;
    const { idOffset, lowHalf, highHalf, little } = this.events.all[0].cursor;
    for (let i = 0; i < count; i++) {
      const at = starts[i] + idOffset;
      const event =
        at + 8 <= starts[i + 1]
          ? this.events.withId(view.getInt32(at + lowHalf, little), view.getInt32(at + highHalf, little))
          : undefined;
      events[i] = event?.index ?? -1;
    }
  }

  private hasChainElsewhere({ attr }: PerfEvent): boolean {
    return this.features.isHiperf || (attr.branchFormat & BRANCH_FORMAT.callStack) !== 0;
  }

  /** Adds a row for each sound record, and returns how many. After a single record, its cursor points at it. */
  private addRows(run: SampleRun, from: number, to: number): number {
    const { owners, contextIds, positions } = SCRATCH;
    const { layouts, pids, tasks, ipLow, ipHigh, timeLow, timeHigh, periodLow, periodHigh } = STAGE;
    const { samples } = this;
    const count = from === to ? 0 : this.locateRecords(run, from, to);
    if (count === 0) return 0;
    samples.reserve(count);
    const first = samples.count;
    const put = (column: IdColumn, words: Int32Array): void => column.set(words.subarray(0, count), first);
    if (this.keepsPositions) samples.position.set(positions.subarray(0, count), first);
    put(samples.idColumn('layout', this.layouts.count), layouts);
    this.layouts.stageChainPlaces(count);
    copyToStage(run, count, run.starts[to]);
    this.readFields(count);
    put(samples.idColumn('context', this.contexts.count), contextIds);
    put(samples.timeLow, timeLow);
    put(samples.periodLow, periodLow);
    // Memory that is never written costs nothing.
    if (hasAny(timeHigh, count)) put(samples.timeHigh, timeHigh);
    if (hasAny(periodHigh, count)) {
      put(samples.periodHigh, periodHigh);
      samples.hasWidePeriods = true;
    }
    samples.periodsDiffer ||=
      samples.hasWidePeriods || periodLow[0] >>> 0 !== samples.periodLow[0] || sameUpTo(periodLow, 0, count) < count;
    const event = this.events.all[owners[0]];
    if (to - from === 1) event.cursor.locate(run.view, run.starts[from], run.starts[to] - run.starts[from]);
    if (this.keepsChains) {
      if (this.hasChainElsewhere(event))
        stageChain(wholeChain(event.cursor, pids[0], this.features), event.cursor.little);
      const chains = this.chains.internStaged(count);
      if (hasAny(chains, count)) put(samples.idColumn('chain', this.chains.count), chains);
    }
    const spots = this.spots.internAll(tasks, ipLow, ipHigh, count);
    put(samples.idColumn('spot', this.spots.count), spots);
    samples.count += count;
    return count;
  }

  /** Fills `starts`, `positions`, `layouts` and `owners` for the sound records, and returns how many there are. */
  private locateRecords(run: SampleRun, from: number, to: number): number {
    const { events, owners, positions } = SCRATCH;
    const { starts, layouts } = STAGE;
    const { position } = run;
    starts.set(run.starts.subarray(from, to + 1), from);
    for (let start = from, end = from; start < to; start = end) {
      end = sameUpTo(events, start, to);
      const event = this.events.all[events[start]];
      if (event) this.layouts.findAll(event, run.view, start, end);
      else layouts.fill(UNSOUND, start, end);
    }
    let count = 0;
    for (let i = from; i < to; i++) {
      if (layouts[i] === UNSOUND) {
        this.onFault(events[i] < 0 ? NO_EVENT : WRONG_END, position + starts[i]);
        continue;
      }
      positions[count] = position + starts[i];
      starts[count] = starts[i];
      layouts[count] = layouts[i];
      owners[count++] = events[i];
    }
    return count;
  }

  /** Reads the staged samples' fields, and puts their contexts in `contextIds`. */
  private readFields(count: number): void {
    const { owners } = SCRATCH;
    const { tids, timeLow, timeHigh } = STAGE;
    const { samples } = this;
    for (let from = 0, to = 0; from < count; from = to) {
      to = sameUpTo(owners, from, count);
      const event = this.events.all[owners[from]];
      const { cursor } = event;
      readHeads(cursor, event.periodWords, from, to);
      if (cursor.timeOffset === 0) {
        // A sample without a time keeps its place after the one before it.
        const [lows, highs, before] =
          from > 0 ? [timeLow, timeHigh, from - 1] : [samples.timeLow, samples.timeHigh, samples.count - 1];
        fillPair(timeLow, timeHigh, lows[before] ?? 0, highs[before] ?? 0, from, to);
      }
      this.findContexts(event.index, from, to);
      // Only a deferred chain depends on its thread.
      if (!cursor.defersChain) for (let i = from; i < to; i++) tids[i] = 0;
      if (!event.hasCounterRows) event.sampleCount += to - from;
    }
  }

  private findContexts(event: number, from: number, to: number): void {
    const { contextIds } = SCRATCH;
    const { pids, tids, cpus } = STAGE;
    for (let i = from; i < to; i++) {
      // Neighbouring samples mostly share their context.
      const isSame = i > from && ((pids[i] ^ pids[i - 1]) | (tids[i] ^ tids[i - 1]) | (cpus[i] ^ cpus[i - 1])) === 0;
      contextIds[i] = isSame ? contextIds[i - 1] : this.contexts.intern(pids[i], tids[i], cpus[i], event, event);
    }
  }
}

/** Where the run of equal words that starts at `from` ends. */
function sameUpTo(words: Int32Array, from: number, end: number): number {
  let to = from + 1;
  while (to < end && words[to] === words[from]) to++;
  return to;
}

function hasAny(words: Int32Array, count: number): boolean {
  return words[0] !== 0 || sameUpTo(words, 0, count) < count;
}

/** hiperf keeps chains in a table, and with `--call-graph lbr` the user part is in the branch stack. */
function wholeChain(cursor: SampleCursor, pid: number, features: Features): bigint[] {
  if (cursor.stackIdAt >= 0) return expandStackId(features.stackTables ?? new Map(), pid, cursor.u64(cursor.stackIdAt));
  const recorded = Array.from({ length: cursor.chainLength }, (_, i) => cursor.u64(cursor.chainAt + 8 * i));
  const userAt = recorded.indexOf(USER_MARKER_ENTRY);
  const calls = Array.from({ length: cursor.branchCount }, (_, i) => cursor.branch(i, 'from'));
  return userAt < 0 || calls.length === 0 || !(cursor.attr.branchFormat & BRANCH_FORMAT.callStack)
    ? recorded
    : [...recorded.slice(0, userAt + 1), recorded[userAt + 1] ?? cursor.branch(0, 'to'), ...calls];
}
