import type { Bytes } from './bytes';
import { type Spare, takeBuffer } from './source';

/** Safari has no byte streams. */
export const CAN_READ_INTO = 'ReadableStreamBYOBReader' in globalThis;

/** Nothing else refers to a reader that waits, and a collected one never answers. */
const activeReaders = new Set<ReadableStreamBYOBReader>();

/**
 * Reading into a reused buffer is twice as fast as `arrayBuffer()`, which pays for fresh pages each time.
 * The result lies in the spare's buffer, and is shorter if the stream ends.
 */
export async function readInto(reader: ReadableStreamBYOBReader, length: number, spare: Spare): Promise<Bytes> {
  let bytes = new Uint8Array(takeBuffer(length, spare), 0, 0);
  activeReaders.add(reader);
  try {
    while (bytes.length < length) {
      const filled = bytes.length;
      const { value, done } = await reader.read(new Uint8Array(bytes.buffer, filled, length - filled));
      bytes = new Uint8Array((value as Bytes).buffer, 0, filled + (value as Bytes).length);
      if (done) break;
    }
    spare.buffer = bytes.buffer;
    return bytes;
  } finally {
    activeReaders.delete(reader);
  }
}
