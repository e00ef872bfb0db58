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

/** The same memory, read as words and as floats. */
export class Words {
  readonly words: Uint32Array;
  readonly singles: Float32Array;
  readonly doubles: Float64Array;

  constructor(buffer: ArrayBufferLike, offset = 0, bytes = buffer.byteLength) {
    this.words = new Uint32Array(buffer, offset, bytes >>> 2);
    this.singles = new Float32Array(buffer, offset, bytes >>> 2);
    this.doubles = new Float64Array(buffer, offset, bytes >>> 3);
  }
}

/** The values of a vector or a list, each with its words side by side. */
export class WideColumn {
  /** The qwords present in each slot. */
  readonly have: Uint8Array;
  readonly own: Words;
  /** Its own memory, or that of the records, where wide values are left to save a copy. */
  memory: Words;
  /** Where each slot's value starts among the words of the records. */
  readonly places: Int32Array;

  constructor(
    slots: number,
    readonly qwords: number,
  ) {
    this.have = new Uint8Array(slots);
    this.own = new Words(new ArrayBuffer(8 * slots * qwords));
    this.memory = this.own;
    this.places = new Int32Array(slots);
  }

  /** The first word of a slot's value in `memory`. */
  startOf(slot: number): number {
    return this.memory === this.own ? 2 * slot * this.qwords : this.places[slot];
  }
}

export type FieldColumn = ScalarColumn | WideColumn;
