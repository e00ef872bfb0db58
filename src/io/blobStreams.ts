import { readInto } from './readInto';
import { type Bytes, SCAN_LANES, type Spare } from './source';

/** Where a scan has got to. */
interface Scan {
  next: number;
  reader?: ReadableStreamBYOBReader;
  /** The scan's last read, which the next must wait for. */
  turn: Promise<unknown>;
}

/** Those of the lanes of one question, and of two others that run beside it. */
const MOST_SCANS = SCAN_LANES + 2;
const SURELY_A_SCAN = 2 ** 20;

/**
 * Reads a blob through streams into reused buffers. A scan keeps its stream from one read to the next, so the browser
 * fills the pipe on another core while the last chunk is parsed.
 */
export class BlobStreams {
  /** The least recently used comes first. */
  private readonly scans: Scan[] = [];

  constructor(
    private readonly blob: Blob,
    /** How many bytes a scan reads through to get to its next range. */
    private readonly longestGap: number,
  ) {}

  /** With a stream of its own, so that several large reads can be under way. */
  readAlone(position: number, length: number, spare: Spare): Promise<Bytes> {
    return readInto(this.readerOf(position, position + length), length, spare);
  }

  /** Undefined for a small range that follows none that was asked for before: it is not worth a stream. */
  readInScan(position: number, length: number, spare: Spare): Promise<Bytes> | undefined {
    const index = this.scans.findIndex(({ next }) => position >= next && position - next <= this.longestGap);
    if (index < 0 && length < SURELY_A_SCAN) {
      this.remember({ next: position + length, turn: Promise.resolve() });
      return undefined;
    }
    const scan: Scan = index < 0 ? { next: position, turn: Promise.resolve() } : this.scans.splice(index, 1)[0];
    const gap = scan.reader ? position - scan.next : 0;
    const reader = scan.reader ?? this.readerOf(position, this.blob.size);
    const turn = scan.turn.then(async () => (await readInto(reader, gap + length, spare)).subarray(gap));
    this.remember({ next: position + length, reader, turn });
    // A failed stream is of no more use.
    turn.catch(() => this.scans.splice(0).forEach(end));
    return turn;
  }

  private remember(scan: Scan): void {
    if (this.scans.push(scan) > MOST_SCANS) end(this.scans.shift() as Scan);
  }

  private readerOf(from: number, to: number): ReadableStreamBYOBReader {
    return this.blob.slice(from, to).stream().getReader({ mode: 'byob' });
  }
}

function end({ reader, turn }: Scan): void {
  turn.then(() => reader?.cancel()).catch(() => {});
}
