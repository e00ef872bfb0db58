import { BATCH_ROWS } from '../../columns/scratch';
import { hybridName, type Measure, measureOf } from '../../format/eventNames';
import { Memo } from '../../io/memo';
import type { Task } from '../../io/task';
import type { PerfEvent } from '../../recording/events';
import type { TimeSpan } from '../../recording/timeIndex';
import type { Analysis } from '../analysis';
import { evaluateColumn, prepare } from '../expression/evaluate';
import { firstSorted } from './firstSorted';
import { sortRows } from './ordering';
import { RowSet } from './rowSet';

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

/** The selected rows of one event. */
export class Profile {
  constructor(
    readonly set: RowSet,
    readonly choice: EventChoice | undefined,
    /** Selected rows of other events, which were left out. */
    readonly leftOut: number,
  ) {}

  /** Ascending. */
  get rows(): Uint32Array {
    return this.set.rows;
  }
}

function eventChoices(events: readonly PerfEvent[]): EventChoice[] {
  const sampled = events.filter(({ sampleCount }) => sampleCount > 0);
  const families = Map.groupBy(sampled, ({ name }) => hybridName(name) ?? name);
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

/** The top of the table is looked for among this many of the earliest rows, before all are put in order. */
const NEAR_THE_START = 2 ** 17;
const MOST_EARLY_ROWS = 1024;

/** Turns selections into rows, and remembers the last few. */
export class Selector {
  readonly choices: EventChoice[];
  /** The choices that share no event. */
  private readonly whole: EventChoice[];
  private readonly byEvent = new Memo<RowSet>(2);
  private readonly byFilter = new Memo<RowSet>(4);
  private readonly byRange = new Memo<RowSet>(3);
  private readonly profiles = new Memo<Profile>(3);
  private readonly orders = new Memo<Uint32Array>(3);
  private readonly tops = new Memo<Uint32Array>(2);

  constructor(private readonly analysis: Analysis) {
    this.choices = eventChoices(analysis.recording.events);
    this.whole = this.choices.filter(({ isPart }) => !isPart);
  }

  set({ event, filter, range }: Selection, task: Task): Promise<RowSet> {
    if (range)
      return this.byRange.get(JSON.stringify([event, filter, range]), task, async () =>
        this.within(await this.set({ event, filter }, task), range),
      );
    if (filter.trim())
      return this.byFilter.get(JSON.stringify([event, filter]), task, async () =>
        this.filter(await this.rows({ event, filter: '' }, task), filter, task),
      );
    return this.byEvent.get(event, task, async () => this.ofChoice(this.choices.find(({ label }) => label === event)));
  }

  /** Ascending. */
  async rows(selection: Selection, task: Task): Promise<Uint32Array> {
    return (await this.set(selection, task)).rows;
  }

  /** Unlike events are never added up: with all of them selected, this is a clock, or else the one with the most samples. */
  profile(selection: Selection, task: Task): Promise<Profile> {
    return this.profiles.get(JSON.stringify(selection), task, async () => {
      const all = await this.set(selection, task);
      const { whole } = this;
      const chosen =
        this.choices.find(({ label }) => label === selection.event) ?? (whole.length === 1 ? whole[0] : undefined);
      if (chosen) return new Profile(all, chosen, 0);
      const parts = this.split(all.rows);
      const first = parts.find(({ choice }) => choice.measure === 'time') ?? parts[0];
      const set = first ? RowSet.of(this.analysis.recording, first.rows) : all;
      return new Profile(set, first?.choice, all.size - set.size);
    });
  }

  /** The rows of a selection's profile, and those that only its time range leaves out. */
  async withoutRange(selection: Selection, task: Task): Promise<RowSet> {
    const { set, choice } = await this.profile(selection, task);
    const event = this.whole.length > 1 && choice ? choice.label : selection.event;
    return selection.range ? this.set({ event, filter: selection.filter }, task) : set;
  }

  /** The rows of each event that has some, most first. */
  split(rows: Uint32Array): { choice: EventChoice; rows: Uint32Array }[] {
    const { whole } = this;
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

  /** In time order, or by an expression with ties in time order and absent values last. */
  ordered(selection: Selection, sort: Sort | undefined, task: Task): Promise<Uint32Array> {
    return this.orders.get(JSON.stringify([selection, sort]), task, async () => {
      if (!sort) return this.inTimeOrder(selection, task);
      const byTime = await this.ordered(selection, undefined, task);
      return sortRows(byTime, await evaluateColumn(this.analysis, byTime, sort.by, task), sort.descending);
    });
  }

  /** At least the first `count` of the ordered rows. The top of the table need not wait for the order of all. */
  async first(count: number, selection: Selection, sort: Sort | undefined, task: Task): Promise<Uint32Array> {
    if (count <= MOST_EARLY_ROWS) {
      const early = sort
        ? await this.sortedTop(selection, sort, task)
        : (await this.set(selection, task)).pickFrom(this.timeOrder(selection).subarray(0, NEAR_THE_START), count);
      if (early.length >= count) return early;
    }
    return this.ordered(selection, sort, task);
  }

  private sortedTop(selection: Selection, sort: Sort, task: Task): Promise<Uint32Array> {
    return this.tops.get(JSON.stringify([selection, sort]), task, async () => {
      const byTime = await this.ordered(selection, undefined, task);
      return firstSorted(byTime, await prepare(this.analysis, [sort.by], task), sort.descending, MOST_EARLY_ROWS);
    });
  }

  private async inTimeOrder(selection: Selection, task: Task): Promise<Uint32Array> {
    const [set, order] = [await this.set(selection, task), this.timeOrder(selection)];
    return set.size === order.length ? order : set.pickFrom(order, set.size);
  }

  private timeOrder({ range }: Selection): Uint32Array {
    const { times } = this.analysis.recording;
    return range ? times.orderWithin(range) : times.order;
  }

  private ofChoice(choice: EventChoice | undefined): RowSet {
    const { recording } = this.analysis;
    if (!choice || choice.sampleCount === recording.count) return RowSet.all(recording);
    const set = new RowSet(recording);
    for (let from = 0; from < recording.count; from += BATCH_ROWS) {
      const rows = recording.allRows.subarray(from, from + BATCH_ROWS);
      set.addTrue(
        rows,
        rows.map((row) => Number(choice.events.includes(recording.eventOf(row).index))),
      );
    }
    return set;
  }

  private within(whole: RowSet, span: TimeSpan): RowSet {
    const { recording } = this.analysis;
    const set = new RowSet(recording);
    recording.times.forEachStretch(undefined, span, 1, (_, from, to) => set.addBetween(whole, from, to));
    return set;
  }

  private async filter(rows: Uint32Array, source: string, task: Task): Promise<RowSet> {
    const program = await prepare(this.analysis, [source], task, { asFilter: true });
    const set = new RowSet(this.analysis.recording);
    await program.run(rows, (batch) => set.addTrue(batch.rows, program.nodes[0].evaluate(batch, 0).low));
    return set;
  }
}
