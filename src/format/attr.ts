import { viewOf } from '../io/bytes';

/** The names of the `sample_type` bits, in bit order. */
const SAMPLE_FIELDS = [
  'IP',
  'TID',
  'TIME',
  'ADDR',
  'READ',
  'CALLCHAIN',
  'ID',
  'CPU',
  'PERIOD',
  'STREAM_ID',
  'RAW',
  'BRANCH_STACK',
  'REGS_USER',
  'STACK_USER',
  'WEIGHT',
  'DATA_SRC',
  'IDENTIFIER',
  'TRANSACTION',
  'REGS_INTR',
  'PHYS_ADDR',
  'AUX',
  'CGROUP',
  'DATA_PAGE_SIZE',
  'CODE_PAGE_SIZE',
  'WEIGHT_STRUCT',
] as const;
export type SampleField = (typeof SAMPLE_FIELDS)[number];

const FLAGS = [
  'disabled',
  'inherit',
  'pinned',
  'exclusive',
  'exclude_user',
  'exclude_kernel',
  'exclude_hv',
  'exclude_idle',
  'mmap',
  'comm',
  'freq',
  'inherit_stat',
  'enable_on_exec',
  'task',
  'watermark',
  undefined,
  undefined,
  'mmap_data',
  'sample_id_all',
  'exclude_host',
  'exclude_guest',
  'exclude_callchain_kernel',
  'exclude_callchain_user',
  'mmap2',
  'comm_exec',
  'use_clockid',
  'context_switch',
  'write_backward',
  'namespaces',
  'ksymbol',
  'bpf_event',
  'aux_output',
  'cgroup',
  'text_poke',
  'build_id',
  'inherit_thread',
  'remove_on_exec',
  'sigtrap',
  'defer_callchain',
  'defer_output',
] as const;
export type AttrFlag = NonNullable<(typeof FLAGS)[number]>;

export const READ_FORMAT = { enabled: 1, running: 2, id: 4, group: 8, lost: 16 } as const;
export const BRANCH_FORMAT = { callStack: 1 << 11, hardwareIndex: 1 << 17, counters: 1 << 19 } as const;
export const EVENT_TYPE = { hardware: 0, software: 1, tracepoint: 2, cache: 3, raw: 4, breakpoint: 5 } as const;

export const DUMPS = ['intr', 'user'] as const;
export type Dump = (typeof DUMPS)[number];

/** A and B are the layouts of patch revisions v2–v5 and v6–v7; C is the mainline one. */
export type SimdLayout = 'A' | 'B' | 'C';

export interface SimdRequest {
  readonly layout: SimdLayout;
  readonly vectorQwords: number;
  readonly predicateQwords: number;
  /** The register numbers of each dump, ascending. */
  readonly vectors: Record<Dump, number[]>;
  readonly predicates: Record<Dump, number[]>;
}

export interface Attr {
  readonly type: number;
  readonly size: number;
  readonly config: bigint;
  /** The frequency, with the flag `freq`. */
  readonly period: bigint;
  readonly fields: ReadonlySet<SampleField>;
  readonly readFormat: number;
  readonly flags: ReadonlySet<AttrFlag>;
  readonly preciseIp: number;
  readonly branchFormat: number;
  /** The set mask bits of each dump, ascending. */
  readonly registerBits: Record<Dump, number[]>;
  readonly stackBytes: number;
  readonly clockId: number;
  /** The SIMD fields as read under a block header of four u64, and of four u16. Only a sample tells which holds. */
  readonly simd: { readonly wide: SimdRequest; readonly narrow: SimdRequest };
}

const KNOWN_SIZE = 176;
const SIMD_OFFSETS: Record<SimdLayout, { widths: [number, number]; vectors: number; predicates: number }> = {
  A: { widths: [148, 136], vectors: 152, predicates: 140 },
  B: { widths: [146, 144], vectors: 160, predicates: 152 },
  C: { widths: [148, 146], vectors: 160, predicates: 152 },
};

export function setBits(mask: bigint): number[] {
  return [...mask.toString(2)].reverse().flatMap((digit, bit) => (digit === '1' ? [bit] : []));
}

export function declaredAttrSize(bytes: Uint8Array, little: boolean): number {
  return (bytes.length >= 8 && viewOf(bytes).getUint32(4, little)) || 64;
}

export function parseAttr(bytes: Uint8Array, little: boolean): Attr {
  const size = declaredAttrSize(bytes, little);
  // Fields past the attr's size are zero.
  const padded = new Uint8Array(KNOWN_SIZE);
  padded.set(bytes.subarray(0, Math.min(size, KNOWN_SIZE)));
  const view = viewOf(padded);
  const u16 = (at: number): number => view.getUint16(at, little);
  const u32 = (at: number): number => view.getUint32(at, little);
  const u64 = (at: number): bigint => view.getBigUint64(at, little);
  const low32 = (at: number): number => u32(little ? at : at + 4);
  // A big-endian compiler allots bit fields from the top of each byte.
  const flag = (n: number): number => (padded[40 + (n >> 3)] >> (little ? n & 7 : 7 - (n & 7))) & 1;
  const simdRequest = (layout: SimdLayout): SimdRequest => {
    const { widths, vectors, predicates } = SIMD_OFFSETS[layout];
    return {
      layout,
      vectorQwords: u16(widths[0]),
      predicateQwords: u16(widths[1]),
      vectors: { intr: setBits(u64(vectors)), user: setBits(u64(vectors + 8)) },
      predicates: { intr: setBits(BigInt(u32(predicates))), user: setBits(BigInt(u32(predicates + 4))) },
    };
  };
  const fields = new Set(SAMPLE_FIELDS.filter((_, bit) => (low32(24) >> bit) & 1));
  return {
    type: u32(0),
    size,
    config: u64(8),
    period: u64(16),
    fields,
    readFormat: low32(32),
    flags: new Set(FLAGS.flatMap((name, n) => (name && flag(n) ? [name] : []))),
    preciseIp: little ? flag(15) + 2 * flag(16) : 2 * flag(15) + flag(16),
    branchFormat: low32(72),
    registerBits: {
      intr: fields.has('REGS_INTR') ? setBits(u64(96)) : [],
      user: fields.has('REGS_USER') ? setBits(u64(80)) : [],
    },
    stackBytes: u32(88),
    clockId: u32(92) | 0,
    simd: { wide: simdRequest('C'), narrow: simdRequest(size < KNOWN_SIZE || u16(136) !== 0 ? 'A' : 'B') },
  };
}
