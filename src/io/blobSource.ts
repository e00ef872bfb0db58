import { FileChangedError, permissionError } from './errors';
import { CAN_READ_INTO, readInto } from './readInto';
import { type ByteSource, type Bytes, SCAN_LANES, type Spare, takeBuffer } from './source';
import { Memo, Task } from './task';

const SEEK_COST = 2 ** 18;
const BLOCK = 2 ** 17;
/** Small enough to be parsed while it is still in this core's cache. */
const STREAMED_CHUNK = 2 ** 19;
/** From here on a read gets a stream of its own, and several can be under way. */
const WORTH_A_STREAM = 2 ** 21;

/** Where a scan has got to. The browser fills the stream's pipe on another core while the last chunk is parsed. */
interface Scan {
  next: number;
  reader?: ReadableStreamBYOBReader;
  /** The scan's last read, which the next must wait for. */
  turn: Promise<unknown>;
}

export function blobSource(blob: Blob, name: string): ByteSource {
  /** The least recently used comes first. */
  const scans: Scan[] = [];
  const blocks = new Memo<Bytes>(16);
  let wasReadable = false;

  const readAlone = async (position: number, length: number): Promise<Bytes> =>
    new Uint8Array(await blob.slice(position, position + length).arrayBuffer());

  /** Each read is a round trip to the browser, and headers, pages of rows and single samples come in neighbours. */
  async function readInBlock(position: number, length: number): Promise<Bytes> {
    const start = position - (position % BLOCK);
    if (position + length > start + BLOCK) return readAlone(position, length);
    const block = await blocks.get(String(start), new Task(), () => readAlone(start, BLOCK));
    return block.subarray(position - start, position - start + length);
  }

  async function readStreamed(position: number, length: number, spare: Spare): Promise<Bytes> {
    const bytes = await readInto(readerOf(blob.slice(position, position + length)), length, takeBuffer(length, spare));
    spare.buffer = bytes.buffer;
    return bytes;
  }

  function readInScan(position: number, length: number, spare: Spare): Promise<Bytes> {
    const index = scans.findIndex(({ next }) => position >= next && position - next <= SEEK_COST);
    const scan: Scan = index < 0 ? { next: position, turn: Promise.resolve() } : scans.splice(index, 1)[0];
    if (scans.push(scan) > SCAN_LANES + 2) end(scans.shift() as Scan);
    const gap = scan.reader ? position - scan.next : 0;
    scan.next = position + length;
    if (index < 0) return readAlone(position, length);
    scan.reader ??= readerOf(blob.slice(position));
    const { reader } = scan;
    const bytes = scan.turn.then(async () => {
      const filled = await readInto(reader, gap + length, takeBuffer(gap + length, spare));
      spare.buffer = filled.buffer;
      return filled.subarray(gap);
    });
    scan.turn = bytes;
    // A failed stream is of no more use.
    bytes.catch(() => {
      scan.next = Number.NaN;
    });
    return bytes;
  }

  async function checked(reading: Promise<Bytes>, length: number): Promise<Bytes> {
    const bytes = await reading.catch(() => {
      // Browsers report a file without permission and a replaced file alike.
      throw wasReadable ? new FileChangedError(name) : permissionError(name);
    });
    if (bytes.length !== length) throw new FileChangedError(name);
    wasReadable = true;
    return bytes;
  }

  return {
    size: blob.size,
    seekCost: SEEK_COST,
    chunkSize: CAN_READ_INTO ? STREAMED_CHUNK : 2 ** 23,
    skimChunkSize: 2 ** 24,
    read: (position, length, spare) => {
      if (!spare || !CAN_READ_INTO || length < BLOCK / 2) return checked(readInBlock(position, length), length);
      return checked((length < WORTH_A_STREAM ? readInScan : readStreamed)(position, length, spare), length);
    },
    verify: async () => void (await checked(readAlone(0, 1), 1)),
  };
}

function readerOf(blob: Blob): ReadableStreamBYOBReader {
  return blob.stream().getReader({ mode: 'byob' });
}

function end({ reader, turn }: Scan): void {
  turn.then(() => reader?.cancel()).catch(() => {});
}
