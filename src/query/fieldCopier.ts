import { DENSE_RECORD_BYTES, prefetch } from '../columns/prefetch';
import type { PerfEvent } from '../recording/events';
import type { Recording } from '../recording/recording';
import type { RecordGroup } from '../recording/recordStore';
import type { RegisterFinder } from '../recording/registers';

/** Copies a field of the located sample to `words`, low word first. Returns how many qwords the sample has of it. */
export type FieldReader = (words: Uint32Array, at: number) => number;

/** A value that stays in the file until a question needs it. */
export interface RecordField {
  readonly key: string;
  readonly qwords: number;
  readonly isRegister?: boolean;
  /** Undefined if that event's samples lack the field. */
  readerFor(event: PerfEvent): RegisterFinder | FieldReader | undefined;
}

/** The same memory, read as words and as floats. */
export class Words {
  readonly words: Uint32Array;
  readonly singles: Float32Array;
  readonly doubles: Float64Array;

  constructor(buffer: ArrayBufferLike, offset = 0, bytes = buffer.byteLength) {
    this.words = new Uint32Array(buffer, offset, bytes >>> 2);
    this.singles = new Float32Array(buffer, offset, bytes >>> 2);
    this.doubles = new Float64Array(buffer, offset, bytes >>> 3);
  }
}

/** A field's values for some slots. */
export class WordColumn {
  /** The qwords present in each slot. */
  readonly have: Uint8Array;
  readonly own: Words;
  /** Its own memory, or that of the records, where wide values are left to save a copy. */
  memory: Words;
  /** Where each slot's value starts among the words of the records. */
  readonly places: Int32Array;

  constructor(
    slots: number,
    readonly qwords: number,
  ) {
    this.have = new Uint8Array(slots);
    this.own = new Words(new ArrayBuffer(8 * slots * qwords));
    this.memory = this.own;
    this.places = new Int32Array(slots);
  }

  /** The first word of a slot's value in `memory`. */
  startOf(slot: number): number {
    return this.memory === this.own ? 2 * slot * this.qwords : this.places[slot];
  }
}

interface Plan {
  readonly registers: { readonly finder: RegisterFinder; readonly column: WordColumn }[];
  readonly others: { readonly read: FieldReader | undefined; readonly column: WordColumn }[];
}

const PREFETCHED_RECORDS = 64;

/** Copies fields of records to columns. */
export class FieldCopier {
  /** By event. */
  private readonly plans: (Plan | undefined)[];
  private readonly bytesWanted: number;

  constructor(
    private readonly recording: Recording,
    private readonly fields: readonly RecordField[],
    private readonly columns: readonly WordColumn[],
  ) {
    this.plans = recording.events.map(() => undefined);
    this.bytesWanted = fields.reduce((sum, { qwords }) => sum + 8 * qwords, 0);
  }

  /** Fills consecutive slots from some of a group's records. */
  copy(group: RecordGroup, from: number, to: number, firstSlot: number): void {
    for (const column of this.columns) column.memory = column.own;
    this.fill(group, from, to, firstSlot);
  }

  /** As `copy` to the first slots, but vectors stay in the group's records where they can be read as words. */
  lend(group: RecordGroup, from: number, to: number): void {
    const { buffer, byteOffset, byteLength } = group.view;
    const vectors = this.columns.filter(({ qwords }, i) => qwords > 1 && this.fields[i].isRegister);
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
      if (span <= PREFETCHED_RECORDS * (DENSE_RECORD_BYTES + this.bytesWanted)) prefetch(view, offsets[start], offsets[end - 1]);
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
      const { registers, others } = this.plans[owner.index] ?? this.planFor(owner);
      const { lowHalf } = recording.locate(group, i);
      for (let r = 0; r < registers.length; r++) {
        const { finder, column } = registers[r];
        const qwords = finder.find();
        const { at } = finder;
        column.have[slot] = qwords;
        if (column.memory === column.own)
          copyQwords(view, at, lowHalf, column.own.words, 2 * slot * column.qwords, qwords);
        else {
          column.places[slot] = at >> 2;
          allPlaces |= at;
        }
      }
      for (let f = 0; f < others.length; f++) {
        const { read, column } = others[f];
        column.have[slot] = read ? read(column.own.words, 2 * slot * column.qwords) : 0;
      }
    }
    return allPlaces;
  }

  private planFor(event: PerfEvent): Plan {
    const plan: Plan = { registers: [], others: [] };
    for (const [i, field] of this.fields.entries()) {
      const [reader, column] = [field.readerFor(event), this.columns[i]];
      if (typeof reader === 'object') plan.registers.push({ finder: reader, column });
      else plan.others.push({ read: reader, column });
    }
    this.plans[event.index] = plan;
    return plan;
  }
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
