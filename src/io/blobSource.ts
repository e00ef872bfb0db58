import { FileChangedError, permissionError } from './errors';
import { type ByteSource, type Bytes, type Spare, takeBuffer } from './source';

/** Below this, starting a stream costs more than the copy that it saves. */
const STREAM_THRESHOLD = 2 ** 21;

/** Reads a range into a buffer, which it takes over and hands back inside the result. */
export type RangeReader = (blob: Blob, position: number, length: number, buffer: ArrayBuffer) => Promise<Bytes>;

/** Nothing else refers to a reader that waits, and a collected one never answers. */
const activeReaders = new Set<ReadableStreamBYOBReader>();

/** Reading into a reused buffer is twice as fast as `arrayBuffer()`, which pays for fresh pages each time. */
export const streamRange: RangeReader = async (blob, position, length, buffer) => {
  const reader = blob
    .slice(position, position + length)
    .stream()
    .getReader({ mode: 'byob' });
  let bytes = new Uint8Array(buffer, 0, 0);
  activeReaders.add(reader);
  try {
    while (bytes.length < length) {
      const filled = bytes.length;
      const { value, done } = await reader.read(new Uint8Array(bytes.buffer, filled));
      bytes = new Uint8Array((value as Bytes).buffer, 0, filled + (value as Bytes).length);
      if (done) break;
    }
    return bytes;
  } finally {
    activeReaders.delete(reader);
  }
};

export function blobSource(blob: Blob, name: string, readRange = streamRange): ByteSource {
  let wasReadable = false;

  async function readBytes(position: number, length: number, spare?: Spare): Promise<Bytes> {
    // Safari has no byte streams.
    if (!spare || length < STREAM_THRESHOLD || !('ReadableStreamBYOBReader' in globalThis)) {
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
