import type { Addressing, EmbeddedSymbols } from '../format/embeddedSymbols';
import type { ElfFile, Segment } from './elf/elfFile';
import { readElfSymbols } from './elf/elfSymbols';
import type { Library, Mapping } from './library';
import { SymbolTable } from './symbolTable';
import type { FrameRule } from './unwind/frameRule';

const MACHINE_RISCV = 243;

/** The names of one library, and the way from a sampled address to them. */
export interface Image {
  readonly table: SymbolTable;
  /** perf lets RISC-V's `$xrv64…` marks hide a static function's name. The JSONL export, which promises perf's names, uses this. */
  readonly perfTable?: SymbolTable;
  readonly addressing: Addressing;
  readonly bias: bigint;
  readonly segments: readonly Segment[];
  /** The binary and its debug file, where the names came from ELF. */
  readonly files: readonly ElfFile[];
  readonly thumbStarts?: ReadonlySet<bigint>;
  /** In a packed folder, which has no binaries: the unwinding rules that its samples need, by address. */
  readonly rules?: ReadonlyMap<number, FrameRule>;
}

export function plainImage(table: SymbolTable, addressing: Addressing = 'absolute', bias = 0n): Image {
  return { table, addressing, bias, segments: [], files: [] };
}

export function embeddedImage({ symbols, addressing, bias }: EmbeddedSymbols): Image {
  return plainImage(SymbolTable.of(symbols), addressing, bias);
}

/** How far a symbol file's kernel addresses lie from the recording's. */
export function kernelBias({ anchor }: Library, addressOf: (name: string) => bigint | undefined): bigint {
  return anchor?.address ? (addressOf(anchor.name) ?? anchor.address) - anchor.address : 0n;
}

export async function elfImage(files: readonly ElfFile[], library: Library): Promise<Image> {
  const { table, addressOf, thumbStarts } = await readElfSymbols(files);
  const binary = files.find((elf) => elf.hasCode) ?? files[0];
  const isKernel = library.kind === 'kernel';
  const addressing = isKernel ? 'absolute' : binary.isRelocatable ? 'mapping' : 'file';
  const perfTable =
    binary.machine === MACHINE_RISCV && !isKernel ? (await readElfSymbols(files, true)).table : undefined;
  return {
    table,
    perfTable,
    addressing,
    bias: isKernel ? kernelBias(library, addressOf) : 0n,
    segments: binary.segments,
    files,
    thumbStarts,
  };
}

/** The address that the image's symbols, rules and code know a sampled address by. */
export function addressInImage({ addressing, bias, segments }: Image, mapping: Mapping, address: bigint): bigint {
  if (addressing === 'absolute') return address + bias;
  if (addressing === 'mapping') return address - mapping.start + bias;
  const offset = address - mapping.start + mapping.fileOffset;
  const at = Number(offset);
  if (isWholeImage(segments, mapping)) return offset + segments[0].address - BigInt(segments[0].offset);
  let segment: Segment | undefined;
  for (const each of segments) {
    const isBetter =
      !segment || (segment.isExecutable !== mapping.isExecutable && each.isExecutable === mapping.isExecutable);
    if (isBetter && at >= each.offset && at < each.offset + each.memorySize) segment = each;
  }
  return offset + (segment ? segment.address - BigInt(segment.offset) : bias);
}

/** A loader first maps a whole image as its first segment. Without `perf record -d`, that is all that is known of its data. */
function isWholeImage(segments: readonly Segment[], { start, end, fileOffset, isExecutable }: Mapping): boolean {
  const [first, last] = [segments[0], segments[segments.length - 1]];
  return (
    isExecutable && first?.isExecutable && fileOffset <= first.offset && end - start > last.address - first.address
  );
}
