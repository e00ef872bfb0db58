import { getOrCreate } from '../columns/arrays';
import { BATCH_ROWS, scratchWords } from '../columns/scratch';
import { hybridName, type Measure, measureOf } from '../format/eventNames';
import { Memo, type Task } from '../io/task';
import type { PerfEvent } from '../recording/events';
import type { TimeIndex, TimeSpan } from '../recording/timeIndex';
import type { Analysis } from './analysis';
import { evaluateColumn, prepare, type ValueColumn } from './evaluate';
import { firstInOrder, inOrder, sortRows } from './ordering';

/** What drives every view. */
export interface Selection {
  /** The label of an `EventChoice`; all events if empty. */
  readonly event: string;
  readonly range?: TimeSpan;
  readonly filter: string;
}

export interface Sort {
  readonly by: string;
  readonly descending: boolean;
}

/** Events whose samples may be added up. */
export interface EventChoice {
  readonly label: string;
  readonly events: readonly number[];
  readonly measure: Measure;
  readonly sampleCount: number;
  /** One half of a hybrid CPU's event, which another choice includes. */
  readonly isPart: boolean;
}

/** The selected rows of one event, ascending. */
export interface Profile {
  readonly rows: Uint32Array;
  readonly choice?: EventChoice;
  /** Selected rows of other events, which were left out. */
  readonly leftOut: number;
}

function eventChoices(events: readonly PerfEvent[]): EventChoice[] {
  const families = new Map<string, PerfEvent[]>();
  for (const event of events)
    if (event.sampleCount > 0) getOrCreate(families, hybridName(event.name) ?? event.name, () => []).push(event);
  const choice = (label: string, members: PerfEvent[], isPart: boolean): EventChoice => ({
    label,
    events: members.map(({ index }) => index),
    measure: measureOf(members[0].attr, members[0].name),
    sampleCount: members.reduce((sum, { sampleCount }) => sum + sampleCount, 0),
    isPart,
  });
  return [...families].flatMap(([label, members]) =>
    members.every(({ name }) => name === members[0].name)
      ? [choice(members[0].name, members, false)]
      : [choice(label, members, false), ...members.map((member) => choice(member.name, [member], true))],
  );
}

/** Turns selections into rows, and remembers the last few. */
export class Selector {
  readonly choices: EventChoice[];
  private readonly byEvent = new Memo<Uint32Array>(2);
  private readonly byFilter = new Memo<Uint32Array>(4);
  private readonly byRange = new Memo<Uint32Array>(3);
  private readonly profiles = new Memo<Profile>();
  private readonly orders = new Memo<Uint32Array>(2);
  private readonly columns = new Memo<ValueColumn>();

  constructor(private readonly analysis: Analysis) {
    this.choices = eventChoices(analysis.recording.events);
  }

  /** Ascending. */
  rows({ event, filter, range }: Selection, task: Task): Promise<Uint32Array> {
    const { recording } = this.analysis;
    if (range) {
      return this.byRange.get(JSON.stringify([event, filter, range]), task, async () => {
        return rowsInside(recording.times, await this.rows({ event, filter }, task), range);
      });
    }
    if (filter.trim())
      return this.byFilter.get(JSON.stringify([event, filter]), task, async () =>
        this.filter(await this.rows({ event, filter: '' }, task), filter, task),
      );
    return this.byEvent.get(event, task, async () =>
      this.ofChoice(
        recording.allRows,
        this.choices.find(({ label }) => label === event),
      ),
    );
  }

  /** Unlike events are never added up: with all of them selected, this is a clock, or else the one with the most samples. */
  profile(selection: Selection, task: Task): Promise<Profile> {
    return this.profiles.get(JSON.stringify(selection), task, async () => {
      const all = await this.rows(selection, task);
      const chosen = this.choices.find(({ label }) => label === selection.event);
      if (chosen) return { rows: all, choice: chosen, leftOut: 0 };
      const parts = this.split(all);
      const first = parts.find(({ choice }) => choice.measure === 'time') ?? parts[0];
      return { ...(first ?? { rows: all }), leftOut: all.length - (first?.rows.length ?? 0) };
    });
  }

  /** The rows of each event that has some, most first. */
  split(rows: Uint32Array): { choice: EventChoice; rows: Uint32Array }[] {
    const whole = this.choices.filter(({ isPart }) => !isPart);
    const { recording } = this.analysis;
    if (whole.length === 1) return [{ choice: whole[0], rows }];
    const choiceOf = new Map(whole.flatMap(({ events }, i) => events.map((event) => [event, i] as const)));
    const ofContext = Uint32Array.from(
      { length: recording.contexts.count },
      (_, context) => choiceOf.get(recording.contexts.event(context)) ?? 0,
    );
    const counts = new Uint32Array(whole.length);
    for (const row of rows) counts[ofContext[recording.samples.context[row]]]++;
    const parts = whole.map((choice, i) => ({ choice, rows: new Uint32Array(counts[i]) }));
    for (let i = rows.length - 1; i >= 0; i--) {
      const part = ofContext[recording.samples.context[rows[i]]];
      parts[part].rows[--counts[part]] = rows[i];
    }
    return parts.filter((part) => part.rows.length > 0).sort((a, b) => b.rows.length - a.rows.length);
  }

  /** An expression's value for each of the profile's rows. */
  column(selection: Selection, source: string, task: Task): Promise<ValueColumn> {
    return this.columns.get(JSON.stringify([selection, source]), task, async () =>
      evaluateColumn(this.analysis, (await this.profile(selection, task)).rows, source, task),
    );
  }

  /** In time order, or by an expression with ties in time order and absent values last. */
  ordered(selection: Selection, sort: Sort | undefined, task: Task): Promise<Uint32Array> {
    return this.orders.get(JSON.stringify([selection, sort]), task, async () => {
      const byTime = inOrder(
        await this.rows(selection, task),
        this.timeOrder(selection),
        this.analysis.recording.count,
      );
      return sort
        ? sortRows(byTime, await evaluateColumn(this.analysis, byTime, sort.by, task), sort.descending)
        : byTime;
    });
  }

  /** At least the first `count` of the ordered rows. The top of the table need not wait for the order of all. */
  async first(count: number, selection: Selection, sort: Sort | undefined, task: Task): Promise<Uint32Array> {
    const rows = await this.rows(selection, task);
    return (
      (sort ? undefined : firstInOrder(rows, this.timeOrder(selection), count)) ?? this.ordered(selection, sort, task)
    );
  }

  private timeOrder({ range }: Selection): Uint32Array {
    const { times } = this.analysis.recording;
    return range ? times.orderWithin(range) : times.order;
  }

  private ofChoice(rows: Uint32Array, choice: EventChoice | undefined): Uint32Array {
    const { recording } = this.analysis;
    return choice && choice.sampleCount < recording.count
      ? rows.filter((row) => choice.events.includes(recording.eventOf(row).index))
      : rows;
  }

  private async filter(rows: Uint32Array, source: string, task: Task): Promise<Uint32Array> {
    const program = await prepare(this.analysis, [source], task, { asFilter: true });
    const kept = new Uint32Array(rows.length);
    let total = 0;
    await program.run(rows, (batch) => {
      total = keepTrue(batch.rows, program.nodes[0].evaluate(batch, 0).low, kept, total);
    });
    return kept.subarray(0, total);
  }
}

const SCRATCH = {
  batchRows: scratchWords(),
  batchTruths: scratchWords(),
};

/** Returns the new count of `kept`. */
function keepTrue(rows: Uint32Array, truths: Uint32Array, kept: Uint32Array, before: number): number {
  const { batchRows, batchTruths } = SCRATCH;
  batchRows.set(rows);
  batchTruths.set(truths);
  batchTruths.fill(0, rows.length);
  let count = 0;
  // By way of a bit mask, so that the place of each store is known without waiting for a load.
  for (let from = 0; from < BATCH_ROWS; from += 32) {
    let mask = 0;
    for (let i = 0; i < 32; i += 2) mask |= (batchTruths[from + i] | (batchTruths[from + i + 1] << 1)) << i;
    for (; mask !== 0; mask &= mask - 1) batchRows[count++] = batchRows[from + 31 - Math.clz32(mask & (0 - mask))];
  }
  kept.set(batchRows.subarray(0, count), before);
  return before + count;
}

function rowsInside(times: TimeIndex, rows: Uint32Array, span: TimeSpan): Uint32Array {
  const kept = new Uint32Array(rows.length);
  let count = 0;
  times.forEachStretch(rows, span, 1, (_, from, to) => {
    kept.set(rows.subarray(from, to), count);
    count += to - from;
  });
  return kept.subarray(0, count);
}
