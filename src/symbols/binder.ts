import type { Features } from '../format/features';
import { baseName } from '../io/bytes';
import { messageOf } from '../io/errors';
import type { PlainFile } from '../io/unwrap';
import type { ElfFile } from './elf/elfFile';
import { elfImage, embeddedImage, type Image, kernelBias, plainImage } from './image';
import { buildIdKey, type Library } from './library';
import { packedKey } from './packedNames';
import { SymbolPool } from './symbolPool';
import { SymbolTable } from './symbolTable';
import { type Kallsyms, parseKallsyms } from './textSymbols';

export interface Binding {
  readonly image?: Image;
  /** Where the names come from, and how they were matched. */
  readonly origin?: string;
  /** The match rests on a file's name alone. */
  readonly isByName?: boolean;
  /** Why a file that looked right was not used. */
  readonly refusal?: string;
}

export interface LibraryQuery extends Pick<Library, 'path' | 'kind' | 'buildId' | 'inode' | 'is32Bit'> {
  /** As `Features.host`. */
  readonly host: string;
}

export interface Located<File = PlainFile> {
  readonly files: readonly File[];
  /** Why the file at the recorded path is not among them. */
  readonly refusal?: string;
}

/** Finds a library's files on the machine that Perflens was started on. */
export type Locator = (library: LibraryQuery) => Promise<Located>;

/** Decides which names belong to each library of a recording. */
export class Binder {
  private readonly bindings = new Map<Library, Promise<Binding>>();
  private readonly imagesByFile = new Map<ElfFile, Promise<Image>>();
  private readonly located = new Map<Library, Promise<{ pool: SymbolPool; refusal?: string }>>();
  private recordedKallsyms?: Kallsyms;

  constructor(
    private readonly pool: SymbolPool,
    private readonly features: Features,
    /** Asked late, as the file may still be loading. */
    private readonly kernel: () => Library | undefined,
    /** False for a file of another architecture. */
    private readonly fits: (elf: ElfFile) => boolean,
    private readonly locator?: Locator,
  ) {}

  bind(library: Library): Promise<Binding> {
    return this.bindings.getOrInsertComputed(library, async () => {
      const given = await this.match(library, this.pool);
      if (given.image?.table.length || !this.locator) return given;
      // Kernel modules are named by the kernel's kallsyms.
      const kernel = this.kernel();
      for (const owner of [library, ...(library.kind === 'module' && kernel ? [kernel] : [])]) {
        const located = await this.match(library, (await this.locate(owner)).pool);
        if (located.image) return { ...located, isByName: false, refusal: given.refusal };
      }
      return { ...given, refusal: given.refusal ?? (await this.locate(library)).refusal };
    });
  }

  /** A pool for one library alone: the locator vouches for its files, which must not name a namesake elsewhere. */
  private locate(library: Library): Promise<{ pool: SymbolPool; refusal?: string }> {
    return this.located.getOrInsertComputed(library, async () => {
      const pool = new SymbolPool();
      let { files = [], refusal } = (await this.locator?.({ ...library, host: this.features.host })) ?? {};
      for (const file of files) refusal = (await pool.add(file)) ?? refusal;
      return { pool, refusal };
    });
  }

  private async match(library: Library, pool: SymbolPool): Promise<Binding> {
    if (library.kind === 'memory') return {};
    if (library.kind === 'generated') {
      return {
        image: plainImage(SymbolTable.of([{ address: 0n, size: 2 ** 32, name: library.path }]), 'mapping'),
        origin: 'the recording',
      };
    }
    const given = library.kind === 'jit' ? this.matchPerfMap(library, pool) : await this.matchElf(library, pool);
    if (given.image?.table.length) return given;
    const other = this.matchStored(library, pool) ?? this.matchKallsyms(library, pool);
    return other.image ? { ...other, refusal: given.refusal } : { ...other, ...given };
  }

  private matchPerfMap({ path }: Library, pool: SymbolPool): Binding {
    const own = pool.perfMaps.get(Number(/\d+/.exec(path)?.[0]));
    const map = own ?? pool.perfMaps.get(0);
    return map ? { image: plainImage(map.table), origin: map.name, isByName: !own } : {};
  }

  private async matchElf(library: Library, pool: SymbolPool): Promise<Binding> {
    const { buildId, path, kind } = library;
    const named = pool.named(fileNameOf(library));
    const fitting = named.filter(this.fits);
    const [closest] = fitting.toSorted((a, b) => sharedFolders(b.name, path) - sharedFolders(a.name, path));
    const byName = closest?.buildId ? pool.withBuildId(closest.buildId) : fitting.filter((elf) => elf === closest);
    const matching = buildId ? pool.withBuildId(buildId) : byName;
    if (matching.length === 0) {
      if (named.length === 0) return {};
      const reason = buildId
        ? `its build id is ${named[0].buildId ?? 'missing'}, and the recording has ${buildId}`
        : 'it is for another architecture';
      return { refusal: `${named[0].name} is not the ${baseName(path)} that was recorded: ${reason}.` };
    }
    // A binary and its debug file may come one from the user and one from this machine.
    const build = matching[0].buildId;
    const located = build && kind !== 'kernel' ? (await this.locate(library)).pool.withBuildId(build) : [];
    const files = [...new Set([...matching, ...(build ? this.pool.withBuildId(build) : []), ...located])];
    try {
      const image = await this.imagesByFile.getOrInsertComputed(files[0], () => elfImage(files, library));
      return {
        image,
        origin: [...new Set(files.map(({ name }) => name))].join(', '),
        isByName: !buildId && located.length === 0,
      };
    } catch (error) {
      return { refusal: `${files[0].name} is damaged, and was not used: ${messageOf(error)}.` };
    }
  }

  private matchStored(library: Library, pool: SymbolPool): Binding | undefined {
    const packed = pool.packed.get(packedKey(library));
    if (packed) return { image: packed, origin: 'the packed names' };
    const embedded = this.features.embeddedSymbols.find(
      ({ path, symbols }) => path === library.path && symbols.length > 0,
    );
    const image =
      embedded && (library.kind === 'jit' ? plainImage(SymbolTable.of(embedded.symbols)) : embeddedImage(embedded));
    return image && { image, origin: 'the recording' };
  }

  private matchKallsyms(library: Library, pool: SymbolPool): Binding {
    const { features } = this;
    const kernel = this.kernel();
    if (library.kind !== 'kernel' && library.kind !== 'module') return {};
    if (features.kallsyms) {
      try {
        this.recordedKallsyms ??= parseKallsyms(features.kallsyms);
        return { image: plainImage(this.recordedKallsyms.table), origin: 'the recording' };
      } catch {
        // Recorded without permission; a file may still name the kernel.
      }
    }
    const wanted = kernel?.buildId && buildIdKey(kernel.buildId);
    const biasOf = ({ addressOf }: Kallsyms): bigint => (kernel ? kernelBias(kernel, addressOf) : 0n);
    const candidates = pool.kallsyms.filter((each) =>
      each.buildId && wanted ? each.buildId === wanted : fitOf(kernel, each) !== 'wrong',
    );
    const file =
      candidates.find((each) => each.buildId && biasOf(each) === 0n) ??
      candidates.find((each) => biasOf(each) === 0n) ??
      candidates[0];
    if (!file)
      return pool.kallsyms.length > 0
        ? { refusal: `${pool.kallsyms[0].name} is from another kernel than the recorded one, or is incomplete.` }
        : {};
    const bias = biasOf(file);
    // Modules move apart from the kernel, so only a list from the same boot can name them.
    if (library.kind === 'module' && bias !== 0n)
      return { refusal: `${file.name} is from another boot, so it cannot name kernel modules.` };
    return {
      image: plainImage(file.table, 'absolute', bias),
      origin: file.name,
      isByName: !file.buildId && bias !== 0n && fitOf(kernel, file) !== 'exact',
    };
  }
}

function fileNameOf({ kind, path }: Library): string {
  return kind === 'kernel' ? 'vmlinux' : baseName(path).replace(/ \(deleted\)$|(?<=\.ko)\.\w+$/, '');
}

/** How many times a file of the pool comes into question for a library. */
export function countOffers(pool: SymbolPool, libraries: readonly Library[]): number {
  return libraries.reduce(
    (sum, library) => sum + pool.named(fileNameOf(library)).length + pool.withBuildId(library.buildId ?? '').length,
    pool.textCount,
  );
}

/** How many folders two paths agree in, from their ends. */
function sharedFolders(a: string, b: string): number {
  const [first, second] = [a, b].map((path) => path.split('/').slice(0, -1).reverse());
  const differing = first.findIndex((folder, i) => folder !== second[i]);
  return differing < 0 ? first.length : differing;
}

/** A list has no build id, but its size and place can rule a kernel out. */
function fitOf(kernel: Library | undefined, { addressOf }: Kallsyms): 'exact' | 'possible' | 'wrong' {
  if (!kernel?.anchor?.name || !kernel.anchor.address) return 'possible';
  const bias = kernelBias(kernel, addressOf);
  // KASLR moves the kernel by whole pages, and never to the other half of the address space.
  if (bias % 4096n !== 0n || BigInt.asIntN(48, bias) !== bias) return 'wrong';
  const [start, textEnd, dataEnd] = [kernel.anchor.name, '_etext', '_edata'].map(addressOf);
  if (textEnd === undefined && dataEnd === undefined) return 'possible';
  if (start === undefined) return 'wrong';
  if (kernel.extent === undefined) return 'possible';
  const end = start + kernel.extent;
  if (end === textEnd || end === dataEnd) return 'exact';
  // A list of the same boot may have been cut down to its functions.
  return bias === 0n && dataEnd === undefined && (textEnd as bigint) < end ? 'possible' : 'wrong';
}
