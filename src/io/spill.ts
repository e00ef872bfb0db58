import type { Bytes } from './bytes';
import { LimitError, messageOf } from './errors';
import { BUDGETS, LIMITS } from './limits';
import { type ByteSource, type Spare, sliceSource, takeBuffer } from './source';

/** A temporary file: in the origin-private file system, or in Node's temporary folder. */
export interface ScratchFile {
  /** Both return the number of bytes moved. */
  write(bytes: Uint8Array, position: number): number;
  read(into: Uint8Array, position: number): number;
  close(): Promise<void>;
}

const BLOCK = 2 ** 23;

/** An append-only store for input without cheap random access: memory first, then a temporary file. */
export class Spill implements ByteSource {
  size = 0;
  readonly seekCost = 2 ** 14;
  readonly chunkSize = 2 ** 21;
  /** Null for a block that went to the file. */
  private readonly blocks: (Bytes | null)[] = [];
  private file?: ScratchFile;

  constructor(
    private readonly openScratch: () => Promise<ScratchFile>,
    private readonly memoryBudget: number = BUDGETS.blockCache,
  ) {}

  async append(bytes: Uint8Array): Promise<void> {
    checkExpandedSize(this.size + bytes.length);
    for (let done = 0; done < bytes.length;) {
      const offset = this.size % BLOCK;
      if (offset === 0) await this.addBlock();
      const piece = bytes.subarray(done, done + BLOCK - offset);
      (this.blocks.at(-1) as Bytes).set(piece, offset);
      done += piece.length;
      this.size += piece.length;
    }
  }

  /** What was appended since the size was `start`. */
  since(start: number): ByteSource {
    return sliceSource(this, start, this.size - start);
  }

  async read(position: number, length: number, spare?: Spare): Promise<Bytes> {
    const only = this.blocks[Math.floor(position / BLOCK)];
    const start = position % BLOCK;
    if (only && start + length <= BLOCK) return only.subarray(start, start + length);
    const bytes = new Uint8Array(takeBuffer(length, spare), 0, length);
    for (let done = 0; done < length;) {
      const at = position + done;
      const piece = bytes.subarray(done, done + BLOCK - (at % BLOCK));
      const block = this.blocks[Math.floor(at / BLOCK)];
      if (block) piece.set(block.subarray(at % BLOCK, (at % BLOCK) + piece.length));
      else if (this.file?.read(piece, at - this.fileStart) !== piece.length) throw noRoom('it was removed');
      done += piece.length;
    }
    return bytes;
  }

  async close(): Promise<void> {
    await this.file?.close();
  }

  private get fileStart(): number {
    return Math.ceil(this.memoryBudget / BLOCK) * BLOCK;
  }

  /** Past the budget, the full last block goes to the file and its memory serves the next. */
  private async addBlock(): Promise<void> {
    const last = this.blocks.length - 1;
    if (last * BLOCK < this.fileStart) {
      this.blocks.push(new Uint8Array(BLOCK));
      return;
    }
    const block = this.blocks[last] as Bytes;
    try {
      this.file ??= await this.openScratch();
      // In a private window, Chromium returns a wrong count when it is full, and does not throw.
      if (this.file.write(block, last * BLOCK - this.fileStart) !== BLOCK) throw new Error('it is full');
    } catch (error) {
      throw noRoom(messageOf(error));
    }
    this.blocks[last] = null;
    this.blocks.push(block);
  }
}

export function checkExpandedSize(bytes: number): void {
  if (bytes > LIMITS.expandedBytes)
    throw new LimitError(`The input expands past the limit of ${LIMITS.expandedBytes / 2 ** 30} GiB.`);
}

export function noRoom(cause: string): LimitError {
  return new LimitError(
    `There is no room for this in temporary storage (${cause}). ` +
      'Free some disk space; in a browser, use a normal window and the hosted app.',
  );
}
