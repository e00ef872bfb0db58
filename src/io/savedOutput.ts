import { messageOf } from './errors';
import { openBrowserScratch } from './opfs';
import { noRoom } from './spill';

/** Chromium fails to build a Blob from parts at about twice this. */
const MEMORY_BYTES = 2 ** 28;

/** Collects output for the user to save: in memory while it is small, and else in a temporary file. */
export class SavedOutput {
  private readonly parts: Uint8Array<ArrayBuffer>[] = [];
  private size = 0;
  private written = 0;
  private file?: Awaited<ReturnType<typeof openBrowserScratch>>;

  readonly write = async (chunk: Uint8Array<ArrayBuffer>): Promise<void> => {
    this.size += chunk.length;
    if (this.size <= MEMORY_BYTES) {
      this.parts.push(chunk.slice());
      return;
    }
    try {
      this.file ??= await openBrowserScratch();
      for (const part of [...this.parts.splice(0), chunk]) {
        if (this.file.write(part, this.written) !== part.length) throw new Error('it is full');
        this.written += part.length;
      }
    } catch (error) {
      throw noRoom(messageOf(error));
    }
  };

  async finish(): Promise<Blob> {
    return this.file?.finish() ?? new Blob(this.parts);
  }

  async discard(): Promise<void> {
    await this.file?.close();
  }
}
