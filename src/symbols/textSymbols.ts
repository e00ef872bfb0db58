import { InputError } from '../io/errors';
import { textOf } from '../io/source';
import { BINDING, type SymbolTable, SymbolTableBuilder } from './symbolTable';

const KALLSYMS_LINE = /^[ \t]*([0-9a-f]{8,16})[ \t]+([a-z?])[ \t]+(\S+)/gim;
const PERF_MAP_LINE = /^[ \t]*(?:0x)?([0-9a-f]{1,16})[ \t]+(?:0x)?([0-9a-f]{1,12})[ \t]+(\S.*)/gim;
/** No kernel function is longer; without a bound, the last one before the modules would take in the gap. */
const KERNEL_REACH = 2 ** 20;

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

function addAt(builder: SymbolTableBuilder, address: string, size: number, binding: number, reach: number): void {
  builder.add(
    Number.parseInt(address.slice(-8), 16),
    Number.parseInt(address.slice(0, -8) || '0', 16),
    size,
    binding,
    reach,
  );
}

export function parseKallsyms(bytes: Uint8Array): Kallsyms {
  const text = decode(bytes);
  const builder = new SymbolTableBuilder();
  const names: string[] = [];
  const addresses: string[] = [];
  for (const [, address, type, name] of text.matchAll(KALLSYMS_LINE)) {
    // Names that start with $ mark the kind of code, on Arm and RISC-V.
    if (!'tTwWdDbB'.includes(type) || name[0] === '$') continue;
    addAt(builder, address, 0, type === 'W' ? BINDING.weak : type < 'a' ? BINDING.global : BINDING.local, KERNEL_REACH);
    names.push(name);
    addresses.push(address);
  }
  if (names.length === 0) throw new InputError('it has no line of the form ADDRESS TYPE NAME');
  if (!addresses.some((address) => /[^0]/.test(address))) {
    throw new InputError(
      'all its addresses are zero, as the kernel shows them to ordinary users. Copy it with: sudo cat /proc/kallsyms > kallsyms',
    );
  }
  return {
    table: builder.build((entry) => names[entry]),
    addressOf: (name) => (names.includes(name) ? BigInt(`0x${addresses[names.indexOf(name)]}`) : undefined),
  };
}

export function parsePerfMap(bytes: Uint8Array): SymbolTable {
  const builder = new SymbolTableBuilder();
  const names: string[] = [];
  for (const [, address, size, name] of decode(bytes).matchAll(PERF_MAP_LINE)) {
    addAt(builder, address, Number.parseInt(size, 16), BINDING.global, 1);
    names.push(name.trimEnd());
  }
  if (names.length === 0) throw new InputError('it has no line of the form START SIZE NAME');
  return builder.build((entry) => names[entry], true);
}
