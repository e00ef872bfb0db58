import type { Attr, Dump, SimdRequest } from './attr';

export const ABI_32 = 1;
export const ABI_SIMD = 4;

/** Where the parts of one register dump lie in the sample that was located last. */
export class DumpCursor {
  /** 0 when the sample has no values here. */
  abi = 0;
  valuesAt = 0;
  vectorsAt = 0;
  vectorCount = 0;
  vectorQwords = 0;
  predicatesAt = 0;
  predicateCount = 0;
  predicateQwords = 0;
  /** The reading of the attr that the last block header called for. */
  request: SimdRequest;
  readonly bits: readonly number[];
  private readonly valueBytes: number;

  constructor(
    private readonly attr: Attr,
    readonly dump: Dump,
    private readonly little: boolean,
  ) {
    this.bits = attr.registerBits[dump];
    this.valueBytes = 8 * this.bits.length;
    this.request = attr.simd.wide;
  }

  /** Returns where the dump ends, or a place past `end` if it does not fit. */
  locate(view: DataView, at: number, end: number): number {
    if (at + 8 > end) return end + 1;
    const abi = countAt(view, at, this.little);
    if (abi > 7) return end + 1;
    this.abi = abi;
    this.valuesAt = at + 8;
    this.vectorCount = 0;
    this.predicateCount = 0;
    if (abi === 0) return at + 8;
    const blockAt = at + 8 + this.valueBytes;
    return abi & ABI_SIMD ? this.locateBlock(view, blockAt, end) : blockAt;
  }

  private locateBlock(view: DataView, at: number, end: number): number {
    const { little, dump } = this;
    if (at + 8 > end) return end + 1;
    // In a header of four u16 the last is the enable field, never zero. In one of four u64 those bytes are zero.
    const narrow = little && view.getUint16(at + 6, true) !== 0;
    this.vectorsAt = at + (narrow ? 8 : 32);
    if (this.vectorsAt > end) return end + 1;
    const vectors = narrow ? view.getUint16(at, true) : countAt(view, at, little);
    const vectorQwords = narrow ? view.getUint16(at + 2, true) : countAt(view, at + 8, little);
    const predicates = narrow ? view.getUint16(at + 4, true) : countAt(view, at + 16, little);
    const predicateQwords = narrow ? view.getUint16(at + 6, true) : countAt(view, at + 24, little);
    const request = narrow ? this.attr.simd.narrow : this.attr.simd.wide;
    if (vectors > request.vectors[dump].length || vectorQwords > Math.min(MAX_QWORDS, request.vectorQwords))
      return end + 1;
    if (predicates > request.predicates[dump].length || predicateQwords > Math.min(MAX_QWORDS, request.predicateQwords))
      return end + 1;
    this.request = request;
    this.vectorQwords = vectorQwords;
    this.predicateQwords = predicateQwords;
    this.vectorCount = vectorQwords && vectors;
    this.predicateCount = predicateQwords && predicates;
    this.predicatesAt = this.vectorsAt + 8 * vectors * vectorQwords;
    return this.predicatesAt + 8 * predicates * predicateQwords;
  }
}

/** Four times the widest vector of SVE. */
const MAX_QWORDS = 128;
const TOO_MANY = 2 ** 24;

/** A u64 count as a small integer. One that no record could hold becomes 2^24, which fails every size check. */
export function countAt(view: DataView, at: number, little: boolean): number {
  const low = little ? view.getInt32(at, true) : view.getInt32(at + 4);
  const high = view.getInt32(little ? at + 4 : at, true);
  return (high | (low >>> 24)) === 0 ? low : TOO_MANY;
}
