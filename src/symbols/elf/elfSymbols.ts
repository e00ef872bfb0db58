import { partitionPoint } from '../../columns/arrays';
import { type Bytes, cString } from '../../io/bytes';
import type { Reader } from '../../io/reader';
import { memorySource } from '../../io/source';
import { joinWords, splitWords } from '../../values/words';
import { BINDING, SymbolList, SymbolTable } from '../symbolTable';
import { ElfFile, expandSection, SECTION_FLAG, SECTION_TYPE, type Section } from './elfFile';

const TYPE = { label: 0, object: 1, function: 2, indirectFunction: 10 };
const BINDINGS = [BINDING.local, BINDING.global, BINDING.weak];
const MACHINE_ARM = 40;

/** The bytes before the first PLT entry, and of each entry, by ELF machine. */
const PLT_LAYOUTS: Record<number, [header: number, entry: number]> = {
  3: [16, 16],
  62: [16, 16],
  22: [32, 32],
  40: [20, 12],
  183: [32, 16],
  243: [32, 16],
  258: [32, 16],
};

export interface ElfSymbols {
  readonly table: SymbolTable;
  addressOf(name: string): bigint | undefined;
  /** Where functions of Thumb code start. */
  readonly thumbStarts: ReadonlySet<bigint>;
}

/** One symbol section and its strings. */
class SymbolSection {
  readonly count: number;
  private readonly entrySize: number;

  private constructor(
    readonly elf: ElfFile,
    private readonly entries: Reader,
    private readonly strings: Uint8Array,
  ) {
    this.entrySize = elf.wordBytes === 8 ? 24 : 16;
    this.count = Math.floor(entries.left / this.entrySize);
  }

  static async of(elf: ElfFile, type: number): Promise<SymbolSection[]> {
    const section = elf.sections.find((each) => each.type === type);
    const strings = section && elf.sections[section.link];
    return strings ? [new SymbolSection(elf, await elf.read(section), (await elf.read(strings)).data)] : [];
  }

  nameAt(index: number): string {
    return index < this.count ? cString(this.strings.subarray(this.u32(index, 0))) : '';
  }

  firstLetter(index: number): number {
    return this.strings[this.u32(index, 0)] ?? 0;
  }

  entry(index: number): { low: number; high: number; size: number; info: number; visibility: number; section: number } {
    const { view, little } = this.entries;
    const isWide = this.entrySize === 24;
    const infoAt = index * this.entrySize + (isWide ? 4 : 12);
    return {
      low: this.u32(index, isWide ? (little ? 8 : 12) : 4),
      high: isWide ? this.u32(index, little ? 12 : 8) : 0,
      size: this.u32(index, isWide ? (little ? 16 : 20) : 8),
      info: view.getUint8(infoAt),
      visibility: view.getUint8(infoAt + 1) & 3,
      section: view.getUint16(infoAt + 2, little),
    };
  }

  private u32(index: number, offset: number): number {
    return this.entries.view.getUint32(index * this.entrySize + offset, this.entries.little);
  }
}

/** The symbols of one build, which may be spread over a binary and its debug file. */
export async function readElfSymbols(files: readonly ElfFile[], keepsIsaMarks = false): Promise<ElfSymbols> {
  const binary = files.find((elf) => elf.hasCode) ?? files[0];
  const unstripped = files.find((elf) => elf.section('.symtab'));
  const withSymbols = unstripped ?? (await miniDebugInfo(binary));
  const dynamic = await SymbolSection.of(binary, SECTION_TYPE.dynamicSymbols);
  // A whole symbol table repeats the dynamic one; MiniDebugInfo leaves those out.
  const sections = [
    ...(withSymbols ? await SymbolSection.of(withSymbols, SECTION_TYPE.symbols) : []),
    ...(unstripped ? [] : dynamic),
  ];
  const descriptorSection = binary.section('.opd');
  const descriptors = descriptorSection && (await binary.read(descriptorSection));
  const list = new SymbolList(sections.reduce((sum, { count }) => sum + count, 0));
  const thumbStarts = new Set<bigint>();
  const firstEntries: number[] = [];
  for (const symbols of sections) {
    firstEntries.push(list.count);
    addSymbols(symbols, { list, thumbStarts, descriptors, keepsIsaMarks });
  }
  const firstStub = list.count;
  if (dynamic.length > 0) await addPltEntries(binary, dynamic[0], list);
  const nameOf = (entry: number): string =>
    entry < firstStub
      ? sections[partitionPoint(sections.length, (i) => firstEntries[i] <= entry) - 1].nameAt(list.tags[entry])
      : `${dynamic[0].nameAt(list.tags[entry])}@plt`;
  return { table: new SymbolTable(list, nameOf), thumbStarts, addressOf: (name) => addressOf(sections, name) };
}

interface SymbolSink {
  readonly list: SymbolList;
  readonly thumbStarts: Set<bigint>;
  readonly descriptors?: Reader;
  readonly keepsIsaMarks: boolean;
}

function addSymbols(symbols: SymbolSection, { list, thumbStarts, descriptors, keepsIsaMarks }: SymbolSink): void {
  const { elf } = symbols;
  const ends = elf.sections.map(({ address, size }) => Number((address + BigInt(size)) & 0xffffffffn));
  const listedTypes = elf.sections.map((section) => typesListedIn(elf, section));
  for (let index = 1; index < symbols.count; index++) {
    let { low, high, size, info, visibility, section } = symbols.entry(index);
    const type = info & 15;
    const letter = symbols.firstLetter(index);
    if (section >= listedTypes.length || !(listedTypes[section] & (1 << type)) || letter === 0) continue;
    if (type === TYPE.label && visibility !== 0 && visibility !== 3) continue;
    // Names that start with $ mark the kind of code, on Arm and RISC-V.
    if (type === TYPE.label && letter === 0x24 && !(keepsIsaMarks && symbols.nameAt(index).length > 2)) continue;
    if (descriptors && elf.sections[section].name === '.opd') {
      // A ppc64 ELFv1 function symbol names a descriptor, whose first word is the code's address.
      [low, high] = splitWords(descriptors.from(Number(joinWords(low, high) - elf.sections[section].address)).u64());
    } else if (elf.machine === MACHINE_ARM && type === TYPE.function && low & 1) {
      thumbStarts.add(BigInt(--low));
    }
    list.add(low, high, size, BINDINGS[info >> 4] ?? BINDING.global, (ends[section] - low) >>> 0, index);
  }
}

/** A bit for each `TYPE`. */
function typesListedIn(elf: ElfFile, { flags, name }: Section): number {
  // A kernel module's sections are placed apart, and its mapping gives the place of .text alone.
  if (!(flags & SECTION_FLAG.allocated) || (elf.isRelocatable && name !== '.text')) return 0;
  return (
    (1 << TYPE.function) | (1 << TYPE.object) | (1 << TYPE.indirectFunction) | (+/text|data/.test(name) << TYPE.label)
  );
}

function addressOf(sections: SymbolSection[], name: string): bigint | undefined {
  for (const symbols of sections) {
    for (let index = 1; index < symbols.count; index++) {
      if (symbols.firstLetter(index) !== name.charCodeAt(0) || symbols.nameAt(index) !== name) continue;
      const { low, high } = symbols.entry(index);
      return joinWords(low, high);
    }
  }
  return undefined;
}

async function miniDebugInfo(elf: ElfFile): Promise<ElfFile | undefined> {
  const section = elf.section('.gnu_debugdata');
  return section && ElfFile.open(elf.name, memorySource(await expandSection((await elf.read(section)).data as Bytes)));
}

async function addPltEntries(elf: ElfFile, dynamic: SymbolSection, list: SymbolList): Promise<void> {
  const relocations = elf.section('.rela.plt') ?? elf.section('.rel.plt');
  // With indirect branch tracking, calls go through a second table that has no header.
  const stubs = elf.section('.plt.sec') ?? elf.section('.plt');
  const layout = PLT_LAYOUTS[elf.machine];
  if (!relocations || !stubs || !layout) return;
  const reader = await elf.read(relocations);
  const words = relocations.name === '.rela.plt' ? 3 : 2;
  const slots = reader.repeat(Math.floor(reader.left / (words * elf.wordBytes)), () =>
    reader.repeat(words, () => reader.unsigned(elf.wordBytes)),
  );
  // Stubs lie in the order of their GOT slots, which need not be that of the relocations.
  slots
    .sort(([a], [b]) => Number(a - b))
    .forEach(([, info], slot) => {
      const offset = (stubs.name === '.plt' ? layout[0] : 0) + slot * layout[1];
      const symbol = Number(info >> (elf.wordBytes === 8 ? 32n : 8n));
      if (offset >= stubs.size || !dynamic.nameAt(symbol)) return;
      list.add(...splitWords(stubs.address + BigInt(offset)), layout[1], BINDING.global, 0, symbol);
    });
}
