import { orderByNumbers } from '../columns/sort';
import { viewOf } from '../io/bytes';
import { type ByteSource, type Range, readAhead, SCAN_LANES, type Spare, takeBuffer } from '../io/source';
import type { LayoutTable } from './layouts';
import type { SampleColumns } from './sampleColumns';

/** Each source has a range of positions of its own, as large as the limit on a file. Links store these positions. */
export const REGION_BYTES = 2 ** 38;
const MAX_GROUP_ROWS = 2 ** 16;

/** The records of some rows: row `rows[i]` starts at `offsets[i]` of the view. */
export interface RecordGroup {
  readonly rows: Uint32Array;
  readonly view: DataView;
  readonly offsets: Uint32Array;
}

/** `range` is set where the rows ascend and one read serves them all. */
interface Part {
  readonly rows: Uint32Array;
  readonly range?: Range;
}

interface Span {
  readonly start: number;
  end: number;
  /** Into the group's rows, sorted by position. */
  readonly from: number;
  to: number;
}

/** The groups that take turns with one buffer also reuse the buffers that their spans are read into. */
const sparesOfSpans = new WeakMap<Spare, Spare[]>();

/** Gives random access to the records of a recording, whether they lie in its files or were expanded from them. */
export class RecordStore {
  /** A region's source is a function, since an expanded one grows while it is indexed. */
  readonly regions: (() => ByteSource)[] = [];

  constructor(
    private readonly samples: SampleColumns,
    private readonly layouts: LayoutTable,
  ) {}

  sizeOf(row: number): number {
    return this.layouts.sizes[this.samples.layout[row]];
  }

  async verify(): Promise<void> {
    await this.regions[0]().verify?.();
  }

  /** The records of `rows`, which may be in any order. A group is valid until the next is asked for. */
  groups(rows: Uint32Array): AsyncGenerator<RecordGroup> {
    return readAhead(this.split(rows), (part, spare) => this.load(part, spare));
  }

  /** As `groups`, but from several stretches of the rows in turn, which is faster. */
  groupsInAnyOrder(rows: Uint32Array): AsyncGenerator<RecordGroup> {
    const length = Math.ceil(rows.length / SCAN_LANES);
    const lanes = Array.from({ length: SCAN_LANES }, (_, lane) =>
      this.split(rows.subarray(lane * length, (lane + 1) * length)),
    );
    return readAhead(inTurn(lanes), (part, spare) => this.load(part, spare));
  }

  private load({ rows, range }: Part, spare: Spare): Promise<RecordGroup> {
    return range ? this.loadRange(rows, range, spare) : this.loadScattered(rows, spare);
  }

  private sourceAt(position: number): ByteSource {
    return this.regions[Math.floor(position / REGION_BYTES)]();
  }

  /** Cuts the rows so that each part, with the gaps that are read through, is about one chunk. */
  private *split(rows: Uint32Array): Generator<Part> {
    for (let from = 0; from < rows.length;) {
      const part = this.firstPart(rows.subarray(from, from + MAX_GROUP_ROWS));
      from += part.rows.length;
      yield part;
    }
  }

  private firstPart(rows: Uint32Array): Part {
    const { position, layout } = this.samples;
    const { sizes } = this.layouts;
    const start = position[rows[0]];
    const source = this.sourceAt(start);
    const { chunkSize, seekCost } = source;
    const mostScattered = largeChunkOf(source);
    let count = 0;
    let reached = start;
    let jumps = 0;
    for (let bytes = 0; count < rows.length; count++) {
      const row = rows[count];
      const gap = position[row] - reached;
      const isJump = gap < 0 || gap > seekCost;
      bytes += sizes[layout[row]] + (isJump ? 0 : gap);
      if (count > 0 && bytes > (jumps === 0 ? chunkSize : mostScattered)) break;
      if (isJump) jumps++;
      reached = position[row] + sizes[layout[row]];
    }
    return {
      rows: rows.subarray(0, count),
      range: jumps === 0 ? { position: start, length: reached - start } : undefined,
    };
  }

  private async loadRange(rows: Uint32Array, { position: start, length }: Range, spare: Spare): Promise<RecordGroup> {
    const bytes = await this.sourceAt(start).read(start % REGION_BYTES, length, spare);
    return { rows, view: viewOf(bytes), offsets: offsetsFrom(start, rows, this.samples.position) };
  }

  private async loadScattered(rows: Uint32Array, spare: Spare): Promise<RecordGroup> {
    const { position } = this.samples;
    const positions = new Float64Array(rows.length);
    let total = 0;
    for (let i = 0; i < rows.length; i++) {
      positions[i] = position[rows[i]];
      total += this.sizeOf(rows[i]);
    }
    const order = orderByNumbers(positions);
    const spans = this.spansOf(rows, positions, order);
    if (spans.length === 1)
      return this.loadRange(rows, { position: spans[0].start, length: spans[0].end - spans[0].start }, spare);
    const offsets = new Uint32Array(rows.length);
    const read = async (span: Span, into: Spare): Promise<[Span, Uint8Array]> => [
      span,
      await this.sourceAt(span.start).read(span.start % REGION_BYTES, span.end - span.start, into),
    ];
    const packed = new Uint8Array(takeBuffer(total, spare));
    let filled = 0;
    const spares = sparesOfSpans.getOrInsert(spare, []);
    for await (const [span, bytes] of readAhead(spans, read, spares)) {
      // Runs of adjacent records are copied at once.
      let runStart = 0;
      let runEnd = 0;
      const flush = (): void => packed.set(bytes.subarray(runStart, runEnd), filled - (runEnd - runStart));
      for (let k = span.from; k < span.to; k++) {
        const i = order[k];
        const at = positions[i] - span.start;
        if (at !== runEnd) {
          flush();
          runStart = at;
        }
        offsets[i] = filled;
        filled += this.sizeOf(rows[i]);
        runEnd = at + this.sizeOf(rows[i]);
      }
      flush();
    }
    return { rows, view: viewOf(packed), offsets };
  }

  /** Merges records that lie closer than a seek costs. */
  private spansOf(rows: Uint32Array, positions: Float64Array, order: Uint32Array): Span[] {
    const spans: Span[] = [];
    let span: Span | undefined;
    let seekCost = 0;
    let limit = 0;
    for (let k = 0; k < rows.length; k++) {
      const i = order[k];
      const start = positions[i];
      if (!span || start - span.end > seekCost || start > limit) {
        span = { start, end: start, from: k, to: k };
        spans.push(span);
        const source = this.sourceAt(start);
        seekCost = source.seekCost;
        limit = start + 2 * largeChunkOf(source);
      }
      span.end = start + this.sizeOf(rows[i]);
      span.to = k + 1;
    }
    return spans;
  }
}

/** Rows that jump about are read in larger groups, so that each seek serves many. */
function largeChunkOf({ chunkSize, seekCost }: ByteSource): number {
  return Math.max(chunkSize, Math.min(2 ** 24, 64 * seekCost));
}

function* inTurn<T>(lanes: Iterator<T>[]): Generator<T> {
  for (let lane = lanes.shift(); lane; lane = lanes.shift()) {
    const { value, done } = lane.next();
    if (done) continue;
    lanes.push(lane);
    yield value;
  }
}

function offsetsFrom(start: number, rows: Uint32Array, position: Float64Array): Uint32Array {
  const offsets = new Uint32Array(rows.length);
  for (let i = 0; i < rows.length; i++) offsets[i] = position[rows[i]] - start;
  return offsets;
}
