import { InputError } from '../io/errors';
import { textOf } from '../io/source';
import { BINDING, LONGEST_FUNCTION, type SymbolTable, SymbolTableBuilder } from './symbolTable';

/** Matches up to a function's or variable's name. Names that start with $ mark the kind of code, on Arm and RISC-V. */
const KALLSYMS_LINE = /^[ \t]*[0-9a-f]{8,16}[ \t]{1,64}[twdb][ \t]{1,64}(?=[^\s$])/gim;
const PERF_MAP_LINE = /^[ \t]*(?:0x)?([0-9a-f]{1,16})[ \t]+(?:0x)?([0-9a-f]{1,12})[ \t]+(\S.*)/gim;

export interface Kallsyms {
  readonly table: SymbolTable;
  addressOf(name: string): bigint | undefined;
}

/** Windows tools save text as UTF-16, with a mark that says so. */
function decode(bytes: Uint8Array): string {
  const encoding = { 65534: 'utf-16le', 65279: 'utf-16be' }[bytes[0] * 256 + bytes[1]];
  return encoding ? new TextDecoder(encoding).decode(bytes) : textOf(bytes);
}

export function textSymbolKind(name: string, head: Uint8Array): 'kallsyms' | 'perfMap' | undefined {
  if (/perf-\d+[^/]*\.map[^/]*$/i.test(name)) return 'perfMap';
  const text = decode(head);
  if (/^\s*[0-9a-f]{8,16}[ \t]+[tw][ \t]+\S/im.test(text) || /(kallsyms|System\.map)[^/]*$/.test(name))
    return 'kallsyms';
  const lines = text.trim().split(/\s*[\r\n]\s*/, 3);
  if (lines.every((line) => /^[0-9a-f]{8}([0-9a-f]{8})?\s+[a-z]\s+\S+$/i.test(line))) return 'kallsyms';
  return lines.every((line) => line.match(PERF_MAP_LINE)) ? 'perfMap' : undefined;
}

/** Adds a symbol whose hex address ends at `end` of the text. */
function addAt(
  builder: SymbolTableBuilder,
  text: string,
  end: number,
  size: number,
  binding: number,
  reach: number,
): boolean {
  let low = 0;
  let high = 0;
  for (let digits = 0; digits < 16; digits++) {
    const code = text.charCodeAt(end - 1 - digits);
    if (!(code > 32)) break;
    const value = ((code & 15) + (code > 64 ? 9 : 0)) << (4 * (digits & 7));
    if (digits < 8) low |= value;
    else high |= value;
  }
  builder.add(low, high, size, binding, reach);
  return (low | high) !== 0;
}

/** A kernel lists over 100,000 symbols and a profile needs few, so names are cut from the text only when asked for. */
export function parseKallsyms(bytes: Uint8Array): Kallsyms {
  const text = decode(bytes);
  const builder = new SymbolTableBuilder();
  const nameStarts: number[] = [];
  const lastBefore = (end: number): number => (text.charCodeAt(end - 1) > 32 ? end - 1 : lastBefore(end - 1));
  let hasAddresses = false;
  while (KALLSYMS_LINE.test(text)) {
    const typeAt = lastBefore(KALLSYMS_LINE.lastIndex);
    const binding = text[typeAt] === 'W' ? BINDING.weak : text[typeAt] < 'a' ? BINDING.global : BINDING.local;
    hasAddresses = addAt(builder, text, lastBefore(typeAt) + 1, 0, binding, LONGEST_FUNCTION) || hasAddresses;
    nameStarts.push(KALLSYMS_LINE.lastIndex);
  }
  if (nameStarts.length === 0) throw new InputError('it has no line of the form ADDRESS TYPE NAME');
  if (!hasAddresses) {
    throw new InputError(
      'all its addresses are zero, as the kernel shows them to ordinary users. Copy it with: sudo cat /proc/kallsyms > kallsyms',
    );
  }
  const nameOf = (entry: number): string => text.slice(nameStarts[entry], nameStarts[entry] + 1024).split(/\s/, 1)[0];
  const addressOf = (name: string): bigint | undefined => {
    const entry = nameStarts.findIndex((start, each) => text.startsWith(name, start) && nameOf(each) === name);
    return entry < 0 ? undefined : builder.addressOf(entry);
  };
  return { table: builder.build(nameOf), addressOf };
}

export function parsePerfMap(bytes: Uint8Array): SymbolTable {
  const builder = new SymbolTableBuilder();
  const names: string[] = [];
  for (const [, address, size, name] of decode(bytes).matchAll(PERF_MAP_LINE)) {
    addAt(builder, address, address.length, Number.parseInt(size, 16), BINDING.global, 1);
    names.push(name.trimEnd());
  }
  if (names.length === 0) throw new InputError('it has no line of the form START SIZE NAME');
  return builder.build((entry) => names[entry], true);
}
