import type { Bytes } from './source';

/** Below this, starting a stream costs more than the copy that it saves. */
const STREAM_THRESHOLD = 2 ** 21;

export function isWorthStreaming(length: number): boolean {
  // Safari has no byte streams.
  return length >= STREAM_THRESHOLD && 'ReadableStreamBYOBReader' in globalThis;
}

/** Nothing else refers to a reader that waits, and a collected one never answers. */
const activeReaders = new Set<ReadableStreamBYOBReader>();

/**
 * Reading into a reused buffer is twice as fast as `arrayBuffer()`, which pays for fresh pages each time.
 * It takes the buffer over, and hands it back inside the result.
 */
export async function readInto(
  stream: ReadableStream<Uint8Array>,
  length: number,
  buffer: ArrayBuffer,
): Promise<Bytes> {
  const reader = stream.getReader({ mode: 'byob' });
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
}
