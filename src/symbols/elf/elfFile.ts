import { type Bytes, concatBytes, hasMagic } from '../../io/bytes';
import { compressionOf, inflateRaw } from '../../io/decompress';
import { InputError } from '../../io/errors';
import { LIMITS } from '../../io/limits';
import { Reader, Truncated } from '../../io/reader';
import { type ByteSource, memorySource, readUpTo } from '../../io/source';

export interface Section {
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  readonly address: bigint;
  readonly offset: number;
  readonly size: number;
  readonly link: number;
}

export interface Segment {
  readonly offset: number;
  readonly address: bigint;
  readonly fileSize: number;
  readonly memorySize: number;
  readonly isExecutable: boolean;
}

export const SECTION_TYPE = { symbols: 2, note: 7, noBits: 8, dynamicSymbols: 11 } as const;
export const SECTION_FLAG = { allocated: 2, executable: 4, compressed: 0x800 } as const;
const SEGMENT_TYPE = { load: 1, note: 4 };
const NOTE_BUILD_ID = 3;

export function isElf(head: Uint8Array): boolean {
  return hasMagic(head, '\x7fELF');
}

/** An ELF file of any class and byte order. Only the headers are read until more is asked for. */
export class ElfFile {
  sections: Section[] = [];
  segments: Segment[] = [];
  entry = 0;
  buildId?: string;

  private constructor(
    readonly name: string,
    private readonly source: ByteSource,
    readonly little: boolean,
    readonly wordBytes: number,
    readonly isRelocatable: boolean,
    readonly machine: number,
  ) {}

  static async open(name: string, source: ByteSource): Promise<ElfFile> {
    const head = await readUpTo(source, 0, 64);
    if (!isElf(head) || ![1, 2].includes(head[4]) || ![1, 2].includes(head[5]))
      throw new InputError('its ELF header is damaged');
    const reader = new Reader(head, head[5] === 1, 16);
    const elf = new ElfFile(name, source, reader.little, 4 * head[4], reader.u16() === 1, reader.u16());
    reader.skip(4);
    elf.entry = elf.size(reader);
    const [segmentsAt, sectionsAt] = reader.repeat(2, () => elf.size(reader));
    reader.skip(6);
    const [segmentSize, segmentCount, sectionSize, sectionCount, namesIndex] = reader.repeat(5, () => reader.u16());
    const segments = await elf.readTable(segmentsAt, segmentSize, segmentCount, (entry) => elf.parseSegment(entry));
    const sections = await elf.readTable(sectionsAt, sectionSize, sectionCount, (entry) => elf.parseSection(entry));
    const names = sections[namesIndex]
      ? await elf.range(sections[namesIndex].offset, sections[namesIndex].size)
      : new Uint8Array();
    elf.sections = sections.map(({ nameAt, ...section }) => ({
      ...section,
      name: nameAt < names.length ? new Reader(names.subarray(nameAt, nameAt + 256), true).text() : '',
    }));
    const loads = segments.filter(({ type }) => type === SEGMENT_TYPE.load);
    elf.segments = elf.hasCode ? loads : laidOutAgain(loads);
    const noteSections = elf.sections.filter(({ type }) => type === SECTION_TYPE.note);
    const noteSegments = segments
      .filter(({ type }) => type === SEGMENT_TYPE.note)
      .map(({ offset, fileSize }) => ({ offset, size: fileSize }));
    for (const { offset, size } of (noteSections.length > 0 ? noteSections : noteSegments).slice(0, 32)) {
      elf.buildId ??= buildIdInNotes(new Reader(await elf.range(offset, Math.min(size, 2 ** 16)), elf.little));
    }
    return elf;
  }

  /** False for a separate debug file. */
  get hasCode(): boolean {
    return !this.sections.some(({ type, flags }) => type === SECTION_TYPE.noBits && flags & SECTION_FLAG.executable);
  }

  section(name: string): Section | undefined {
    return this.sections.find((section) => section.name === name && section.type !== SECTION_TYPE.noBits);
  }

  /** The contents, expanded if they are compressed. */
  async read(section: Section): Promise<Reader> {
    const reader = new Reader(await this.range(section.offset, section.size), this.little);
    if (!(section.flags & SECTION_FLAG.compressed)) return reader;
    return new Reader(await expandSection(reader.data.subarray(3 * this.wordBytes) as Bytes), this.little);
  }

  /** The loaded bytes from an address on, as far as the file has them. */
  async bytesAt(address: bigint, length: number): Promise<Uint8Array> {
    const segment = this.segments.find((each) => address >= each.address && address - each.address < each.fileSize);
    if (!segment || !this.hasCode) return new Uint8Array();
    const offset = Number(address - segment.address);
    return readUpTo(this.source, segment.offset + offset, Math.min(length, segment.fileSize - offset));
  }

  private size(reader: Reader): number {
    return Number(reader.unsigned(this.wordBytes));
  }

  private range(offset: number, size: number): Promise<Bytes> {
    if (offset + size > this.source.size) throw new Truncated();
    if (size > LIMITS.sectionBytes) throw sectionTooLarge();
    return this.source.read(offset, size);
  }

  private async readTable<T>(offset: number, size: number, count: number, parse: (entry: Reader) => T): Promise<T[]> {
    const reader = new Reader(await this.range(offset, size * count), this.little);
    return reader.repeat(count, () => parse(reader.part(size)));
  }

  private parseSegment(entry: Reader): Segment & { type: number; alignment: number } {
    const type = entry.u32();
    const earlyFlags = this.wordBytes === 8 ? entry.u32() : undefined;
    const [offset, address] = [this.size(entry), entry.unsigned(this.wordBytes)];
    const [, fileSize, memorySize] = entry.repeat(3, () => this.size(entry));
    const isExecutable = ((earlyFlags ?? entry.u32()) & 1) === 1;
    return { type, offset, address, fileSize, memorySize, isExecutable, alignment: this.size(entry) };
  }

  private parseSection(entry: Reader): Omit<Section, 'name'> & { nameAt: number } {
    const [nameAt, type, flags, address] = [entry.u32(), entry.u32(), this.size(entry), entry.unsigned(this.wordBytes)];
    return { nameAt, type, flags, address, offset: this.size(entry), size: this.size(entry), link: entry.u32() };
  }
}

/** A debug file has lost its segments' offsets. A linker gives each the first free one that matches its address. */
function laidOutAgain(segments: (Segment & { alignment: number })[]): Segment[] {
  let free = 0n;
  return segments.map((segment) => {
    const alignment = BigInt(segment.alignment || 1);
    const offset = free + ((((segment.address - free) % alignment) + alignment) % alignment);
    free = offset + BigInt(segment.memorySize);
    return { ...segment, offset: Number(offset), fileSize: segment.memorySize };
  });
}

export function buildIdInNotes(notes: Reader): string | undefined {
  const padded = (length: number): number => Math.ceil(length / 4) * 4;
  while (notes.left >= 12) {
    const [nameSize, size, type] = notes.repeat(3, () => notes.u32());
    if (padded(nameSize) + size > notes.left) break;
    const owner = notes.bytes(padded(nameSize));
    const contents = notes.bytes(Math.min(notes.left, padded(size))).subarray(0, size);
    if (type === NOTE_BUILD_ID && hasMagic(owner, 'GNU\0')) return contents.toHex();
  }
  return undefined;
}

function sectionTooLarge(): InputError {
  return new InputError(`it has a section past the limit of ${LIMITS.sectionBytes / 2 ** 30} GiB`);
}

/** zstd and xz are known by their magic; anything else is zlib. */
export async function expandSection(bytes: Bytes): Promise<Bytes> {
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of compressionOf(bytes)?.expand(memorySource(bytes)) ??
    inflateRaw(memorySource(bytes.subarray(2)))) {
    size += part.length;
    if (size > LIMITS.sectionBytes) throw sectionTooLarge();
    parts.push(part.slice());
  }
  return concatBytes(parts);
}
