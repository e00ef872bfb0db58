import { DENSE_RECORD_BYTES, prefetch } from '../columns/prefetch';
import { copyQwords } from '../format/qwordWindow';
import type { PerfEvent } from '../recording/events';
import type { Recording } from '../recording/recording';
import type { RecordGroup } from '../recording/recordStore';
import type { RegisterFinder } from '../recording/registers';
import { type FieldColumn, ScalarColumn, WideColumn } from './fieldColumns';

/** Copies a field of the located sample to `words`, low word first. Returns how many qwords the sample has of it. */
export type FieldReader = (words: Uint32Array, at: number) => number;

/** A value that stays in the file until a question needs it. */
export interface RecordField {
  readonly key: string;
  readonly qwords: number;
  readonly isVector?: boolean;
  /** Undefined if that event's samples lack the field. */
  readerFor(event: PerfEvent): RegisterFinder | FieldReader | undefined;
}

export function columnFor({ qwords, isVector }: RecordField, slots: number): FieldColumn {
  return qwords > 1 || isVector ? new WideColumn(slots, qwords) : new ScalarColumn(slots);
}

interface Plan {
  readonly scalars: { readonly finder: RegisterFinder; readonly column: ScalarColumn }[];
  readonly wide: { readonly finder: RegisterFinder; readonly column: WideColumn }[];
  readonly others: { readonly read: FieldReader | undefined; readonly column: FieldColumn }[];
}

const PREFETCHED_RECORDS = 64;

/** Copies fields of records to columns. */
export class FieldCopier {
  /** By event. */
  private readonly plans: (Plan | undefined)[];

  constructor(
    private readonly recording: Recording,
    private readonly fields: readonly RecordField[],
    private readonly columns: readonly FieldColumn[],
  ) {
    this.plans = recording.events.map(() => undefined);
  }

  /** Fills consecutive slots from some of a group's records. */
  copy(group: RecordGroup, from: number, to: number, firstSlot: number): void {
    const { view, offsets } = group;
    for (let start = from; start < to; start += PREFETCHED_RECORDS) {
      const end = Math.min(to, start + PREFETCHED_RECORDS);
      const span = offsets[end - 1] - offsets[start];
      if (span <= PREFETCHED_RECORDS * DENSE_RECORD_BYTES) prefetch(view, offsets[start], offsets[end - 1]);
      this.fillSlots(group, start, end, firstSlot + start - from);
    }
  }

  private fillSlots(group: RecordGroup, from: number, to: number, firstSlot: number): void {
    const { recording } = this;
    const { view, rows } = group;
    for (let i = from, slot = firstSlot; i < to; i++, slot++) {
      const owner = recording.ownerOf(rows[i]);
      const { scalars, wide, others } = this.plans[owner.index] ?? this.planFor(owner);
      const { lowHalf } = recording.locate(group, i);
      for (let r = 0; r < scalars.length; r++) copyScalar(view, lowHalf, scalars[r].finder, scalars[r].column, slot);
      for (let r = 0; r < wide.length; r++) copyWide(view, lowHalf, wide[r].finder, wide[r].column, slot);
      for (let f = 0; f < others.length; f++) decode(others[f].read, others[f].column, slot);
    }
  }

  private planFor(event: PerfEvent): Plan {
    const plan: Plan = { scalars: [], wide: [], others: [] };
    for (const [i, field] of this.fields.entries()) {
      const [reader, column] = [field.readerFor(event), this.columns[i]];
      if (typeof reader !== 'object') plan.others.push({ read: reader, column });
      else if (column instanceof WideColumn) plan.wide.push({ finder: reader, column });
      else plan.scalars.push({ finder: reader, column });
    }
    this.plans[event.index] = plan;
    return plan;
  }
}

function copyScalar(
  view: DataView,
  lowHalf: number,
  finder: RegisterFinder,
  { low, high, has }: ScalarColumn,
  slot: number,
): void {
  const qwords = finder.find();
  const at = qwords === 0 ? 0 : finder.at;
  const lowWord = view.getInt32(at + lowHalf, lowHalf === 0);
  const highWord = view.getInt32(at + 4 - lowHalf, lowHalf === 0);
  low[slot] = lowWord;
  high[slot] = highWord;
  has[slot] = qwords;
}

function copyWide(view: DataView, lowHalf: number, finder: RegisterFinder, column: WideColumn, slot: number): void {
  const qwords = finder.find();
  column.have[slot] = qwords;
  copyQwords(view, finder.at, qwords, lowHalf, column.words, slot * column.stride);
}

const decoded = new Uint32Array(2);

function decode(read: FieldReader | undefined, column: FieldColumn, slot: number): void {
  if (column instanceof WideColumn) {
    column.have[slot] = read?.(column.words, slot * column.stride) ?? 0;
    return;
  }
  column.has[slot] = read?.(decoded, 0) ?? 0;
  column.low[slot] = decoded[0];
  column.high[slot] = decoded[1];
}
