/** The values of a field that is one integer, laid out as an expression's are, so that they are copied in bulk. */
export class ScalarColumn {
  readonly low: Uint32Array;
  readonly high: Uint32Array;
  readonly has: Uint8Array;

  constructor(slots: number) {
    this.low = new Uint32Array(slots);
    this.high = new Uint32Array(slots);
    this.has = new Uint8Array(slots);
  }
}

/** The values of a vector or a list, each with its words side by side. */
export class WideColumn {
  readonly words: Uint32Array;
  /** The same memory, read as floats. */
  readonly singles: Float32Array;
  readonly doubles: Float64Array;
  /** The qwords present in each slot. */
  readonly have: Uint8Array;
  /** Words from one slot to the next. */
  readonly stride: number;

  constructor(slots: number, qwords: number) {
    this.stride = 2 * qwords;
    this.words = new Uint32Array(slots * this.stride);
    this.singles = new Float32Array(this.words.buffer);
    this.doubles = new Float64Array(this.words.buffer);
    this.have = new Uint8Array(slots);
  }
}

export type FieldColumn = ScalarColumn | WideColumn;
