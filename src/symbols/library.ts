import { baseName } from '../io/bytes';
import { hex } from '../values/words';

export const VDSO = '[vdso]';

export type LibraryKind = 'file' | 'kernel' | 'module' | 'jit' | 'generated' | 'memory';

/** Something that is mapped: one object for all the processes that map it. */
export interface Library {
  readonly id: number;
  /** As `perf script` prints it. */
  readonly path: string;
  /** `jit` is anonymous code; `generated` is one BPF program or trampoline; `memory` is heap, stack and the like. */
  readonly kind: LibraryKind;
  buildId?: string;
  inode?: bigint;
  /** Set for the vdso of 32-bit tasks, which is another library under the same path. */
  readonly is32Bit?: boolean;
  /** The kernel symbol whose address the recording gives, by which KASLR is undone. */
  anchor?: { readonly name: string; readonly address: bigint };
  /** Of the kernel: how far its `_etext` or `_edata` lies from the anchor, where the recording tells. */
  extent?: bigint;
}

export interface Mapping {
  readonly id: number;
  readonly start: bigint;
  readonly end: bigint;
  readonly fileOffset: bigint;
  readonly library: Library;
  readonly isExecutable: boolean;
}

/** What is added to a library's name when no symbol is known. */
export function offsetInLibrary({ library, start, fileOffset }: Mapping, address: bigint): bigint {
  return address - start + (library.kind === 'file' ? fileOffset : 0n);
}

/** Such as `libc.so.6+0x1234`. Some recorders map the kernel from address 0, where an offset is only the address. */
export function placeInLibrary(mapping: Mapping, offset: bigint): string {
  const { kind, path } = mapping.library;
  return kind === 'kernel' && mapping.start === 0n
    ? hex(offset)
    : `${kind === 'kernel' ? 'kernel' : baseName(path)}+${hex(offset)}`;
}

const LARGEST_KERNEL = 2n ** 27n;

/** Older perf stretches the kernel's mapping up to the first module, or over all addresses. */
export function kernelExtent(kernel: Library, mappings: readonly Mapping[]): bigint | undefined {
  const { start = 0n, end = 0n } = mappings.find(({ library }) => library === kernel) ?? {};
  const meetsModule = mappings.some(
    (each) => each.library.kind === 'module' && each.start > start && each.start <= end + 1n,
  );
  const isExact = start === kernel.anchor?.address && end > start && end - start < LARGEST_KERNEL && !meetsModule;
  return isExact ? end - start : undefined;
}

/** Older perf pads short build ids with zeros to 20 bytes, and none is stored longer. */
export function buildIdKey(buildId: string): string {
  return buildId.slice(0, 40).padEnd(40, '0');
}

export function isInKernel({ kind }: Library): boolean {
  return kind === 'kernel' || kind === 'module' || kind === 'generated';
}
