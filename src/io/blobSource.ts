import { FileChangedError, permissionError } from './errors';
import { isWorthStreaming, readInto } from './readInto';
import { type ByteSource, type Bytes, type Spare, takeBuffer } from './source';

/** Reads a range into a buffer, which it takes over and hands back inside the result. */
export type RangeReader = (blob: Blob, position: number, length: number, buffer: ArrayBuffer) => Promise<Bytes>;

export const streamRange: RangeReader = (blob, position, length, buffer) =>
  readInto(blob.slice(position, position + length).stream(), length, buffer);

export function blobSource(blob: Blob, name: string, readRange = streamRange): ByteSource {
  let wasReadable = false;

  async function readBytes(position: number, length: number, spare?: Spare): Promise<Bytes> {
    if (!spare || !isWorthStreaming(length)) {
      return new Uint8Array(await blob.slice(position, position + length).arrayBuffer());
    }
    const bytes = await readRange(blob, position, length, takeBuffer(length, spare));
    spare.buffer = bytes.buffer;
    return bytes;
  }

  async function read(position: number, length: number, spare?: Spare): Promise<Bytes> {
    const bytes = await readBytes(position, length, spare).catch(() => {
      // Browsers report a file without permission and a replaced file alike.
      throw wasReadable ? new FileChangedError(name) : permissionError(name);
    });
    if (bytes.length !== length) throw new FileChangedError(name);
    wasReadable = true;
    return bytes;
  }

  return { size: blob.size, seekCost: 2 ** 18, chunkSize: 2 ** 24, read, verify: async () => void (await read(0, 1)) };
}
