import { hasMagic, textOf, viewOf } from '../io/bytes';
import { InputError } from '../io/errors';
import { joinWords, splitWords } from '../values/words';
import { BINDING, LONGEST_FUNCTION, SymbolList, SymbolTable } from './symbolTable';

const PERF_MAP_LINE = /^[ \t]*(?:0x)?([0-9a-f]{1,16})[ \t]+(?:0x)?([0-9a-f]{1,16})[ \t]+(\S.*)/gim;

export interface Kallsyms {
  readonly table: SymbolTable;
  /** Of one of the symbols that bound the kernel: `_text`, `_stext`, `_etext` or `_edata`. */
  addressOf(name: string): bigint | undefined;
}

/** Windows tools save text as UTF-16, with a mark that says so. */
function asUtf8(bytes: Uint8Array): Uint8Array {
  const encoding = { 65534: 'utf-16le', 65279: 'utf-16be', 61371: 'utf-8' }[bytes[0] * 256 + bytes[1]];
  return encoding ? new TextEncoder().encode(new TextDecoder(encoding).decode(bytes)) : bytes;
}

export function textSymbolKind(name: string, head: Uint8Array): 'kallsyms' | 'perfMap' | undefined {
  if (/perf-\d+[^/]*\.map[^/]*$/i.test(name)) return 'perfMap';
  const text = textOf(asUtf8(head));
  if (/^\s*[0-9a-f]{8,16}[ \t]+[tw][ \t]+\S/im.test(text) || /(kallsyms|System\.map)[^/]*$/.test(name))
    return 'kallsyms';
  const lines = text.trim().split(/\s*[\r\n]\s*/, 3);
  if (lines.every((line) => /^[0-9a-f]{8}([0-9a-f]{8})?\s+[a-z]\s+\S+$/i.test(line))) return 'kallsyms';
  return lines.every((line) => line.match(PERF_MAP_LINE)) ? 'perfMap' : undefined;
}

const TAB = 9;
const LINE_FEED = 10;
const RETURN = 13;
const SPACE = 32;
const DOLLAR = 36;
const UNDERSCORE = 95;
const BOUNDS = ['_text', '_stext', '_etext', '_edata'];
const LONGEST_NAME = 1024;
/** About the shortest that the lines of a kernel are on average. */
const BYTES_A_LINE = 32;
const NONE = 255;

function byteTable(values: Record<string, number>): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => values[String.fromCharCode(byte)] ?? NONE);
}

const HEX_DIGITS = byteTable(
  Object.fromEntries([...'0123456789abcdefABCDEF'].map((digit) => [digit, Number.parseInt(digit, 16)])),
);
const { weak, local, global } = BINDING;
/** Of the types that are functions or variables. */
const BINDINGS = byteTable({ T: global, D: global, B: global, W: weak, t: local, d: local, b: local, w: local });

function pastBlanks(bytes: Uint8Array, from: number): number {
  let at = from;
  while (at < bytes.length && (bytes[at] === SPACE || bytes[at] === TAB)) at++;
  return at;
}

/** Their type differs from one architecture to the next, so any counts. */
function noteBound(bytes: Uint8Array, nameAt: number, low: number, high: number, bounds: Map<string, bigint>): void {
  const name = BOUNDS.find((each) => hasMagic(bytes, each, nameAt) && !(bytes[nameAt + each.length] > SPACE));
  if (name) bounds.getOrInsert(name, joinWords(low, high));
}

/** Steps over four bytes at a time while none of them is a control character. */
function lineEnd(bytes: Uint8Array, view: DataView, from: number): number {
  let at = from;
  for (; at + 4 <= bytes.length; at += 4) {
    const word = view.getInt32(at, true);
    if (((word - 0x0e0e0e0e) & ~word & 0x80808080) !== 0) break;
  }
  while (at < bytes.length && bytes[at] !== LINE_FEED && bytes[at] !== RETURN) at++;
  return at;
}

function addKallsymsLines(bytes: Uint8Array, list: SymbolList, bounds: Map<string, bigint>): void {
  const view = viewOf(bytes);
  for (let at = 0; at < bytes.length;) at = lineEnd(bytes, view, addKallsymsLine(bytes, at, list, bounds)) + 1;
}

/** Adds the line's symbol if it has one, and returns a place within the line. */
function addKallsymsLine(bytes: Uint8Array, from: number, list: SymbolList, bounds: Map<string, bigint>): number {
  const addressAt = pastBlanks(bytes, from);
  let at = addressAt;
  let low = 0;
  let high = 0;
  for (; at < bytes.length; at++) {
    const digit = HEX_DIGITS[bytes[at]];
    if (digit === NONE) break;
    high = (high << 4) | (low >>> 28);
    low = (low << 4) | digit;
  }
  const typeAt = pastBlanks(bytes, at);
  const nameAt = pastBlanks(bytes, typeAt + 1);
  const isLine = at - addressAt >= 8 && at - addressAt <= 16 && typeAt > at && nameAt > typeAt + 1;
  // Names that start with $ mark the kind of code, on Arm and RISC-V.
  if (isLine && BINDINGS[bytes[typeAt]] !== NONE && bytes[nameAt] > SPACE && bytes[nameAt] !== DOLLAR) {
    list.add(low, high, 0, BINDINGS[bytes[typeAt]], LONGEST_FUNCTION, nameAt);
  }
  if (isLine && bytes[nameAt] === UNDERSCORE && bytes[nameAt + 1] !== UNDERSCORE)
    noteBound(bytes, nameAt, low, high, bounds);
  return at;
}

/** A kernel lists over 100,000 symbols and a profile needs few, so names become text only when asked for. */
export function parseKallsyms(file: Uint8Array): Kallsyms {
  const bytes = asUtf8(file);
  const list = new SymbolList(Math.ceil(bytes.length / BYTES_A_LINE));
  const bounds = new Map<string, bigint>();
  addKallsymsLines(bytes, list, bounds);
  if (list.count === 0) throw new InputError('it has no line of the form ADDRESS TYPE NAME');
  if (!list.low.some((low, entry) => low | list.high[entry])) {
    throw new InputError(
      'all its addresses are zero, as the kernel shows them to ordinary users. Copy it with: sudo cat /proc/kallsyms > kallsyms',
    );
  }
  const nameOf = (entry: number): string =>
    textOf(bytes.subarray(list.tags[entry], list.tags[entry] + LONGEST_NAME)).split(/\s/, 1)[0];
  return { table: new SymbolTable(list, nameOf), addressOf: (name) => bounds.get(name) };
}

export function parsePerfMap(file: Uint8Array): SymbolTable {
  const list = new SymbolList();
  const names: string[] = [];
  for (const [, address, size, name] of textOf(asUtf8(file)).matchAll(PERF_MAP_LINE)) {
    list.add(...splitWords(BigInt(`0x${address}`)), Number.parseInt(size, 16), BINDING.global, 1);
    names.push(name.trimEnd());
  }
  if (names.length === 0) throw new InputError('it has no line of the form START SIZE NAME');
  return new SymbolTable(list, (entry) => names[entry], true);
}
