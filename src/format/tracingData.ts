import { cString, hasMagic, textOf } from '../io/bytes';
import { InputError } from '../io/errors';
import { Reader } from '../io/reader';

export interface TraceField {
  readonly name: string;
  readonly offset: number;
  readonly size: number;
  readonly signed: boolean;
  readonly kind: 'number' | 'pointer' | 'text' | 'array';
  /** For a field of varying length: what its u32 of offset and length counts from. */
  readonly indirect?: 'record' | 'field';
  readonly elementSize: number;
}

export interface TracepointFormat {
  readonly name: string;
  readonly fields: readonly TraceField[];
}

export function readTracingData(bytes: Uint8Array, formats: Map<number, TracepointFormat>): void {
  if (!hasMagic(bytes, '\x17\x08Dtracing')) throw new InputError('it is not tracing data');
  const start = new Reader(bytes, true, 10);
  start.text();
  const reader = new Reader(bytes, start.u8() === 0, start.at + 5);
  const block = (): string => textOf(reader.bytes(reader.size()));
  reader.repeat(2, () => [reader.text(), block()]);
  const addFormats = (system: string): void => {
    for (const text of reader.list(block)) {
      const id = /^ID: *(\d+)/m.exec(text)?.[1];
      const name = /^name: *(.*)/m.exec(text)?.[1];
      if (id && name)
        formats.set(Number(id), { name: `${system}:${name}`, fields: text.split('\n').flatMap(parseField) });
    }
  };
  addFormats('ftrace');
  reader.list(() => addFormats(reader.text()));
}

function parseField(line: string): TraceField[] {
  const [declaration, ...properties] = line.trim().split(';');
  const parts = declaration.length < 1000 && /^field:(.*[\s*])(\w+)(?:\[([^\]]*)\])?$/.exec(declaration);
  if (!parts || parts[2].startsWith('common_')) return [];
  const [, type, name, length] = parts;
  const [offset, size, signed] = properties.map((property) => Number(property.split(':')[1]));
  if (!(offset >= 0 && size >= 0)) return [];
  const indirect = type.includes('__data_loc') ? 'record' : type.includes('__rel_loc') ? 'field' : undefined;
  const isArray = indirect !== undefined || length !== undefined || ![1, 2, 4, 8].includes(size);
  // Old kernels declare some arrays of numbers as a char[32] of another size.
  const isMisdeclared = /^[1-9]\d*$/.test(length ?? '') && Number(length) !== size;
  const isText = /\bchar\b/.test(type) && !/unsigned|\*/.test(type) && !isMisdeclared;
  const kind = isArray
    ? isText
      ? 'text'
      : 'array'
    : type.includes('*') || name.startsWith('__probe_')
      ? 'pointer'
      : 'number';
  const elementSize = [2, 4, 8].find((bytes) => bytes * Number(length) === size) ?? 1;
  return [{ name, offset, size, signed: signed === 1 && kind !== 'pointer', kind, indirect, elementSize }];
}

/** A number, or text for strings and arrays. Undefined if the field lies outside the raw data. */
export function traceFieldValue(field: TraceField, raw: Uint8Array, little: boolean): bigint | string | undefined {
  let start = field.offset;
  let length = field.size || raw.length - start;
  if (length < 0 || start + length > raw.length || (field.indirect && length < 4)) return undefined;
  const reader = new Reader(raw, little, start);
  const number = (size: number): bigint => (field.signed ? reader.signed(size) : reader.unsigned(size));
  if (field.kind === 'number' || field.kind === 'pointer') return number(field.size);
  if (field.indirect) {
    const place = reader.u32();
    start = (place & 0xffff) + (field.indirect === 'field' ? reader.at : 0);
    length = place >>> 16;
  }
  const bytes = raw.subarray(start, start + length);
  if (field.kind === 'text') return cString(bytes);
  if (field.elementSize === 1 || field.indirect) return bytes.toHex();
  return `[${reader.repeat(Math.floor(length / field.elementSize), () => number(field.elementSize)).join(', ')}]`;
}
