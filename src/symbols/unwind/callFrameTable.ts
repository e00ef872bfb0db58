import { partitionPoint } from '../../columns/arrays';
import { hasMagic } from '../../io/bytes';
import { InputError, unlessDamaged } from '../../io/errors';
import { Reader } from '../../io/reader';
import type { ElfFile } from '../elf/elfFile';
import type { Image } from '../image';
import { type CommonEntry, FrameInterpreter } from './frameProgram';
import { type FrameRule, SAVED } from './frameRule';

interface FunctionEntry {
  readonly start: number;
  readonly end: number;
  readonly interpreter: FrameInterpreter;
  readonly program: Reader;
}

/** The functions by address, each with the place of its entry in the section. */
interface Directory {
  readonly count: number;
  readonly isLinked?: boolean;
  startOf(index: number): number;
  placeOf(index: number): number;
}

/** Version 1, a 32-bit pointer and count, and a table of 32-bit offsets: what every linker writes. */
const USUAL_DIRECTORY = '\x01\x1b\x03\x3b';
const POINTER_RELATIVE = 0x10;

/** The call-frame information of one `.eh_frame` or `.debug_frame` section. Damage costs the entries that it hits. */
class CallFrameTable {
  private readonly interpreters = new Map<number, FrameInterpreter>();

  constructor(
    private readonly section: Reader,
    private readonly isEh: boolean,
    private readonly sectionAddress: number,
    private readonly wordBytes: number,
    private directory?: Directory,
  ) {}

  ruleAt(address: number): FrameRule | undefined {
    this.directory ??= this.index();
    const { count, startOf, placeOf, isLinked } = this.directory;
    if (count === 0) return undefined;
    const index = Math.max(0, partitionPoint(count, (i) => startOf(i) <= address) - 1);
    const entry = this.functionAt(placeOf(index));
    if (isLinked && entry?.start !== startOf(index)) {
      // The linker's directory is damaged.
      this.directory = undefined;
      return this.ruleAt(address);
    }
    if (!entry || address < entry.start || address >= entry.end) return undefined;
    return unlessDamaged(() => entry.interpreter.run(entry.program, entry.start, address));
  }

  private index(): Directory {
    const functions: { start: number; place: number }[] = [];
    for (let place: number | undefined = 0; place !== undefined; place = this.header(this.section.from(place))?.end) {
      const start = this.functionAt(place)?.start ?? 0;
      if (start > 0) functions.push({ start, place });
    }
    functions.sort((a, b) => a.start - b.start);
    return { count: functions.length, startOf: (i) => functions[i].start, placeOf: (i) => functions[i].place };
  }

  private functionAt(place: number): FunctionEntry | undefined {
    const reader = this.section.from(place);
    const { end = 0, commonAt } = this.header(reader) ?? {};
    return commonAt === undefined ? undefined : unlessDamaged(() => this.functionEntry(reader, commonAt, end));
  }

  /** `commonAt` is missing where the entry is itself a common one. */
  private header(reader: Reader): { end: number; commonAt?: number } | undefined {
    return unlessDamaged(() => {
      const short = reader.u32();
      const isLong = short === 0xffffffff;
      const length = isLong ? reader.size() : short;
      const idAt = reader.at;
      if (length > reader.left) return undefined;
      if (length < 4) return { end: idAt + length };
      const id = isLong && !this.isEh ? Number(reader.signed(8)) : reader.i32();
      return { end: idAt + length, commonAt: id === (this.isEh ? 0 : -1) ? undefined : this.isEh ? idAt - id : id };
    });
  }

  private functionEntry(reader: Reader, commonAt: number, programEnd: number): FunctionEntry {
    const interpreter = this.interpreters.getOrInsertComputed(commonAt, () => {
      const entry = this.commonEntry(commonAt);
      return new FrameInterpreter(entry, (program) => this.pointer(program, entry.pointerEncoding));
    });
    const { common } = interpreter;
    const start = this.pointer(reader, common.pointerEncoding);
    const end = start + this.pointer(reader, common.pointerEncoding & 15);
    if (common.hasAugmentation) reader.skip(reader.uleb());
    const { data, little, at, view } = reader;
    return { start, end, interpreter, program: new Reader(data.subarray(0, programEnd), little, at, view) };
  }

  private commonEntry(at: number): CommonEntry {
    const reader = this.section.from(at);
    const header = this.header(reader);
    if (!header || header.commonAt !== undefined) throw new InputError('no common entry');
    const version = reader.u8();
    const augmentation = new Reader(reader.data.subarray(reader.at, reader.at + 16), true).text();
    reader.skip(augmentation.length + (version >= 4 ? 3 : 1));
    const [codeScale, dataScale, returnRegister] = [
      reader.uleb(),
      reader.sleb(),
      version === 1 ? reader.u8() : reader.uleb(),
    ];
    const hasAugmentation = augmentation.startsWith('z');
    const extra = reader.part(hasAugmentation ? reader.uleb() : 0);
    let pointerEncoding = 0;
    for (const letter of augmentation) {
      if (letter === 'R') pointerEncoding = extra.u8();
      else if (letter === 'L') extra.u8();
      else if (letter === 'P') this.pointer(extra, extra.u8());
    }
    const program = reader.part(header.end - reader.at);
    return {
      codeScale,
      dataScale,
      returnRegister,
      hasAugmentation,
      pointerEncoding,
      program,
      isSignalFrame: augmentation.includes('S'),
    };
  }

  private pointer(reader: Reader, encoding: number): number {
    const base = (encoding & 0x70) === POINTER_RELATIVE ? this.sectionAddress + reader.at : 0;
    const isSigned = (encoding & 8) !== 0;
    if ((encoding & 7) === 1) return base + (isSigned ? reader.sleb() : reader.uleb());
    const bytes = encoding & 7 ? 2 ** ((encoding & 7) - 1) : this.wordBytes;
    if (bytes === 4) return base + (isSigned ? reader.i32() : reader.u32());
    return base + Number(isSigned ? reader.signed(bytes) : reader.unsigned(bytes));
  }
}

/** The linker's directory of `.eh_frame`, which spares reading the entries of code that never ran. */
async function linkedDirectory(elf: ElfFile, framesAddress: number): Promise<Directory | undefined> {
  const section = elf.section('.eh_frame_hdr');
  const contents = section && (await elf.read(section).catch(() => undefined));
  if (!contents || contents.left < 12 || !hasMagic(contents.data, USUAL_DIRECTORY)) return undefined;
  const { view, little } = contents;
  const base = Number(section.address);
  const count = view.getUint32(8, little);
  const addressAt = (offset: number): number => base + view.getInt32(offset, little);
  return count > 0 && 12 + 8 * count <= contents.left
    ? {
        count,
        isLinked: true,
        startOf: (i) => addressAt(12 + 8 * i),
        placeOf: (i) => addressAt(16 + 8 * i) - framesAddress,
      }
    : undefined;
}

export type RuleFinder = (address: number) => FrameRule | undefined;

/** glibc's loader starts every program in a few instructions that have no rule. */
const ENTRY_BYTES = 64;
const OUTERMOST: FrameRule = {
  cfaRegister: 0,
  cfaOffset: 0,
  returnRegister: 0,
  isSignalFrame: false,
  saved: [{ register: 0, how: SAVED.undefined, value: 0 }],
};

/** Undefined where the image has neither a binary nor any rules. */
export async function loadRules({ files, rules }: Image, isLoader: boolean): Promise<RuleFinder | undefined> {
  if (rules) return (address) => rules.get(address);
  const tables: CallFrameTable[] = [];
  for (const name of ['.eh_frame', '.debug_frame']) {
    const elf = files.find((each) => each.section(name));
    const section = elf?.section(name);
    const contents = section && (await elf?.read(section).catch(() => undefined));
    if (!elf || !contents) continue;
    const [isEh, address] = [name === '.eh_frame', Number(section.address)];
    const directory = isEh ? await linkedDirectory(elf, address) : undefined;
    tables.push(new CallFrameTable(contents, isEh, address, elf.wordBytes, directory));
  }
  const binary = files.find(({ hasCode }) => hasCode);
  if (!binary && tables.length === 0) return undefined;
  const ruleAt: RuleFinder = (address) => tables[0]?.ruleAt(address) ?? tables[1]?.ruleAt(address);
  const entry = isLoader && binary?.entry && !ruleAt(binary.entry) ? binary.entry : Infinity;
  return (address) => ruleAt(address) ?? (address >= entry && address < entry + ENTRY_BYTES ? OUTERMOST : undefined);
}
