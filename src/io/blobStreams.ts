import { type Bytes, SCAN_LANES, type Spare } from './source';
import { StripedReader } from './stripedReader';

/** Where a scan has got to. */
interface Scan {
  readonly next: number;
  readonly end: number;
  readonly reader?: StripedReader;
  /** The scan's last read, which the next must wait for. */
  readonly turn: Promise<unknown>;
}

/** Those of the lanes of one question, and of two others that run beside it. */
const MOST_SCANS = SCAN_LANES + 2;

/**
 * Reads a blob through streams into reused buffers. A scan keeps its streams from one read to the next, so the browser
 * fills the pipes on another core while the last chunk is parsed.
 */
export class BlobStreams {
  /** The least recently used comes first. */
  private readonly scans: Scan[] = [];

  constructor(
    private readonly blob: Blob,
    /** How many bytes a scan reads through to get to its next range. */
    private readonly longestGap: number,
  ) {}

  /** A scan that is known to be long gets several lanes. */
  expectScan(start: number, end: number): void {
    const reader = new StripedReader(this.blob, start, end, SCAN_LANES);
    this.remember({ next: start, end, reader, turn: Promise.resolve() });
  }

  /** With a stream of its own, so that several large reads can be under way. */
  readAlone(position: number, length: number, spare: Spare): Promise<Bytes> {
    return new StripedReader(this.blob, position, position + length, 1).read(length, spare);
  }

  /** Undefined unless the range follows one that was asked for before: a single read is not worth a stream. */
  readInScan(position: number, length: number, spare: Spare): Promise<Bytes> | undefined {
    const index = this.scans.findLastIndex(
      ({ next, end }) => position >= next && position - next <= this.longestGap && position + length <= end,
    );
    if (index < 0) {
      this.remember({ next: position + length, end: this.blob.size, turn: Promise.resolve() });
      return undefined;
    }
    const [scan] = this.scans.splice(index, 1);
    const gap = scan.reader ? position - scan.next : 0;
    const reader = scan.reader ?? new StripedReader(this.blob, position, scan.end, 1);
    const turn = scan.turn.then(async () => (await reader.read(gap + length, spare)).subarray(gap));
    this.remember({ next: position + length, end: scan.end, reader, turn });
    // A failed stream is of no more use.
    turn.catch(() => this.scans.splice(0).forEach(finish));
    return turn;
  }

  private remember(scan: Scan): void {
    if (scan.next === scan.end) finish(scan);
    else if (this.scans.push(scan) > MOST_SCANS) finish(this.scans.shift() as Scan);
  }
}

function finish({ reader, turn }: Scan): void {
  turn.then(() => reader?.cancel()).catch(() => {});
}
