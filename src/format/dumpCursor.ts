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
  private readonly wideLimits: BlockLimits;
  private readonly narrowLimits: BlockLimits;

  constructor(
    attr: Attr,
    readonly dump: Dump,
    private readonly lowHalf: number,
  ) {
    this.bits = attr.registerBits[dump];
    this.valueBytes = 8 * this.bits.length;
    this.request = attr.simd.wide;
    this.wideLimits = limitsOf(attr.simd.wide, dump);
    this.narrowLimits = limitsOf(attr.simd.narrow, dump);
  }

  /** Returns where the dump ends, or a place past `end` if it does not fit. */
  locate(view: DataView, at: number, end: number): number {
    if (at + 8 > end) return end + 1;
    const abi = countAt(view, at, this.lowHalf);
    if (abi > 7) return end + 1;
    this.abi = abi;
    this.valuesAt = at + 8;
    this.vectorCount = 0;
    this.predicateCount = 0;
    if (abi === 0) return at + 8;
    const blockAt = at + 8 + this.valueBytes;
    return abi & ABI_SIMD ? this.locateBlock(view, blockAt, end) : blockAt;
  }

  /** Where the qwords lie that `locate` read: the ABI, and the header of a block. */
  countPlaces(): number[] {
    const places = [this.valuesAt - 8];
    if (this.abi & ABI_SIMD)
      for (let at = this.valuesAt + this.valueBytes; at < this.vectorsAt; at += 8) places.push(at);
    return places;
  }

  private locateBlock(view: DataView, at: number, end: number): number {
    const { lowHalf } = this;
    if (at + 8 > end) return end + 1;
    // In a header of four u16 the last is the enable field, never zero. In one of four u64 those bytes are zero.
    const narrow = lowHalf === 0 && view.getUint16(at + 6, true) !== 0;
    this.vectorsAt = at + (narrow ? 8 : 32);
    if (this.vectorsAt > end) return end + 1;
    const vectors = narrow ? view.getUint16(at, true) : countAt(view, at, lowHalf);
    const vectorQwords = narrow ? view.getUint16(at + 2, true) : countAt(view, at + 8, lowHalf);
    const predicates = narrow ? view.getUint16(at + 4, true) : countAt(view, at + 16, lowHalf);
    const predicateQwords = narrow ? view.getUint16(at + 6, true) : countAt(view, at + 24, lowHalf);
    const most = narrow ? this.narrowLimits : this.wideLimits;
    if (vectors > most.vectors || vectorQwords > most.vectorQwords) return end + 1;
    if (predicates > most.predicates || predicateQwords > most.predicateQwords) return end + 1;
    if (this.request !== most.request) this.request = most.request;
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
const TOO_MANY = 1 << 24;

/** The most that a block may hold under one reading of the attr. */
interface BlockLimits {
  readonly request: SimdRequest;
  readonly vectors: number;
  readonly vectorQwords: number;
  readonly predicates: number;
  readonly predicateQwords: number;
}

function limitsOf(request: SimdRequest, dump: Dump): BlockLimits {
  return {
    request,
    vectors: request.vectors[dump].length,
    vectorQwords: Math.min(MAX_QWORDS, request.vectorQwords),
    predicates: request.predicates[dump].length,
    predicateQwords: Math.min(MAX_QWORDS, request.predicateQwords),
  };
}

/** A u64 count as a small integer. One that no record could hold becomes 2^24, which fails every size check. */
export function countAt(view: DataView, at: number, lowHalf: number): number {
  const low = view.getInt32(at + lowHalf, lowHalf === 0);
  const high = view.getInt32(at + 4 - lowHalf, true);
  return (high | (low >>> 24)) === 0 ? low : TOO_MANY;
}
