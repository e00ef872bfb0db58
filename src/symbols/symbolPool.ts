import { baseName } from '../io/bytes';
import { InputError, messageOf } from '../io/errors';
import { LIMITS } from '../io/limits';
import type { PlainFile } from '../io/unwrap';
import { ElfFile, isElf } from './elf/elfFile';
import type { Image } from './image';
import { buildIdKey } from './library';
import { isPackedNames, unpackNames } from './packedNames';
import type { SymbolTable } from './symbolTable';
import { type Kallsyms, parseKallsyms, parsePerfMap, textSymbolKind } from './textSymbols';

export interface KallsymsFile extends Kallsyms {
  readonly name: string;
  /** Known where the file lies in a build id cache. */
  readonly buildId?: string;
}

export function isSymbolFile({ name, head }: PlainFile): boolean {
  return isElf(head) || isPackedNames(head) || textSymbolKind(name, head) !== undefined;
}

/** The name of the library that a file stands for. In a build id cache, that is a folder's name. */
function libraryNameOf(path: string): string {
  return baseName(path.replace(/\/[0-9a-f]{16,40}\/(elf|debug|vdso)$/, '')).replace(/\.(debug|dbg)$/, '');
}

/** The symbol files at hand, indexed for matching. Later files come first. */
export class SymbolPool {
  readonly kallsyms: KallsymsFile[] = [];
  /** By pid, or under 0 for a file whose name gives none. */
  readonly perfMaps = new Map<number, { name: string; table: SymbolTable }>();
  readonly packed = new Map<string, Image>();
  /** Of the files that are not ELF. */
  textCount = 0;
  private readonly byBuildId = new Map<string, ElfFile[]>();
  private readonly byName = new Map<string, ElfFile[]>();

  /** Returns why the file was not taken, if it was not. `elf` spares opening it again. */
  async add(file: PlainFile & { readonly elf?: ElfFile }): Promise<string | undefined> {
    try {
      if (isElf(file.head)) this.addElf(file.elf ?? (await ElfFile.open(file.name, file.source)));
      else await this.addText(file);
      return undefined;
    } catch (error) {
      return `${file.name} was not used: ${messageOf(error).replace(/\.$/, '')}.`;
    }
  }

  withBuildId(buildId: string): ElfFile[] {
    return this.byBuildId.get(buildIdKey(buildId)) ?? [];
  }

  named(name: string): ElfFile[] {
    return this.byName.get(name) ?? [];
  }

  private addElf(elf: ElfFile): void {
    if (elf.buildId) this.byBuildId.getOrInsert(buildIdKey(elf.buildId), []).unshift(elf);
    this.byName.getOrInsert(libraryNameOf(elf.name).replace(/^vmlinux.*/, 'vmlinux'), []).unshift(elf);
  }

  private async addText({ name, head, source }: PlainFile): Promise<void> {
    if (source.size > LIMITS.symbolTextBytes)
      throw new InputError(`it is past the limit of ${LIMITS.symbolTextBytes / 2 ** 20} MiB`);
    const bytes = await source.read(0, source.size);
    if (isPackedNames(head)) {
      for (const [key, image] of unpackNames(bytes)) this.packed.set(key, image);
    } else if (textSymbolKind(name, head) === 'kallsyms') {
      this.kallsyms.unshift({ ...parseKallsyms(bytes), name, buildId: /\/([0-9a-f]{40})\/kallsyms$/.exec(name)?.[1] });
    } else {
      this.perfMaps.set(Number(/perf-(\d+)/.exec(baseName(name))?.[1] ?? 0), { name, table: parsePerfMap(bytes) });
    }
    this.textCount++;
  }
}
