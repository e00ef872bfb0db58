import { type Bytes, hasMagic } from './bytes';
import { InputError } from './errors';
import { type ByteSource, chunksOf } from './source';
import { ZstdStream } from './zstd';

export interface Compression {
  readonly name: string;
  readonly magic: string;
  readonly suffix: RegExp;
  readonly expand: (source: ByteSource) => AsyncIterable<Uint8Array>;
}

const COMPRESSIONS: readonly Compression[] = [
  { name: 'gzip', magic: '\x1f\x8b\x08', suffix: /\.gz$/, expand: gunzip },
  { name: 'zstd', magic: '\x28\xb5\x2f\xfd', suffix: /\.zstd?$/, expand: unzstd },
  // pzstd starts with a skippable frame.
  { name: 'zstd', magic: '\x50\x2a\x4d\x18', suffix: /\.zstd?$/, expand: unzstd },
  { name: 'xz', magic: '\xfd7zXZ\0', suffix: /\.xz$/, expand: unxz },
  { name: 'bzip2', magic: 'BZh', suffix: /\.bz2$/, expand: bunzip2 },
];

export function compressionOf(head: Uint8Array): Compression | undefined {
  return COMPRESSIONS.find(({ magic }) => hasMagic(head, magic));
}

/** Copies of at most `size` bytes. Small inputs bound what one step of a decoder can produce. */
export async function* piecesOf(source: ByteSource, size: number): AsyncGenerator<Bytes> {
  for await (const chunk of chunksOf(source)) {
    for (let at = 0; at < chunk.length; at += size) yield chunk.slice(at, at + size);
  }
}

export async function* valuesOf<T>(stream: ReadableStream<T>): AsyncGenerator<T> {
  const reader = stream.getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
}

export function streamOf<T>(values: AsyncIterator<T>): ReadableStream<T> {
  return new ReadableStream({
    async pull(controller) {
      const { value, done } = await values.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
}

interface Inflater {
  push(piece: Uint8Array, last?: boolean): void;
}

async function* inflateWith(
  source: ByteSource,
  create: (onData: (bytes: Uint8Array) => void) => Inflater,
): AsyncGenerator<Uint8Array> {
  const output: Uint8Array[] = [];
  const inflater = create((bytes) => output.push(bytes));
  for await (const piece of piecesOf(source, 2 ** 16)) {
    inflater.push(piece);
    yield* output.splice(0);
  }
  inflater.push(new Uint8Array(), true);
  yield* output;
}

/** fflate, since `DecompressionStream` refuses files of several members and drops its output on a cut. */
async function* gunzip(source: ByteSource): AsyncGenerator<Uint8Array> {
  const { Gunzip } = await import('fflate');
  yield* inflateWith(source, (onData) => new Gunzip(onData));
}

export async function* inflateRaw(source: ByteSource): AsyncGenerator<Uint8Array> {
  const { Inflate } = await import('fflate');
  yield* inflateWith(source, (onData) => new Inflate(onData));
}

async function* unzstd(source: ByteSource): AsyncGenerator<Uint8Array> {
  const stream = await ZstdStream.create();
  for await (const piece of piecesOf(source, 2 ** 17)) yield* stream.push(piece);
  yield* stream.finish(false);
}

async function* unxz(source: ByteSource): AsyncGenerator<Uint8Array> {
  const { XzReadableStream } = (await import('xz-decompress')).default;
  yield* valuesOf(new XzReadableStream(streamOf(piecesOf(source, 2 ** 16))));
}

/** seek-bzip reads synchronously, so each block is decoded from a window that is sure to hold it. */
async function* bunzip2(source: ByteSource): AsyncGenerator<Uint8Array> {
  globalThis.Buffer ??= (await import('buffer')).Buffer;
  const { default: Bunzip } = await import('seek-bzip');
  const WINDOW = 2 ** 21;
  let window: Uint8Array = new Uint8Array();
  let windowStart = 0;
  let at = 0;
  const slide = async (): Promise<void> => {
    windowStart += at;
    at = 0;
    window = await source.read(windowStart, Math.min(WINDOW, source.size - windowStart));
  };
  const input = new Bunzip.Stream();
  input.readByte = () => {
    if (at >= window.length) throw new InputError('it ends early');
    return window[at++];
  };
  let block = new Uint8Array(2 ** 20);
  let filled = 0;
  const output = new Bunzip.Stream();
  output.writeByte = (byte) => {
    if (filled === block.length) {
      const larger = new Uint8Array(2 * filled);
      larger.set(block);
      block = larger;
    }
    block[filled++] = byte;
  };
  // pbzip2 writes many streams, one after another.
  while (windowStart + at < source.size) {
    await slide();
    const decoder = new Bunzip(input, output);
    while (decoder._init_block()) {
      decoder._read_bunzip();
      yield block.slice(0, filled);
      filled = 0;
      await slide();
    }
    decoder.reader.read(32);
  }
}
