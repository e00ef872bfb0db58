import { hasMagic, textOf, viewOf } from '../io/bytes';
import { InputError } from '../io/errors';
import { joinWords, splitWords } from '../values/words';
import { BINDING, LONGEST_FUNCTION, SymbolList, SymbolTable } from './symbolTable';

const PERF_MAP_LINE = /^[ \t]*(?:0x)?([0-9a-f]{1,16})[ \t]+(?:0x)?([0-9a-f]{1,16})[ \t]+(\S.*)/gim;

export interface Kallsyms {
  readonly table: SymbolTable;
  /** Of a symbol that starts with one underscore, as those do that bound the kernel: `_text`, `_etext`, `_edata`. */
  addressOf(name: string): bigint | undefined;
}

/** A symbol that may bound the kernel: its name starts with one underscore. */
interface Mark {
  readonly nameAt: number;
  readonly low: number;
  readonly high: number;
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

const SPACE = 32;
const DOLLAR = 36;
const UNDERSCORE = 95;
const LONGEST_NAME = 1024;
/** About the shortest that the lines of a kernel are on average. */
const BYTES_A_LINE = 32;
const LINES_AT_ONCE = 64;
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

const [BLANK, LINE_END] = [0, 1];
const SPACING = byteTable({ ' ': BLANK, '\t': BLANK, '\n': LINE_END, '\r': LINE_END });

/**
 * Adds the symbols of a few lines, and returns where it stopped. A list is read before V8 has compiled much, so the work
 * comes in short pieces with few calls.
 */
function addKallsymsLines(bytes: Uint8Array, view: DataView, from: number, list: SymbolList, marks: Mark[]): number {
  const end = bytes.length;
  let at = from;
  for (let lines = 0; lines < LINES_AT_ONCE && at < end; lines++) {
    while (at < end && bytes[at] <= SPACE) at++;
    const addressAt = at;
    let low = 0;
    let high = 0;
    for (; at < end; at++) {
      const digit = HEX_DIGITS[bytes[at]];
      if (digit === NONE) break;
      high = (high << 4) | (low >>> 28);
      low = (low << 4) | digit;
    }
    const digits = at - addressAt;
    while (at < end && SPACING[bytes[at]] === BLANK) at++;
    let nameAt = at + 1;
    while (nameAt < end && SPACING[bytes[nameAt]] === BLANK) nameAt++;
    if (digits >= 8 && digits <= 16 && at > addressAt + digits && nameAt > at + 1) {
      const binding = BINDINGS[bytes[at]];
      const letter = bytes[nameAt];
      // Names that start with $ mark the kind of code, on Arm and RISC-V.
      if (binding !== NONE && letter > SPACE && letter !== DOLLAR)
        list.add(low, high, 0, binding, LONGEST_FUNCTION, nameAt);
      // The type of a bound differs from one architecture to the next, so any counts.
      if (letter === UNDERSCORE && bytes[nameAt + 1] !== UNDERSCORE) marks.push({ nameAt, low, high });
    }
    // Four bytes at a time, while none of them is a control character.
    for (; at + 4 <= end; at += 4) {
      const word = view.getInt32(at, true);
      if (((word - 0x0e0e0e0e) & ~word & 0x80808080) !== 0) break;
    }
    while (at < end && SPACING[bytes[at]] !== LINE_END) at++;
  }
  return at;
}

/** A kernel lists over 100,000 symbols and a profile needs few, so names become text only when asked for. */
export function parseKallsyms(file: Uint8Array): Kallsyms {
  const bytes = asUtf8(file);
  const list = new SymbolList(Math.ceil(bytes.length / BYTES_A_LINE));
  const marks: Mark[] = [];
  const view = viewOf(bytes);
  for (let at = 0; at < bytes.length;) at = addKallsymsLines(bytes, view, at, list, marks);
  if (list.count === 0) throw new InputError('it has no line of the form ADDRESS TYPE NAME');
  if (!list.low.some((low, entry) => low | list.high[entry])) {
    throw new InputError(
      'all its addresses are zero, as the kernel shows them to ordinary users. Copy it with: sudo cat /proc/kallsyms > kallsyms',
    );
  }
  const nameOf = (entry: number): string =>
    textOf(bytes.subarray(list.tags[entry], list.tags[entry] + LONGEST_NAME)).split(/\s/, 1)[0];
  const addressOf = (name: string): bigint | undefined => {
    const mark = marks.find(({ nameAt }) => hasMagic(bytes, name, nameAt) && !(bytes[nameAt + name.length] > SPACE));
    return mark && joinWords(mark.low, mark.high);
  };
  return { table: new SymbolTable(list, nameOf), addressOf };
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
