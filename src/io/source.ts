import type { Bytes } from './bytes';
/** Ranged reads over one file, wherever it is. */
export interface ByteSource {
  readonly size: number;
  /** How many bytes are as cheap to read through as starting another read. */
  readonly seekCost: number;
  /** The size of read at which a long scan is fastest. */
  readonly chunkSize: number;
  /** The same where most bytes are stepped over, if that is different. */
  readonly skimChunkSize?: number;
  /**
   * The range must lie inside the file. `spare` is a buffer that the caller is done with, larger than `length`.
   * The source may take it over, and the result may be the source's own memory: never write to it.
   */
  read(position: number, length: number, spare?: Spare): Promise<Bytes>;
  /** Rejects if the file is no longer the one that was opened. */
  verify?(): Promise<void>;
}

/** A reusable buffer. A box, because a browser's reader hands back a new object for the same memory. */
export interface Spare {
  buffer?: ArrayBuffer;
}

export interface InputFile {
  /** The path within what was dropped, with `/` between folders. */
  readonly name: string;
  readonly source: ByteSource;
}

export interface Range {
  readonly position: number;
  readonly length: number;
}

export function takeBuffer(length: number, spare?: Spare): ArrayBuffer {
  if (!spare) return new ArrayBuffer(length);
  if (!spare.buffer || spare.buffer.byteLength < length) spare.buffer = new ArrayBuffer(length + (length >>> 3));
  return spare.buffer;
}

export function memorySource(bytes: Bytes): ByteSource {
  return {
    size: bytes.length,
    seekCost: 0,
    chunkSize: 2 ** 20,
    read: async (position, length) => bytes.subarray(position, position + length),
  };
}

export function sliceSource(source: ByteSource, start: number, size: number): ByteSource {
  return {
    size,
    seekCost: source.seekCost,
    chunkSize: source.chunkSize,
    skimChunkSize: source.skimChunkSize,
    read: (position, length, spare) => source.read(start + position, length, spare),
    verify: source.verify?.bind(source),
  };
}

/** As much of the range as the file has. */
export function readUpTo(source: ByteSource, position: number, length: number): Promise<Bytes> {
  const available = Math.min(length, source.size - position);
  return available > 0 ? source.read(position, available) : Promise.resolve(new Uint8Array());
}

const READ_AHEAD = 4;
/** A browser reads this many parts of a file side by side in half the time that it takes for one after another. */
export const SCAN_LANES = 4;

/** Runs a few `load`s ahead of the consumer. A result is valid until the next one is asked for. */
export async function* readAhead<Item, Result>(
  items: Iterable<Item>,
  load: (item: Item, spare: Spare) => Promise<Result>,
  spares: Spare[] = [],
): AsyncGenerator<Result> {
  while (spares.length < READ_AHEAD) spares.push({});
  const pending: Promise<Result>[] = [];
  let started = 0;
  for (const item of items) {
    const result = load(item, spares[started++ % READ_AHEAD]);
    // A read may fail while it waits its turn, or after the consumer has left.
    result.catch(() => {});
    if (pending.push(result) === READ_AHEAD) yield await (pending.shift() as Promise<Result>);
  }
  for (const result of pending) yield await result;
}

/** The bytes of a range in order. The first chunks are small, so that the first rows come early. */
export function chunksOf(
  source: ByteSource,
  start = 0,
  end = source.size,
  chunkSize = (): number => source.chunkSize,
): AsyncGenerator<Bytes> {
  function* ranges(): Generator<Range> {
    let size = Math.min(chunkSize(), 2 ** 18);
    for (let position = start; position < end; size = Math.min(chunkSize(), size * 4)) {
      // Chunks end at round places, as the blocks of caches do.
      const length = Math.min(size - (position % size), end - position);
      yield { position, length };
      position += length;
    }
  }
  return readAhead(ranges(), ({ position, length }, spare) => source.read(position, length, spare));
}
