import { TWO_32 } from '../../columns/arrays';
import { Dictionary, TripleInterner } from '../../columns/interner';
import { baseName } from '../../io/bytes';
import { SpanCache, type Validity } from '../../recording/history';
import { KERNEL_SPACE } from '../../recording/sideband';
import { type Mapping, offsetInLibrary } from '../../symbols/library';
import { hex, joinWords } from '../../values/words';
import type { Analysis } from '../analysis';
import type { ValueColumn } from '../expression/evaluate';

/** Without `perf record -d` the stack is no mapping, and is known by its nearness to the stack pointer. */
const STACK_BELOW = 512;
const STACK_ABOVE = 2 ** 18;
const MAPPINGS_SEARCHED = 256;
const LOWEST_POINTER = 4096;

interface Target {
  readonly mapping: Mapping;
  /** Set where the address lies in a binary's data, which the recording did not map. */
  readonly imageAddress?: bigint;
}

interface LoadedSegment {
  readonly start: bigint;
  readonly end: bigint;
  readonly bias: bigint;
  readonly mapping: Mapping;
}

/** Says what a value points into. */
export class Pointers {
  readonly regions = new Dictionary();
  private readonly stackRegion = this.regions.intern('stack');
  private readonly pages = new TripleInterner();
  private readonly regionOfPage = new SpanCache((page, moment, validity) => {
    const target = this.target(
      this.pages.word(page, 0),
      joinWords(this.pages.word(page, 1), this.pages.word(page, 2)),
      moment,
      validity,
    );
    return target ? this.regions.intern(regionName(target.mapping)) : 0;
  });
  private readonly segments = new Map<Mapping | undefined, LoadedSegment[]>();

  constructor(private readonly analysis: Analysis) {}

  /** An index into `regions`; 0 if the value points into nothing known. */
  regionOf(row: number, low: number, high: number, stackPointer: number): number {
    const { recording } = this.analysis;
    if (isNearStack(high * TWO_32 + low - stackPointer)) return this.stackRegion;
    // No address space reaches between these.
    if ((high === 0 && low < LOWEST_POINTER) || (high >= 2 ** 24 && high < 0xff000000 && high >>> 24 !== 0xc0))
      return 0;
    return this.regionOfPage.get(
      this.pages.intern(recording.contexts.pid(recording.samples.context[row]), low & -4096, high),
      recording.moment(row),
    );
  }

  /** Such as `libc.so.6 memcpy+0x20`. */
  async describe(row: number, value: bigint, stackPointer?: bigint): Promise<string | undefined> {
    const { recording, names } = this.analysis;
    const distance = value - (stackPointer ?? 0n);
    if (value < LOWEST_POINTER) return undefined;
    if (stackPointer && isNearStack(Number(distance)))
      return distance === 0n ? 'stack' : `stack ${distance < 0n ? `sp-${hex(-distance)}` : `sp+${hex(distance)}`}`;
    const target = this.target(recording.contexts.pid(recording.samples.context[row]), value, recording.moment(row));
    if (!target) return undefined;
    const { mapping, imageAddress } = target;
    const symbol = await names.lookUp(mapping, value, imageAddress);
    if (symbol) return `${regionName(mapping)} ${symbol.name}${symbol.offset ? `+${hex(symbol.offset)}` : ''}`;
    return `${regionName(mapping)}+${hex(imageAddress ?? offsetInLibrary(mapping, value))}`;
  }

  private target(pid: number, address: bigint, moment: number, validity?: Validity): Target | undefined {
    const { spaces } = this.analysis.recording;
    const mapping =
      spaces.find(pid, address, moment, false, validity) ?? spaces.find(KERNEL_SPACE, address, moment, false, validity);
    const mapped = mapping && reallyHolds(mapping, address) ? { mapping } : undefined;
    // A binary's zeroed data is mapped as anonymous memory.
    if (mapped && mapped.mapping.library.kind !== 'memory') return mapped;
    const loaded = this.segments.getOrInsertComputed(spaces.recent(pid, moment, 1)[0], () =>
      spaces.recent(pid, moment, MAPPINGS_SEARCHED).flatMap((each) => this.segmentsOf(each)),
    );
    const segment = loaded.find(({ start, end }) => address >= start && address < end);
    return segment ? { mapping: segment.mapping, imageAddress: address - segment.bias } : mapped;
  }

  private segmentsOf(mapping: Mapping): LoadedSegment[] {
    const image = mapping.isExecutable ? this.analysis.names.bindings.get(mapping.library)?.image : undefined;
    const code = image?.segments.find(
      ({ isExecutable, offset, fileSize }) => isExecutable && offset + fileSize > mapping.fileOffset,
    );
    if (!image || !code) return [];
    const bias = mapping.start - mapping.fileOffset + BigInt(code.offset) - code.address;
    return image.segments.map(({ address, memorySize }) => ({
      start: (address + bias) & -4096n,
      end: address + bias + BigInt(memorySize),
      bias,
      mapping,
    }));
  }
}

/** perf can stretch the kernel's mapping up to the modules, to the top, or over every address. */
function reallyHolds({ start, end }: Mapping, address: bigint): boolean {
  if (end - start < 2n ** 48n) return true;
  return start >= 2n ** 63n && address - start < 2n ** 46n && address < 2n ** 64n - 2n ** 29n;
}

function isNearStack(distance: number): boolean {
  return distance >= -STACK_BELOW && distance < STACK_ABOVE;
}

function regionName({ library: { path, kind } }: Mapping): string {
  if (kind === 'kernel') return 'kernel';
  return /^\[(heap|stack)/.exec(path)?.[1] ?? (path === '//anon' ? 'anonymous memory' : baseName(path));
}

/** NaN where there is none. */
export function stackPointerAt(values: Pick<ValueColumn, 'low' | 'high' | 'has'> | undefined, i: number): number {
  return values?.has[i] && values.low[i] | values.high[i] ? values.high[i] * TWO_32 + values.low[i] : Number.NaN;
}
