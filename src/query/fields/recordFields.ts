import { Dictionary } from '../../columns/interner';
import type { SampleField } from '../../format/attr';
import { ABI_32 } from '../../format/dumpCursor';
import { dataSourceWords, transactionWords } from '../../format/fieldWords';
import type { SampleCursor } from '../../format/sampleCursor';
import { type TraceField, traceFieldValue } from '../../format/tracingData';
import type { PerfEvent } from '../../recording/events';
import type { Recording } from '../../recording/recording';
import { splitWords } from '../../values/words';
import type { RecordField } from './fieldCopier';

/** A sample field that stays in the file, under its name in expressions and exports. */
export interface NamedField extends RecordField {
  readonly style: 'hex' | 'decimal' | 'signed' | 'text';
  /** For text, the words hold indices into this. */
  readonly dictionary?: Dictionary;
  readonly isList?: boolean;
  readerFor(event: PerfEvent): ((words: Uint32Array, at: number) => number) | undefined;
}

/** How many entries of a list are within reach of an expression. The inspector and the JSONL export have them all. */
const LIST_LANES = 32;

/** The size of the task's words, as the stack copy holds them. */
export function stackWordBytes(cursor: SampleCursor): number {
  return cursor.user.abi & ABI_32 ? 4 : 8;
}

export function stackWord(cursor: SampleCursor, index: number): bigint {
  return stackWordBytes(cursor) === 8
    ? cursor.u64(cursor.stackAt + 8 * index)
    : BigInt(cursor.view.getUint32(cursor.stackAt + 4 * index, cursor.little));
}

export function traceValue({ cursor }: PerfEvent, field: TraceField): bigint | string | undefined {
  return cursor.rawAt < 0
    ? undefined
    : traceFieldValue(field, cursor.bytes(cursor.rawAt, cursor.rawLength), cursor.little);
}

type Decode = () => bigint | string | undefined;

function decodedField(
  key: string,
  style: NamedField['style'],
  decoderFor: (event: PerfEvent) => Decode | undefined,
): NamedField {
  const dictionary = style === 'text' ? new Dictionary() : undefined;
  return {
    key,
    style,
    dictionary,
    qwords: 1,
    readerFor: (event) => {
      const decode = decoderFor(event);
      if (!decode) return undefined;
      return (words, at) => {
        const value = decode();
        if (value === undefined || (typeof value === 'string' && !dictionary)) return 0;
        [words[at], words[at + 1]] = dictionary ? [dictionary.intern(String(value)), 0] : splitWords(value as bigint);
        return 1;
      };
    },
  };
}

function listField(
  key: string,
  style: NamedField['style'],
  needs: SampleField,
  length: (cursor: SampleCursor) => number,
  entry: (cursor: SampleCursor, index: number) => bigint,
): NamedField {
  return {
    key,
    style,
    isList: true,
    qwords: LIST_LANES,
    readerFor: ({ attr, cursor }) => {
      if (!attr.fields.has(needs)) return undefined;
      return (words, at) => {
        const count = Math.min(LIST_LANES, Math.floor(length(cursor)));
        for (let i = 0; i < count; i++) words.set(splitWords(entry(cursor, i)), at + 2 * i);
        return count;
      };
    },
  };
}

/** The fields other than registers that some sample of the recording has, by name. */
export function sampleFields(recording: Recording): Map<string, NamedField> {
  const word = (
    key: string,
    style: NamedField['style'],
    field: SampleField,
    decode: (value: bigint, event: PerfEvent) => ReturnType<Decode> = (value) => value,
  ): NamedField =>
    decodedField(key, style, (event) => {
      const find = event.cursor.finderOf(field === 'WEIGHT_STRUCT' && event.attr.fields.has(field) ? 'WEIGHT' : field);
      return find && (() => decode(event.cursor.u64(find()), event));
    });
  const sampled = recording.events.filter(({ sampleCount }) => sampleCount > 0);
  const traceFields = new Map(
    sampled.flatMap(({ format }) => format?.fields ?? []).map((field) => [field.name, field]),
  );
  const fields = [
    word('addr', 'hex', 'ADDR'),
    word('phys_addr', 'hex', 'PHYS_ADDR'),
    word('weight', 'decimal', 'WEIGHT', (value, { attr }) =>
      attr.fields.has('WEIGHT_STRUCT') ? value & 0xffffffffn : value,
    ),
    word('ins_lat', 'decimal', 'WEIGHT_STRUCT', (value) => (value >> 32n) & 0xffffn),
    word('weight3', 'decimal', 'WEIGHT_STRUCT', (value) => value >> 48n),
    word('data_src', 'text', 'DATA_SRC', dataSourceWords),
    word('transaction', 'text', 'TRANSACTION', transactionWords),
    word('cgroup', 'text', 'CGROUP', (id) => recording.sideband.cgroups.get(id) ?? `cgroup ${id}`),
    word('data_page_size', 'decimal', 'DATA_PAGE_SIZE'),
    word('code_page_size', 'decimal', 'CODE_PAGE_SIZE'),
    decodedField('aux_size', 'decimal', ({ attr, cursor }) =>
      attr.fields.has('AUX') ? () => BigInt(cursor.auxLength) : undefined,
    ),
    listField(
      'read',
      'decimal',
      'READ',
      (cursor) => cursor.readCount,
      (cursor, i) => cursor.u64(cursor.counterValueAt(i)),
    ),
    listField(
      'branch_from',
      'hex',
      'BRANCH_STACK',
      (cursor) => cursor.branchCount,
      (cursor, i) => cursor.branch(i, 'from'),
    ),
    listField(
      'branch_to',
      'hex',
      'BRANCH_STACK',
      (cursor) => cursor.branchCount,
      (cursor, i) => cursor.branch(i, 'to'),
    ),
    listField('stack_copy', 'hex', 'STACK_USER', (cursor) => cursor.stackLength / stackWordBytes(cursor), stackWord),
    ...[...traceFields.values()].map(({ name, kind, signed }) =>
      decodedField(
        `field.${name}`,
        kind === 'pointer' ? 'hex' : kind !== 'number' ? 'text' : signed ? 'signed' : 'decimal',
        (event) => {
          const field = event.format?.fields.find((each) => each.name === name);
          return field && (() => traceValue(event, field));
        },
      ),
    ),
  ];
  return new Map(
    fields.filter((field) => sampled.some((event) => field.readerFor(event))).map((field) => [field.key, field]),
  );
}
