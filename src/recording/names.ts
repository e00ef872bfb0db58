import { withRoom } from '../columns/arrays';
import { Dictionary, TripleInterner } from '../columns/interner';
import type { Task } from '../io/task';
import type { Binder, Binding } from '../symbols/binder';
import { type Demangler, isMangled, loadDemangler } from '../symbols/demangle';
import { addressInImage, type Image } from '../symbols/image';
import { type Library, type Mapping, offsetInLibrary, placeInLibrary } from '../symbols/library';
import { hex } from '../values/words';
import type { Locations } from './locations';

/** Code without a symbol is grouped in blocks of this size, which is about a small function. */
const UNNAMED_BLOCK = 256n;
const LOWEST_KERNEL_ADDRESS = 0xffff000000000000n;
const UNKNOWN_CODE = '[unknown]';

export interface FoundSymbol {
  readonly image: Image;
  readonly index: number;
  readonly name: string;
  /** The address within the image, and its distance from the symbol's start. */
  readonly address: bigint;
  readonly offset: number;
}

function blockLabel(mapping: Mapping | undefined, address: bigint): string {
  if (mapping) return placeInLibrary(mapping, offsetInLibrary(mapping, address) & -UNNAMED_BLOCK);
  return address >= LOWEST_KERNEL_ADDRESS ? hex(address & -UNNAMED_BLOCK) : UNKNOWN_CODE;
}

/** The function, or the block of unnamed code, that each location lies in. It lasts until symbols are added. */
export class Names {
  /** Function names, and labels such as `libc.so.6+0x1200` for unnamed code. */
  readonly labels = new Dictionary();
  readonly paths = new Dictionary();
  readonly bindings = new Map<Library, Binding>();
  /** By location. An offset is -1 where there is no symbol. */
  functionOf = new Uint32Array(0);
  offsetOf = new Float64Array(0);
  private readonly functions = new TripleInterner();
  private readonly symbolNames = new Map<Image, Map<number, string>>();
  private demangle?: Demangler;
  private named = 0;
  private readonly otherNames = new Map<number, string[]>();
  /** The locations before this are in `otherNames`. */
  private searched = 0;

  constructor(
    private readonly locations: Locations,
    private readonly binder: Binder,
  ) {}

  get functionCount(): number {
    return this.functions.count;
  }

  /** Indices into `labels` and `paths`. */
  labelId(func: number): number {
    return this.functions.word(func, 0);
  }

  pathId(func: number): number {
    return this.functions.word(func, 1);
  }

  hasSymbol(func: number): boolean {
    return this.functions.word(func, 2) === 1;
  }

  label(func: number): string {
    return this.labels.strings[this.labelId(func)];
  }

  path(func: number): string {
    return this.paths.strings[this.pathId(func)];
  }

  /** `memcpy+0x20`, or `libc.so.6+0x1234` without a symbol. */
  describe(location: number): string {
    const mapping = this.locations.mapping(location);
    const offset = this.offsetOf[location];
    if (offset >= 0) return `${this.label(this.functionOf[location])}+${hex(offset)}`;
    const address = this.locations.address(location);
    return mapping ? placeInLibrary(mapping, offsetInLibrary(mapping, address)) : hex(address);
  }

  /** The function's name as `perf script` prints it. */
  perfName(location: number): string | undefined {
    const mapping = this.locations.mapping(location);
    const symbol = mapping && this.symbolAt(mapping, this.locations.address(location));
    const table = symbol?.image.perfTable;
    const index = table?.find(symbol?.address ?? 0n) ?? -1;
    const rival = index < 0 ? undefined : table?.nameAt(index);
    return rival?.startsWith('$') ? rival : symbol?.name;
  }

  /** By function, the names at its symbol's address: glibc's `memcpy` is one of its `memmove`s. */
  aliases(): Map<number, string[]> {
    const { locations, functionOf } = this;
    for (; this.searched < this.named; this.searched++) {
      const [func, mapping] = [functionOf[this.searched], locations.mapping(this.searched)];
      if (!mapping || this.otherNames.has(func)) continue;
      const symbol = this.symbolAt(mapping, locations.address(this.searched));
      this.otherNames.set(func, symbol?.image.table.namesAt(symbol.index).filter((name) => !isMangled(name)) ?? []);
    }
    return this.otherNames;
  }

  async bind(library: Library): Promise<Binding> {
    const binding = await this.binder.bind(library);
    this.bindings.set(library, binding);
    return binding;
  }

  /** Names the locations that were found since the last call. */
  async update(task: Task): Promise<void> {
    const { locations } = this;
    while (this.named < locations.count) {
      const location = this.named;
      const mapping = locations.mapping(location);
      const address = locations.address(location);
      if (mapping && !this.bindings.has(mapping.library)) await this.bind(mapping.library);
      let symbol = mapping && this.symbolAt(mapping, address);
      if (mapping && symbol && !this.demangle && isMangled(symbol.name)) symbol = await this.lookUp(mapping, address);
      // Another call may have gone on while this one waited.
      if (this.named !== location) continue;
      this.functionOf = withRoom(this.functionOf, location + 1);
      this.offsetOf = withRoom(this.offsetOf, location + 1);
      this.functionOf[location] = this.functions.intern(
        this.labels.intern(symbol?.name ?? blockLabel(mapping, address)),
        this.paths.intern(mapping?.library.path ?? ''),
        Number(!!symbol),
      );
      this.offsetOf[location] = symbol?.offset ?? -1;
      if (++this.named % 1024 === 0) await task.step('Naming code', this.named, locations.count);
    }
  }

  /** The symbol at any address near a mapping, loading what that needs. */
  async lookUp(mapping: Mapping, address: bigint, imageAddress?: bigint): Promise<FoundSymbol | undefined> {
    await this.bind(mapping.library);
    if (isMangled(this.symbolAt(mapping, address, imageAddress)?.name ?? '')) this.demangle = await loadDemangler();
    return this.symbolAt(mapping, address, imageAddress);
  }

  /** The library must be bound. */
  symbolAt(mapping: Mapping, sampled: bigint, imageAddress?: bigint): FoundSymbol | undefined {
    const image = this.bindings.get(mapping.library)?.image;
    if (!image) return undefined;
    const address = imageAddress ?? addressInImage(image, mapping, sampled);
    const index = image.table.find(address);
    if (index < 0) return undefined;
    const known = this.symbolNames.getOrInsertComputed(image, () => new Map<number, string>());
    let name = known.get(index);
    if (name === undefined) {
      name = image.table.nameAt(index);
      if (!isMangled(name)) known.set(index, name);
      else if (this.demangle) {
        name = this.demangle(name);
        known.set(index, name);
      }
    }
    return { image, index, name, address, offset: Number(address - image.table.startAt(index)) };
  }

  /** The symbols that have been asked for, which are all that a packed folder needs. */
  usedSymbols(image: Image): Iterable<number> {
    return this.symbolNames.get(image)?.keys() ?? [];
  }
}
