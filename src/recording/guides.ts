import { addressInImage, type Image } from '../symbols/image';
import type { Library, Mapping } from '../symbols/library';
import { loadRules, type RuleFinder } from '../symbols/unwind/callFrameTable';
import type { FrameRule } from '../symbols/unwind/frameRule';
import { END } from '../symbols/unwind/stackEnds';
import type { Locations } from './locations';
import type { Names } from './names';

const LOADER = /\/ld(64)?(-[^/]*)?\.so[.\d]*$/;

/** What there is to unwind a location with: a rule, or the `END` that holds if the frame pointer fails too. */
export type Guide = FrameRule | typeof END.binaryMissing | typeof END.noRule;

/** The guide of each location, from the call-frame information of the libraries that have been loaded. */
export class Guides {
  private readonly finders = new Map<Library, RuleFinder | undefined>();
  private readonly known: (Guide | undefined)[] = [];

  constructor(
    private readonly locations: Locations,
    private readonly names: Names,
  ) {}

  has(library: Library): boolean {
    return this.finders.has(library);
  }

  async load(library: Library): Promise<void> {
    const { image } = await this.names.bind(library);
    this.finders.set(library, image && (await loadRules(image, LOADER.test(library.path))));
  }

  /** The location's library must be loaded. */
  at(location: number): Guide {
    const known = location < this.known.length ? this.known[location] : undefined;
    if (known !== undefined) return known;
    const mapping = this.locations.mapping(location);
    const findRule = mapping && this.finders.get(mapping.library);
    const rule = mapping?.isExecutable ? findRule?.(this.imageAddress(location)) : undefined;
    const isBinaryMissing = !findRule && mapping?.library.kind === 'file';
    const guide = rule ?? (isBinaryMissing ? END.binaryMissing : END.noRule);
    // Filled in order, so that the array stays dense.
    while (this.known.length < location) this.known.push(undefined);
    this.known[location] = guide;
    return guide;
  }

  /** The rules that have been used, by library and address, for packing. */
  usedRules(): Map<Library, Map<number, FrameRule>> {
    const used = new Map<Library, Map<number, FrameRule>>();
    for (const [location, guide] of this.known.entries()) {
      if (typeof guide !== 'object') continue;
      const { library } = this.locations.mapping(location) as Mapping;
      used.getOrInsertComputed(library, () => new Map()).set(this.imageAddress(location), guide);
    }
    return used;
  }

  private imageAddress(location: number): number {
    const mapping = this.locations.mapping(location) as Mapping;
    const image = this.names.bindings.get(mapping.library)?.image as Image;
    return Number(addressInImage(image, mapping, this.locations.address(location)));
  }
}
