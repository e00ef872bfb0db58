/** Copies u64 values of either byte order to words, the low word of each first. */
export function copyQwords(
  view: DataView,
  from: number,
  count: number,
  lowHalf: number,
  words: Uint32Array | Int32Array,
  to: number,
): void {
  const little = lowHalf === 0;
  for (let i = 0; i < count; i++) {
    words[to + 2 * i] = view.getInt32(from + 8 * i + lowHalf, little);
    words[to + 2 * i + 1] = view.getInt32(from + 8 * i + 4 - lowHalf, little);
  }
}

/** Shows some u64 values of a record as words, low word first. Where their order and alignment allow, nothing is copied. */
export class QwordWindow {
  words: Int32Array = new Int32Array();
  private view: DataView = new DataView(new ArrayBuffer(0));
  private viewOffset = 0;
  private viewWords: Int32Array = this.words;
  private copied = new Int32Array();

  /** Returns where they start in `words`. */
  show(view: DataView, at: number, count: number, lowHalf: number): number {
    if (view !== this.view) this.watch(view);
    if ((lowHalf | ((this.viewOffset + at) & 3)) !== 0) return this.copy(view, at, count, lowHalf);
    if (this.words !== this.viewWords) this.words = this.viewWords;
    return (this.viewOffset + at) >> 2;
  }

  private watch(view: DataView): void {
    this.view = view;
    this.viewOffset = view.byteOffset;
    this.viewWords = new Int32Array(view.buffer, 0, view.buffer.byteLength >>> 2);
  }

  private copy(view: DataView, at: number, count: number, lowHalf: number): number {
    if (2 * count > this.copied.length) this.copied = new Int32Array(4 * count);
    this.words = this.copied;
    copyQwords(view, at, count, lowHalf, this.copied, 0);
    return 0;
  }
}
