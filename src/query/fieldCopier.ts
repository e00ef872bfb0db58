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
  /** Undefined if that event's samples lack the field. */
  readerFor(event: PerfEvent): RegisterFinder | FieldReader | undefined;
}

export class WordColumn {
  readonly words: Uint32Array;
  /** The same memory, read as floats. */
  readonly singles: Float32Array;
  readonly doubles: Float64Array;
  /** The qwords present in each slot. */
  readonly have: Uint8Array;
  /** Words from one slot to the next. */
  readonly stride: number;

  constructor(slots: number, qwords: number) {
    this.stride = 2 * qwords;
    this.words = new Uint32Array(slots * this.stride);
    this.singles = new Float32Array(this.words.buffer);
    this.doubles = new Float64Array(this.words.buffer);
    this.have = new Uint8Array(slots);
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
  private readonly bytesCopied: number;

  constructor(
    private readonly recording: Recording,
    private readonly fields: readonly RecordField[],
    private readonly columns: readonly WordColumn[],
  ) {
    this.plans = recording.events.map(() => undefined);
    this.bytesCopied = fields.reduce((sum, { qwords }) => sum + 8 * qwords, 0);
  }

  /** Fills consecutive slots from some of a group's records. */
  copy(group: RecordGroup, from: number, to: number, firstSlot: number): void {
    const { view, offsets } = group;
    for (let start = from; start < to; start += PREFETCHED_RECORDS) {
      const end = Math.min(to, start + PREFETCHED_RECORDS);
      const span = offsets[end - 1] - offsets[start];
      if (span <= PREFETCHED_RECORDS * (DENSE_RECORD_BYTES + this.bytesCopied))
        prefetch(view, offsets[start], offsets[end - 1]);
      this.copyRecords(group, start, end, firstSlot + start - from);
    }
  }

  private copyRecords(group: RecordGroup, from: number, to: number, firstSlot: number): void {
    const { recording } = this;
    const { view, rows } = group;
    for (let i = from, slot = firstSlot; i < to; i++, slot++) {
      const owner = recording.ownerOf(rows[i]);
      const { registers, others } = this.plans[owner.index] ?? this.planFor(owner);
      const { lowHalf } = recording.locate(group, i);
      for (let r = 0; r < registers.length; r++) {
        const { finder, column } = registers[r];
        const qwords = finder.find();
        column.have[slot] = qwords;
        copyQwords(view, finder.at, lowHalf, column.words, slot * column.stride, qwords);
      }
      for (let f = 0; f < others.length; f++) {
        const { read, column } = others[f];
        column.have[slot] = read ? read(column.words, slot * column.stride) : 0;
      }
    }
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
