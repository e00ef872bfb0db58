import { FileChangedError, permissionError } from './errors';
import { type ByteSource, type Bytes, type Spare, takeBuffer } from './source';

/** Below this, starting a stream costs more than the copy that it saves. */
const STREAM_THRESHOLD = 2 ** 20;

/** Nothing else refers to a reader that waits, and a collected one never answers. */
const activeReaders = new Set<ReadableStreamBYOBReader>();

export function blobSource(blob: Blob, name: string): ByteSource {
  let wasReadable = false;

  async function read(position: number, length: number, spare?: Spare): Promise<Bytes> {
    const slice = blob.slice(position, position + length);
    let bytes: Bytes;
    try {
      bytes = spare && length >= STREAM_THRESHOLD ? await streamInto(slice, spare) : await readWhole(slice);
    } catch {
      // Browsers report a file without permission and a replaced file alike.
      throw wasReadable ? new FileChangedError(name) : permissionError(name);
    }
    if (bytes.length !== length) throw new FileChangedError(name);
    wasReadable = true;
    return bytes;
  }

  return {
    size: blob.size,
    seekCost: 2 ** 18,
    chunkSize: 2 ** 24,
    read,
    verify: async () => {
      await read(0, 1);
    },
  };
}

async function readWhole(blob: Blob): Promise<Bytes> {
  return new Uint8Array(await blob.arrayBuffer());
}

/** Reading into a reused buffer is twice as fast as `arrayBuffer()`, which pays for fresh pages each time. */
async function streamInto(blob: Blob, spare: Spare): Promise<Bytes> {
  // Safari has no byte streams.
  if (!('ReadableStreamBYOBReader' in globalThis)) return readWhole(blob);
  const reader = blob.stream().getReader({ mode: 'byob' });
  let buffer = takeBuffer(blob.size, spare);
  spare.buffer = undefined;
  activeReaders.add(reader);
  try {
    for (let filled = 0; ; ) {
      const { value, done } = await reader.read(new Uint8Array(buffer, filled));
      buffer = (value as Bytes).buffer;
      filled += (value as Bytes).length;
      if (done || filled === blob.size) {
        spare.buffer = buffer;
        return new Uint8Array(buffer, 0, filled);
      }
    }
  } finally {
    activeReaders.delete(reader);
  }
}
