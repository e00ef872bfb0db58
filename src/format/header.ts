import { cString, hasMagic, viewOf } from '../io/bytes';
import { InputError, LimitError } from '../io/errors';
import { LIMITS } from '../io/limits';
import { Reader } from '../io/reader';
import { type ByteSource, type Range, readUpTo } from '../io/source';
import { type Attr, parseAttr, setBits } from './attr';
import type { Problems } from './problems';

export interface AttrEntry {
  readonly attr: Attr;
  readonly ids: bigint[];
}

export interface FeatureSection extends Range {
  readonly feature: number;
}

export interface FileHeader {
  readonly little: boolean;
  readonly isPipe: boolean;
  /** perf was stopped before it completed the header. */
  readonly isUnfinished: boolean;
  /** The file ends before its records should. */
  readonly isCutShort: boolean;
  readonly attrs: AttrEntry[];
  readonly data: Range;
  /** The set bits of the bitmap, whether or not their sections are there. */
  readonly featureBits: number[];
  readonly features: FeatureSection[];
  /** Tracepoint and event names by config, from files older than feature 12. */
  readonly eventTypes: Map<bigint, string>;
}

const PIPE_HEADER = 16;
const EARLY_HEADER = 72;
const FULL_HEADER = 104;
const SECTION = 16;

export function isRecording(head: Uint8Array): boolean {
  return ['PERFILE2', '2ELIFREP', 'PERFFILE', 'ELIFFREP'].some((magic) => hasMagic(head, magic));
}

export async function readHeader(source: ByteSource, name: string, problems: Problems): Promise<FileHeader> {
  const head = await readUpTo(source, 0, FULL_HEADER);
  const cutInHeader = new InputError(`${name} is cut short inside its header, before the first sample.`);
  if (head.length < PIPE_HEADER) throw cutInHeader;
  // The old magic is the same in both byte orders; the header's size is small in the right one.
  const little = viewOf(head).getUint32(8, true) !== 0;
  const reader = new Reader(head, little, 8);
  const size = reader.size();
  if (size === PIPE_HEADER) {
    const data = { position: size, length: source.size - size };
    return {
      little,
      isPipe: true,
      isUnfinished: false,
      isCutShort: false,
      attrs: [],
      data,
      featureBits: [],
      features: [],
      eventTypes: new Map(),
    };
  }
  if (size !== EARLY_HEADER && (size < FULL_HEADER || size > 4096)) {
    throw new InputError(`${name} has a damaged header: it gives its own size, at byte 8, as ${size}.`);
  }
  if (head.length < Math.min(size, FULL_HEADER)) throw cutInHeader;
  const entrySize = reader.size();
  const [attrSection, data, eventTypes] = reader.repeat(3, () => sectionOf(reader));
  if (data.position > source.size || attrSection.position + attrSection.length > source.size) throw cutInHeader;
  const attrs = await readAttrs(source, name, little, attrSection, entrySize, problems);
  const available = source.size - data.position;
  const featureBits = size === EARLY_HEADER ? [] : readBitmap(reader);
  const isUnfinished = data.length === 0 && !(await startsWithFeatureTable(source, data.position, little));
  const isCutShort = data.length > available;
  const isWhole = !isUnfinished && !isCutShort;
  return {
    little,
    isPipe: false,
    isUnfinished,
    isCutShort,
    attrs,
    data: { position: data.position, length: isWhole ? data.length : available },
    featureBits,
    features: isWhole ? await readFeatureTable(source, data.position + data.length, little, featureBits, problems) : [],
    eventTypes: await readEventTypes(source, eventTypes, little),
  };
}

function sectionOf(reader: Reader): Range {
  return { position: reader.size(), length: reader.size() };
}

async function readAttrs(
  source: ByteSource,
  name: string,
  little: boolean,
  section: Range,
  entrySize: number,
  problems: Problems,
): Promise<AttrEntry[]> {
  const count = Math.floor(section.length / entrySize);
  if (entrySize < 64 + SECTION || !(count > 0)) {
    throw new InputError(`${name} has a damaged header: it lists no event, so its records cannot be read.`);
  }
  if (count > LIMITS.events || section.length > LIMITS.sectionBytes) throw tooManyEvents();
  const reader = new Reader(await source.read(section.position, section.length), little);
  const entries: AttrEntry[] = [];
  let idBytes = 0;
  for (let i = 0; i < count; i++) {
    const attr = parseAttr(reader.bytes(entrySize - SECTION), little);
    const { position, length } = sectionOf(reader);
    const fits = position + length <= source.size && idBytes + length <= Math.min(source.size, LIMITS.eventIds * 8);
    if (fits) idBytes += length;
    else problems.warn("An event's list of ids lies outside the file.", section.position + i * entrySize);
    const ids = new Reader(await readUpTo(source, position, fits ? length : 0), little);
    entries.push({ attr, ids: ids.repeat(ids.left >>> 3, () => ids.u64()) });
  }
  return entries;
}

export function tooManyEvents(): LimitError {
  return new LimitError(`The recording lists more than ${LIMITS.events} events, which is the limit.`);
}

/** The bitmap is an array of the writer's `long`. Features 3 to 7 are always written, which tells its width. */
function readBitmap(reader: Reader): number[] {
  const start = reader.at;
  const readAs = (width: number): number[] => {
    reader.at = start;
    return reader
      .repeat(32 / width, () => setBits(reader.unsigned(width)))
      .flatMap((bits, word) => bits.map((bit) => 8 * width * word + bit));
  };
  const narrow = readAs(4);
  return [3, 4, 5, 6, 7].every((bit) => narrow.includes(bit)) ? narrow : readAs(8);
}

/** Tells a finished file without records from one whose perf was killed. A record's header makes a huge offset. */
async function startsWithFeatureTable(source: ByteSource, position: number, little: boolean): Promise<boolean> {
  const reader = new Reader(await readUpTo(source, position, SECTION), little);
  if (reader.left < SECTION) return false;
  const first = sectionOf(reader);
  return first.position > position && first.position + first.length <= source.size;
}

async function readFeatureTable(
  source: ByteSource,
  position: number,
  little: boolean,
  bits: number[],
  problems: Problems,
): Promise<FeatureSection[]> {
  const reader = new Reader(await readUpTo(source, position, bits.length * SECTION), little);
  return bits.flatMap((feature) => {
    const section = reader.left >= SECTION ? sectionOf(reader) : undefined;
    if (section && section.position + section.length <= source.size && section.length <= LIMITS.sectionBytes) {
      return [{ feature, ...section }];
    }
    problems.warn(
      'The file is cut short or damaged after its samples, so some of its description is missing.',
      position,
    );
    return [];
  });
}

async function readEventTypes(
  source: ByteSource,
  { position, length }: Range,
  little: boolean,
): Promise<Map<bigint, string>> {
  const ENTRY = 72;
  const reader = new Reader(await readUpTo(source, position, Math.min(length, ENTRY * LIMITS.events)), little);
  return new Map(reader.repeat(Math.floor(reader.left / ENTRY), () => [reader.u64(), cString(reader.bytes(64))]));
}
