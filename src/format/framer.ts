import { withRoom } from '../columns/arrays';
import { DENSE_RECORD_BYTES, prefetch } from '../columns/prefetch';
import { viewOf } from '../io/bytes';
import { LIMITS } from '../io/limits';
import { RECORD } from './recordTypes';

/** Adjacent SAMPLE records. Record `i` lies in the view from `starts[i]` to `starts[i + 1]`. */
export interface SampleRun {
  readonly view: DataView;
  readonly starts: Int32Array;
  readonly count: number;
  /** Of the view. */
  readonly position: number;
}

/** A position counts from the start of the framer's stream. The bytes are only lent. */
export interface RecordSink {
  onSamples(run: SampleRun): void;
  onRecord(type: number, record: Uint8Array, position: number): void;
}

/** Few enough that a run is still in the processor's cache when it is indexed. */
const RUN_SAMPLES = 256;
/** A run takes no more samples once it has this many bytes. */
export const RUN_BYTES = 2 ** 20;
const STARTS = new Int32Array(RUN_SAMPLES + 1);
const HEADER_BYTES = 8;
/** Enough of any record to tell its whole length. */
const PEEK_BYTES = 16;

/** Cuts a stream of chunks into records, wherever the chunks end. */
export class Framer {
  /** Where the bytes stopped being records. Nothing is framed after it. */
  brokenAt?: number;
  /** The start of a record whose end has not come. */
  private carry = new Uint8Array(2 ** 16);
  private carried = 0;
  /** Bytes of an AUX payload that are still to be stepped over. */
  private toSkip = 0;

  constructor(
    private readonly little: boolean,
    private readonly sink: RecordSink,
    /** Of the first byte that is not yet part of a whole record. */
    public position: number,
  ) {}

  get endsInsideRecord(): boolean {
    return this.carried > 0 || this.toSkip > 0;
  }

  push(chunk: Uint8Array): void {
    let at = 0;
    while (this.carried > 0 && at < chunk.length && this.brokenAt === undefined) {
      const wanted = this.lengthOf(viewOf(this.carry), 0, this.carried);
      const piece = chunk.subarray(at, at + wanted - this.carried);
      this.keep(piece);
      at += piece.length;
      if (this.frame(this.carry.subarray(0, this.carried), 0) > 0) this.carried = 0;
    }
    if (this.carried === 0 && this.brokenAt === undefined) this.keep(chunk.subarray(this.frame(chunk, at)));
  }

  private keep(bytes: Uint8Array): void {
    this.carry = withRoom(this.carry, this.carried + bytes.length);
    this.carry.set(bytes, this.carried);
    this.carried += bytes.length;
  }

  /** Returns where the first incomplete record starts. */
  private frame(bytes: Uint8Array, from: number): number {
    const { little, sink } = this;
    const view = viewOf(bytes);
    const end = bytes.length;
    const base = this.position - from;
    let at = this.skip(from, end);
    while (at + HEADER_BYTES <= end) {
      const count = findSamples(view, at, end, Number(little));
      if (count > 0) {
        sink.onSamples({ view, starts: STARTS, count, position: base });
        const runBytes = STARTS[count] - at;
        at += runBytes;
        if (runBytes <= count * DENSE_RECORD_BYTES) prefetch(view, at, Math.min(end, at + runBytes));
        continue;
      }
      const type = view.getUint32(at, little);
      const size = this.lengthOf(view, at, end);
      if (size < HEADER_BYTES || size > LIMITS.sectionBytes || type === 0 || type > 0xffff) {
        this.brokenAt = base + at;
        return end;
      }
      if (at + size > end) break;
      sink.onRecord(type, bytes.subarray(at, at + size), base + at);
      if (type === RECORD.AUXTRACE && size >= PEEK_BYTES) this.toSkip = Number(view.getBigUint64(at + 8, little));
      at = this.skip(at + size, end);
    }
    this.position = base + at;
    return at;
  }

  private skip(at: number, end: number): number {
    const skipped = Math.min(this.toSkip, end - at) | 0;
    this.toSkip -= skipped;
    return at + skipped;
  }

  /** The length of the record at `at`, or as much as is needed to tell it. */
  private lengthOf(view: DataView, at: number, end: number): number {
    if (at + HEADER_BYTES > end) return HEADER_BYTES;
    const type = view.getUint32(at, this.little);
    const size = view.getUint16(at + 6, this.little);
    if (type >= RECORD.SIMPLEPERF_KERNEL_SYMBOL) return size + view.getUint16(at + 4, this.little) * 2 ** 16;
    // perf's tracing data follows its record. Old simpleperf put it inside, which a larger size shows.
    const isFollowed = type === RECORD.TRACING_DATA && size >= 12 && size <= PEEK_BYTES && at + size <= end;
    return isFollowed ? size + view.getUint32(at + 8, this.little) : size;
  }
}

/** Fills `STARTS` with the whole samples that lie at `from`, and returns how many there are. */
function findSamples(view: DataView, from: number, end: number, isLittle: number): number {
  // V8 tests a fresh comparison faster than a boolean that was passed in.
  const little = isLittle === 1;
  let at = from;
  const starts = STARTS;
  let count = 0;
  const last = Math.min(end - HEADER_BYTES, from + RUN_BYTES);
  while (count < RUN_SAMPLES && at <= last && view.getInt32(at, little) === RECORD.SAMPLE) {
    const size = view.getUint16(at + 6, little);
    if (size < HEADER_BYTES || at + size > end) break;
    starts[count++] = at;
    at += size;
  }
  starts[count] = at;
  return count;
}
