import { sequence } from '../../columns/arrays';
import { BATCH_ROWS } from '../../columns/scratch';
import { Cancelled, type Task } from '../../io/task';
import type { Recording } from '../../recording/recording';
import type { FieldColumn } from './fieldColumns';
import { columnFor, FieldCopier, type RecordField } from './fieldCopier';

const IDENTITY = sequence(BATCH_ROWS);

export interface Batch {
  readonly rows: Uint32Array;
  /** How many of the scan's rows came before. */
  readonly start: number;
  /** The slot of each row in the columns. */
  readonly slots: Uint32Array;
  /** Set where the slots are known to follow one another. */
  readonly firstSlot: number | undefined;
  readonly columns: ReadonlyMap<string, FieldColumn>;
}

interface Kept {
  readonly column: FieldColumn;
  readonly bytes: number;
}

const GATHER_MS = 8;
const bytesOf = (count: number, qwords: number): number => count * (8 * qwords + 1);

/** Reads record fields for a set of rows, and keeps whole columns between questions, within a budget. */
export class Scanner {
  /** The least recently used comes first. */
  private readonly kept = new Map<string, Kept>();
  private readonly waiting = new Set<readonly RecordField[]>();
  /** The extraction under way. */
  private busy?: Promise<void>;

  constructor(
    private readonly recording: Recording,
    private readonly budget: number,
  ) {}

  async scan(
    rows: Uint32Array,
    fields: readonly RecordField[],
    task: Task,
    visit: (batch: Batch) => Promise<void> | void,
  ): Promise<void> {
    const { count } = this.recording;
    const isMissing = ({ key }: RecordField): boolean => !this.kept.has(key);
    const isWorthKeeping =
      rows.length * 16 > count && fields.reduce((sum, { qwords }) => sum + bytesOf(count, qwords), 0) <= this.budget;
    if (isWorthKeeping && fields.some(isMissing)) await this.keep(fields, task);
    if (fields.some(isMissing)) return this.stream(rows, fields, task, visit);
    const columns = new Map(fields.map(({ key }) => [key, this.touch(key)]));
    const isAll = rows.length === count && rows === this.recording.allRows;
    for (let start = 0; start < rows.length; start += BATCH_ROWS) {
      const part = rows.subarray(start, start + BATCH_ROWS);
      const visited = visit({ rows: part, start, slots: part, firstSlot: isAll ? start : undefined, columns });
      if (visited) await visited;
      if (start % (8 * BATCH_ROWS) === 0) await task.step('Computing', start, rows.length);
    }
  }

  /** A view asks for several registers at once. Waiting a moment lets them share one read of the file. */
  private async keep(fields: readonly RecordField[], task: Task): Promise<void> {
    this.waiting.add(fields);
    try {
      await new Promise((resolve) => setTimeout(resolve, GATHER_MS));
      while (this.busy) await this.busy.catch(() => {});
      if (task.cancelled) throw new Cancelled('Cancelled.');
      if (fields.every(({ key }) => this.kept.has(key))) return;
      const wanted = new Map<string, RecordField>();
      let bytes = 0;
      for (const field of [fields, ...this.waiting].flat()) {
        const size = bytesOf(this.recording.count, field.qwords);
        if (wanted.has(field.key) || bytes + size > this.budget) continue;
        wanted.set(field.key, field);
        bytes += size;
      }
      await this.extract([...wanted.values()], task);
    } finally {
      this.waiting.delete(fields);
    }
  }

  private touch(key: string): FieldColumn {
    const kept = this.kept.get(key) as Kept;
    this.kept.delete(key);
    this.kept.set(key, kept);
    return kept.column;
  }

  private async extract(wanted: readonly RecordField[], task: Task): Promise<void> {
    const { count } = this.recording;
    const fields = wanted.filter(({ key }) => !this.kept.has(key));
    let bytes = fields.reduce((sum, { qwords }) => sum + bytesOf(count, qwords), 0);
    for (const kept of this.kept.values()) bytes += kept.bytes;
    for (const [key, kept] of this.kept) {
      if (bytes > this.budget && !wanted.some((field) => field.key === key) && this.kept.delete(key))
        bytes -= kept.bytes;
    }
    const columns = fields.map((field) => columnFor(field, count));
    const copier = new FieldCopier(this.recording, fields, columns);
    const work = async (): Promise<void> => {
      let done = 0;
      for await (const group of this.recording.parts.store.groupsInAnyOrder(this.recording.allRows)) {
        copier.copy(group, 0, group.rows.length, group.rows[0]);
        done += group.rows.length;
        await task.step('Reading registers', done, count);
      }
      for (const [i, { key, qwords }] of fields.entries())
        this.kept.set(key, { column: columns[i], bytes: bytesOf(count, qwords) });
    };
    this.busy = work().finally(() => {
      this.busy = undefined;
    });
    await this.busy;
  }

  private async stream(
    rows: Uint32Array,
    fields: readonly RecordField[],
    task: Task,
    visit: (batch: Batch) => Promise<void> | void,
  ): Promise<void> {
    const list = fields.map((field) => columnFor(field, Math.min(rows.length, BATCH_ROWS)));
    const columns = new Map(fields.map(({ key }, i) => [key, list[i]]));
    const copier = new FieldCopier(this.recording, fields, list);
    let start = 0;
    for await (const group of this.recording.parts.store.groups(rows)) {
      for (let from = 0; from < group.rows.length; from += BATCH_ROWS) {
        const part = group.rows.subarray(from, from + BATCH_ROWS);
        copier.copy(group, from, from + part.length, 0);
        await visit({ rows: part, start, slots: IDENTITY, firstSlot: 0, columns });
        start += part.length;
        await task.step('Reading registers', start, rows.length);
      }
    }
  }
}
