import type { Bytes } from './bytes';
import { CAN_READ_INTO, readInto } from './readInto';
import { SCAN_LANES, type Spare } from './source';

/** What the browser's pipe holds. Emptying it at once lets the browser refill it with the fewest wake-ups. */
const STREAMED_CHUNK = 2 ** 21;
export const SCAN_CHUNK = CAN_READ_INTO ? STREAMED_CHUNK : 2 ** 23;
/** The lanes of one question, and one more. A browser has only six connections to a host. */
const MOST_SCANS = SCAN_LANES + 1;
/** Other tabs need those connections too. */
const IDLE_MS = 500;
const SURELY_A_SCAN = 2 ** 20;

/** Where a scan has got to. */
interface Scan {
  next: number;
  reader?: Promise<ReadableStreamBYOBReader>;
  /** The scan's last read, which the next must wait for. */
  turn: Promise<unknown>;
  idleTimer?: ReturnType<typeof setTimeout>;
}

/**
 * Reads a file through streams into reused buffers. A scan keeps its stream from one read to the next, so the browser
 * fills the pipe on another core while the last chunk is parsed.
 */
export class ScanStreams {
  /** The least recently used comes first. */
  private readonly scans: Scan[] = [];

  constructor(
    /** Opens a byte stream from a position to the end of the file. */
    private readonly streamFrom: (position: number) => Promise<ReadableStream>,
    /** How many bytes a scan reads through to get to its next range. */
    private readonly longestGap: number,
  ) {}

  /** Undefined for a small range that follows none that was asked for before: it is not worth a stream. */
  read(position: number, length: number, spare: Spare): Promise<Bytes> | undefined {
    const index = this.scans.findIndex(({ next }) => position >= next && position - next <= this.longestGap);
    if (index < 0 && length < SURELY_A_SCAN) {
      this.remember({ next: position + length, turn: Promise.resolve() });
      return undefined;
    }
    const before: Scan = index < 0 ? { next: position, turn: Promise.resolve() } : this.scans.splice(index, 1)[0];
    clearTimeout(before.idleTimer);
    const gap = before.reader ? position - before.next : 0;
    const reader = before.reader ?? this.streamFrom(position).then((stream) => stream.getReader({ mode: 'byob' }));
    const turn = Promise.all([reader, before.turn]).then(async ([opened]) =>
      (await readInto(opened, gap + length, spare)).subarray(gap),
    );
    const scan: Scan = { next: position + length, reader, turn };
    this.remember(scan);
    turn.then(
      () => {
        if (this.scans.includes(scan)) scan.idleTimer = setTimeout(() => this.end(scan), IDLE_MS);
      },
      () => this.end(scan),
    );
    return turn;
  }

  private remember(scan: Scan): void {
    if (this.scans.push(scan) > MOST_SCANS) this.end(this.scans[0]);
  }

  private end(scan: Scan): void {
    const index = this.scans.indexOf(scan);
    if (index < 0) return;
    this.scans.splice(index, 1);
    scan.turn.then(async () => (await scan.reader)?.cancel()).catch(() => {});
  }
}
