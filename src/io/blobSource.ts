import type { Bytes } from './bytes';
import { FileChangedError, permissionError } from './errors';
import { Memo } from './memo';
import { CAN_READ_INTO, readInto } from './readInto';
import { SCAN_CHUNK, ScanStreams } from './scanStreams';
import type { ByteSource, Spare } from './source';
import { Task } from './task';

const SEEK_COST = 2 ** 18;
const BLOCK = 2 ** 16;
const WORTH_A_STREAM = 2 ** 22;

/** Each read is a round trip to the browser, and headers and single samples come in neighbours. All files share it. */
const recentBlocks = new Memo<Bytes>(32);
let sourceCount = 0;

export function blobSource(blob: Blob, name: string): ByteSource {
  const id = sourceCount++;
  const streams = new ScanStreams(async (position) => blob.slice(position).stream(), SEEK_COST);
  let wasReadable = false;

  const readPlainly = async (position: number, length: number): Promise<Bytes> =>
    new Uint8Array(await blob.slice(position, position + length).arrayBuffer());

  async function readBytes(position: number, length: number, spare?: Spare): Promise<Bytes> {
    const start = position - (position % BLOCK);
    if (position + length <= start + BLOCK) {
      const block = await recentBlocks.get(`${id} ${start}`, new Task(), () => readPlainly(start, BLOCK));
      return block.subarray(position - start, position - start + length);
    }
    if (!spare || !CAN_READ_INTO || length < BLOCK) return readPlainly(position, length);
    // With a stream of its own, so that several large reads can be under way.
    if (length >= WORTH_A_STREAM)
      return readInto(
        blob
          .slice(position, position + length)
          .stream()
          .getReader({ mode: 'byob' }),
        length,
        spare,
      );
    return streams.read(position, length, spare) ?? readPlainly(position, length);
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
    chunkSize: SCAN_CHUNK,
    skimChunkSize: 2 ** 24,
    read: (position, length, spare) => checked(readBytes(position, length, spare), length),
    verify: async () => void (await checked(readPlainly(0, 1), 1)),
  };
}
