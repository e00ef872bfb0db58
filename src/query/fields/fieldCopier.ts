import { DENSE_RECORD_BYTES, prefetch } from '../../columns/prefetch';
import { BATCH_ROWS, scratchBytes, scratchWords } from '../../columns/scratch';
import { copyQwords } from '../../format/qwordWindow';
import type { PerfEvent } from '../../recording/events';
import type { Recording } from '../../recording/recording';
import type { RecordGroup } from '../../recording/recordStore';
import type { RegisterFinder } from '../../recording/registers';
import { type FieldColumn, ScalarColumn, WideColumn } from './fieldColumns';

/** Copies a field of the located sample to `words`, low word first. Returns how many qwords the sample has of it. */
export type FieldReader = (words: Uint32Array, at: number, layout: number) => number;

/** A value that stays in the file until a question needs it. */
export interface RecordField {
  readonly key: string;
  readonly qwords: number;
  /** If so, its readers are finders. */
  readonly isRegister?: boolean;
  readonly isVector?: boolean;
  /** Undefined if that event's samples lack the field. */
  readerFor(event: PerfEvent): RegisterFinder | FieldReader | undefined;
}

export function columnFor({ qwords, isVector }: RecordField, slots: number): FieldColumn {
  return qwords > 1 || isVector ? new WideColumn(slots, qwords) : new ScalarColumn(slots);
}

/** With several fields, this many records stay in the processor's cache from one field to the next. */
const SHARED_RECORDS = 128;
/** A place is a register's offset in its record, then this many bits for its qwords. It is 0 where the register is absent. */
const QWORD_BITS = 8;
const QWORD_MASK = (1 << QWORD_BITS) - 1;

const SCRATCH = {
  starts: scratchWords(),
  layouts: scratchWords(),
  lows: scratchWords(),
  highs: scratchWords(),
  present: scratchBytes(),
};

/** Copies fields of records to columns. A register is found once for each layout; other fields are decoded row by row. */
export class FieldCopier {
  /** By event, then by field. */
  private readonly readers: ReturnType<RecordField['readerFor']>[][] = [];
  /** By field, then by layout. Undefined for a field that is decoded. */
  private readonly places: (Int32Array | undefined)[];
  private readonly decoded: number[];
  private readonly isPlaced: Uint8Array;
  private readonly lowHalf: number;

  constructor(
    private readonly recording: Recording,
    private readonly fields: readonly RecordField[],
    private readonly columns: readonly FieldColumn[],
  ) {
    this.places = fields.map(({ isRegister }) => (isRegister ? new Int32Array(recording.layouts.count) : undefined));
    this.decoded = [...fields.keys()].filter((index) => !this.places[index]);
    this.isPlaced = new Uint8Array(recording.layouts.count);
    this.lowHalf = recording.parts.header.little ? 0 : 4;
  }

  /** Fills consecutive slots from some of a group's records. */
  copy(group: RecordGroup, from: number, to: number, firstSlot: number): void {
    const step = this.fields.length > 1 ? SHARED_RECORDS : BATCH_ROWS;
    for (let start = from; start < to; start += step) {
      const count = Math.min(step, to - start);
      const slot = firstSlot + start - from;
      if (this.decoded.length < this.fields.length) this.copyRegisters(group, start, count, slot);
      if (this.decoded.length > 0) for (let i = 0; i < count; i++) this.decode(group, start + i, slot + i);
    }
  }

  private copyRegisters(group: RecordGroup, from: number, count: number, slot: number): void {
    const { starts, layouts } = SCRATCH;
    const { isPlaced, columns, lowHalf } = this;
    const { layout } = this.recording.samples;
    starts.set(group.offsets.subarray(from, from + count));
    layouts.set(group.rows.subarray(from, from + count));
    for (let i = 0; i < count; i++) {
      layouts[i] = layout[layouts[i]];
      if (isPlaced[layouts[i]] === 0) this.findPlaces(group, from + i, layouts[i]);
    }
    if (columns.length > 1) prefetchRecords(group.view, this.recording.layouts.sizes, count);
    for (let index = 0; index < columns.length; index++) {
      const [places, column] = [this.places[index], columns[index]];
      if (!places) continue;
      if (column instanceof WideColumn) copyWide(group.view, lowHalf, places, count, column, slot);
      else copyScalars(group.view, lowHalf, places, count, column, slot);
    }
  }

  private findPlaces(group: RecordGroup, index: number, layout: number): void {
    const { start } = this.recording.locate(group, index);
    for (const [field, finder] of this.readersOf(group.rows[index]).entries()) {
      const qwords = typeof finder === 'object' ? finder.find() : 0;
      const places = this.places[field];
      if (places && qwords > 0) places[layout] = (((finder as RegisterFinder).at - start) << QWORD_BITS) | qwords;
    }
    this.isPlaced[layout] = 1;
  }

  private readersOf(row: number): ReturnType<RecordField['readerFor']>[] {
    const owner = this.recording.ownerOf(row);
    this.readers[owner.index] ??= this.fields.map((field) => field.readerFor(owner));
    return this.readers[owner.index];
  }

  private decode(group: RecordGroup, index: number, slot: number): void {
    const readers = this.readersOf(group.rows[index]);
    this.recording.locate(group, index);
    const layout = this.recording.samples.layout[group.rows[index]];
    for (const field of this.decoded)
      decode(readers[field] as FieldReader | undefined, layout, this.columns[field], slot);
  }
}

/** A processor reads ahead of bytes that are asked for in order, but waits for each field that is picked out. */
function prefetchRecords(view: DataView, sizes: Uint32Array, count: number): void {
  const { starts, layouts } = SCRATCH;
  for (let i = 0; i < count; i++)
    if (sizes[layouts[i]] <= DENSE_RECORD_BYTES) prefetch(view, starts[i], starts[i] + sizes[layouts[i]]);
}

function copyScalars(
  view: DataView,
  lowHalf: number,
  places: Int32Array,
  count: number,
  column: ScalarColumn,
  slot: number,
): void {
  const { starts, layouts, lows, highs, present } = SCRATCH;
  const little = lowHalf === 0;
  for (let i = 0; i < count; i++) {
    const place = places[layouts[i]];
    const at = starts[i] + (place >>> QWORD_BITS);
    present[i] = place;
    lows[i] = view.getInt32(at + lowHalf, little);
    highs[i] = view.getInt32(at + 4 - lowHalf, little);
  }
  column.low.set(lows.subarray(0, count), slot);
  column.high.set(highs.subarray(0, count), slot);
  column.has.set(present.subarray(0, count), slot);
}

function copyWide(
  view: DataView,
  lowHalf: number,
  places: Int32Array,
  count: number,
  { have, words, stride }: WideColumn,
  slot: number,
): void {
  const { starts, layouts } = SCRATCH;
  for (let i = 0; i < count; i++) {
    const place = places[layouts[i]];
    have[slot + i] = place;
    copyQwords(view, starts[i] + (place >>> QWORD_BITS), place & QWORD_MASK, lowHalf, words, (slot + i) * stride);
  }
}

const decoded = new Uint32Array(2);

function decode(read: FieldReader | undefined, layout: number, column: FieldColumn, slot: number): void {
  if (column instanceof WideColumn) {
    column.have[slot] = read?.(column.words, slot * column.stride, layout) ?? 0;
    return;
  }
  column.has[slot] = read?.(decoded, 0, layout) ?? 0;
  column.low[slot] = decoded[0];
  column.high[slot] = decoded[1];
}
