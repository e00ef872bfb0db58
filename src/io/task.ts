export interface Progress {
  readonly label: string;
  readonly done: number;
  /** 0 when it is not known. */
  readonly total: number;
}

export class Cancelled extends Error {
  override name = 'Cancelled';
}

const SLICE_MS = 20;
const SLICE_ITEMS = 2 ** 14;

/** The handle of one long call: it carries progress out and a cancel in. */
export class Task {
  cancelled = false;
  private sliceEnd = performance.now() + SLICE_MS;

  /** `onSlice` runs every 20 ms of work. In a worker it waits for a macrotask, so that messages arrive. */
  constructor(private readonly onSlice?: (progress: Progress) => Promise<void> | void) {}

  async step(label: string, done: number, total: number): Promise<void> {
    if (performance.now() >= this.sliceEnd) {
      await this.onSlice?.({ label, done, total });
      this.sliceEnd = performance.now() + SLICE_MS;
    }
    if (this.cancelled) throw new Cancelled('Cancelled.');
  }

  /** Runs `work` over 0…total in pieces, with a step after each. It lends `work` a word for each item of the piece. */
  async inSlices(
    label: string,
    total: number,
    work: (from: number, words: Int32Array) => Promise<void> | void,
  ): Promise<void> {
    const words = new Int32Array(Math.min(total, SLICE_ITEMS));
    for (let from = 0; from < total; from += SLICE_ITEMS) {
      const to = Math.min(total, from + SLICE_ITEMS);
      await work(from, words.subarray(0, to - from));
      await this.step(label, to, total);
    }
  }
}
