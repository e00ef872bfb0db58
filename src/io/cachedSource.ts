import type { Bytes } from './bytes';
import type { ByteSource, Spare } from './source';

const BLOCK = 2 ** 16;

/** Keeps every whole block that passes through, so that a file which fits in memory is read once. */
export class CachedSource implements ByteSource {
  readonly size: number;
  readonly chunkSize: number;
  readonly skimChunkSize?: number;
  readonly seekCost: number;
  private readonly bytes: Bytes;
  private readonly loaded: Uint8Array;

  constructor(private readonly source: ByteSource) {
    this.size = source.size;
    this.chunkSize = source.chunkSize;
    this.skimChunkSize = source.skimChunkSize;
    this.seekCost = source.seekCost;
    this.bytes = new Uint8Array(source.size);
    this.loaded = new Uint8Array(Math.ceil(source.size / BLOCK));
  }

  async read(position: number, length: number, spare?: Spare): Promise<Bytes> {
    const blocks = this.loaded.subarray(Math.floor(position / BLOCK), Math.ceil((position + length) / BLOCK));
    const firstMissing = blocks.indexOf(0);
    if (firstMissing >= 0) {
      const start = (blocks.byteOffset + firstMissing) * BLOCK;
      const end = Math.min(this.size, (blocks.byteOffset + blocks.lastIndexOf(0) + 1) * BLOCK);
      this.bytes.set(await this.source.read(start, end - start, spare), start);
      blocks.fill(1);
    }
    return this.bytes.subarray(position, position + length);
  }

  async verify(): Promise<void> {
    await this.source.verify?.();
  }
}
