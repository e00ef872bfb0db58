import { DENSE_RECORD_BYTES, prefetch } from '../columns/prefetch';
import type { PerfEvent } from '../recording/events';
import type { Recording } from '../recording/recording';
import type { RecordGroup } from '../recording/recordStore';
import type { RegisterFinder } from '../recording/registers';
import { type FieldColumn, ScalarColumn, WideColumn, Words } from './fieldColumns';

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
  private readonly bytesWanted: number;
  private readonly vectors: WideColumn[];

  constructor(
    private readonly recording: Recording,
    private readonly fields: readonly RecordField[],
    private readonly columns: readonly FieldColumn[],
  ) {
    this.plans = recording.events.map(() => undefined);
    this.bytesWanted = fields.reduce((sum, { qwords }) => sum + 8 * qwords, 0);
    this.vectors = columns.filter((_column, i): _column is WideColumn => fields[i].isVector === true);
  }

  /** Fills consecutive slots from some of a group's records. */
  copy(group: RecordGroup, from: number, to: number, firstSlot: number): void {
    for (const column of this.vectors) column.memory = column.own;
    this.fill(group, from, to, firstSlot);
  }

  /** As `copy` to the first slots, but vectors stay in the group's records where they can be read as words. */
  lend(group: RecordGroup, from: number, to: number): void {
    const { buffer, byteOffset, byteLength } = group.view;
    const { vectors } = this;
    if (vectors.length > 0 && this.recording.parts.header.little && byteOffset % 8 === 0) {
      const records = new Words(buffer, byteOffset, byteLength);
      for (const column of vectors) column.memory = records;
      if (this.fill(group, from, to, 0)) return;
    }
    this.copy(group, from, to, 0);
  }

  /** False if a value that was to stay in its record is not aligned. */
  private fill(group: RecordGroup, from: number, to: number, firstSlot: number): boolean {
    const { view, offsets } = group;
    let allPlaces = 0;
    for (let start = from; start < to; start += PREFETCHED_RECORDS) {
      const end = Math.min(to, start + PREFETCHED_RECORDS);
      const span = offsets[end - 1] - offsets[start];
      if (span <= PREFETCHED_RECORDS * (DENSE_RECORD_BYTES + this.bytesWanted))
        prefetch(view, offsets[start], offsets[end - 1]);
      allPlaces |= this.fillSlots(group, start, end, firstSlot + start - from);
    }
    return allPlaces % 8 === 0;
  }

  /** Returns the bits that are set in any place of a value that stays in its record. */
  private fillSlots(group: RecordGroup, from: number, to: number, firstSlot: number): number {
    const { recording } = this;
    const { view, rows } = group;
    let allPlaces = 0;
    for (let i = from, slot = firstSlot; i < to; i++, slot++) {
      const owner = recording.ownerOf(rows[i]);
      const { scalars, wide, others } = this.plans[owner.index] ?? this.planFor(owner);
      const { lowHalf } = recording.locate(group, i);
      for (let r = 0; r < scalars.length; r++) copyScalar(view, lowHalf, scalars[r].finder, scalars[r].column, slot);
      for (let r = 0; r < wide.length; r++) allPlaces |= placeWide(view, lowHalf, wide[r].finder, wide[r].column, slot);
      for (let f = 0; f < others.length; f++) decode(others[f].read, others[f].column, slot);
    }
    return allPlaces;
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

/** Returns the value's place if it stays in its record, and else 0. */
function placeWide(view: DataView, lowHalf: number, finder: RegisterFinder, column: WideColumn, slot: number): number {
  const qwords = finder.find();
  const at = qwords === 0 ? 0 : finder.at;
  column.have[slot] = qwords;
  if (column.memory === column.own) {
    copyQwords(view, at, lowHalf, column.own.words, 2 * slot * column.qwords, qwords);
    return 0;
  }
  column.places[slot] = at >> 2;
  return at;
}

const decoded = new Uint32Array(2);

function decode(read: FieldReader | undefined, column: FieldColumn, slot: number): void {
  if (column instanceof WideColumn) {
    column.have[slot] = read?.(column.own.words, 2 * slot * column.qwords) ?? 0;
    return;
  }
  column.has[slot] = read?.(decoded, 0) ?? 0;
  column.low[slot] = decoded[0];
  column.high[slot] = decoded[1];
}

function copyQwords(
  view: DataView,
  from: number,
  lowHalf: number,
  words: Uint32Array,
  to: number,
  count: number,
): void {
  const little = lowHalf === 0;
  for (let i = 0; i < count; i++) {
    words[to + 2 * i] = view.getInt32(from + 8 * i + lowHalf, little);
    words[to + 2 * i + 1] = view.getInt32(from + 8 * i + 4 - lowHalf, little);
  }
}
