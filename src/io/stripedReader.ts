import { readInto } from './readInto';
import { type Bytes, type Spare, takeBuffer } from './source';

/** Twice what the browser's pipe holds. Shorter stripes cost more to set up than they gain. */
const STRIPE = 2 ** 22;
/** Each stripe costs a call to the browser, so a lane's first stream has few, and the first rows come early. */
const FIRST_STRIPES = 2;
const LATER_STRIPES = 32;

interface Lane {
  readonly reader: ReadableStreamBYOBReader;
  /** Where its last stripe ends. */
  readonly end: number;
}

/**
 * Reads a range of a blob in order. A browser serves one stream 64 KiB at a time, each a round trip between threads,
 * so several lanes take the stripes of the range in turn, and fill their pipes side by side.
 */
export class StripedReader {
  private readonly lanes: Lane[] = [];

  constructor(
    private readonly blob: Blob,
    private position: number,
    private readonly end: number,
    private readonly laneCount: number,
  ) {}

  /** The next bytes, in the spare's buffer. They are fewer if the file has shrunk. */
  async read(length: number, spare: Spare): Promise<Bytes> {
    if (this.lanes.length === 0) this.start();
    let bytes = new Uint8Array(takeBuffer(length, spare), 0, 0);
    while (bytes.length < length) {
      const index = Math.floor(this.position / STRIPE) % this.laneCount;
      const wanted = Math.min(length, bytes.length + STRIPE - (this.position % STRIPE));
      this.position += wanted - bytes.length;
      const { reader, end } = this.lanes[index];
      bytes = await readInto(reader, wanted, spare, bytes.length);
      if (bytes.length < wanted) break;
      if (this.position === end) this.open(end + (this.laneCount - 1) * STRIPE, LATER_STRIPES);
    }
    return bytes;
  }

  async cancel(): Promise<void> {
    await Promise.all(this.lanes.map(({ reader }) => reader.cancel()));
  }

  private start(): void {
    const first = this.position - (this.position % STRIPE);
    for (let lane = 0; lane < this.laneCount; lane++) this.open(first + lane * STRIPE, FIRST_STRIPES);
  }

  private open(first: number, stripes: number): void {
    // A single lane has no gaps, and takes the whole range as one stripe.
    const [length, count] = this.laneCount === 1 ? [Infinity, 1] : [STRIPE, stripes];
    const starts = Array.from({ length: count }, (_, i) => first + i * this.laneCount * STRIPE);
    const parts = starts
      .filter((start) => start < this.end)
      .map((start) => this.blob.slice(Math.max(this.position, start), Math.min(this.end, start + length)));
    this.lanes[(first / STRIPE) % this.laneCount] = {
      reader: new Blob(parts).stream().getReader({ mode: 'byob' }),
      end: starts[count - 1] + length,
    };
  }
}
