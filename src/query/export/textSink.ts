import { TWO_32, withRoom } from '../../columns/arrays';
import { viewOf } from '../../io/bytes';
import { decimalOfWords, hexDigits } from '../../values/words';

/** The chunk is only lent, until the promise settles. */
export type Write = (chunk: Uint8Array<ArrayBuffer>) => Promise<void>;

const CHUNK_BYTES = 2 ** 20;
const POWERS_OF_TEN = Int32Array.from({ length: 10 }, (_, power) => 10 ** power);
const encoder = new TextEncoder();

/** The two hex digits of each byte, as a little-endian u16. */
const DIGIT_PAIRS = Uint16Array.from({ length: 256 }, (_, byte) => {
  const [first, second] = encoder.encode(hexDigits(byte, 1));
  return first | (second << 8);
});

function writeDigits(view: DataView, at: number, word: number): void {
  view.setInt32(at, DIGIT_PAIRS[word >>> 24] | (DIGIT_PAIRS[(word >>> 16) & 255] << 16), true);
  view.setInt32(at + 4, DIGIT_PAIRS[(word >>> 8) & 255] | (DIGIT_PAIRS[word & 255] << 16), true);
}

export function encode(text: string): Uint8Array {
  return encoder.encode(text);
}

/** A short ASCII text that is written often, as pieces of eight bytes. ASCII never reads as a NaN, which a copy might change. */
export class Label {
  readonly pieces: number[];
  readonly length: number;

  constructor(text: string) {
    const bytes = new Uint8Array(8 * Math.ceil(text.length / 8));
    this.length = encoder.encodeInto(text, bytes).written;
    this.pieces = Array.from({ length: bytes.length / 8 }, (_, i) => viewOf(bytes).getFloat64(8 * i, true));
  }
}

/** Builds text output as bytes. An export prints tens of millions of numbers, and a string for each would be most of its cost. */
export class TextSink {
  private bytes = new Uint8Array(2 * CHUNK_BYTES);
  private view = new DataView(this.bytes.buffer);
  private at = 0;

  constructor(private readonly write: Write) {}

  byte(code: number): void {
    this.reserve(1);
    this.bytes[this.at++] = code;
  }

  raw(encoded: Uint8Array): void {
    this.reserve(encoded.length);
    if (encoded.length > 24) this.bytes.set(encoded, this.at);
    else for (let i = 0; i < encoded.length; i++) this.bytes[this.at + i] = encoded[i];
    this.at += encoded.length;
  }

  label({ pieces, length }: Label): void {
    this.reserve(8 * pieces.length);
    for (let i = 0; i < pieces.length; i++) this.view.setFloat64(this.at + 8 * i, pieces[i], true);
    this.at += length;
  }

  text(text: string): void {
    this.reserve(3 * text.length);
    this.at += encoder.encodeInto(text, this.bytes.subarray(this.at)).written;
  }

  ascii(text: string): void {
    this.reserve(text.length);
    for (let i = 0; i < text.length; i++) this.bytes[this.at++] = text.charCodeAt(i);
  }

  decimal(low: number, high: number, signed: boolean): void {
    if (high >>> 21 !== 0) {
      this.ascii(decimalOfWords(low, high, signed));
      return;
    }
    const value = high * TWO_32 + (low >>> 0);
    const billions = Math.floor(value / 1e9);
    if (billions > 0) this.digits(billions, 1);
    this.digits(value - billions * 1e9, billions > 0 ? 9 : 1);
  }

  /** `0x` and no leading zeros. */
  hex(low: number, high: number): void {
    this.reserve(24);
    const { view, at } = this;
    const top = high || low;
    const zeros = Math.clz32(top | 1) >> 2;
    view.setUint16(at, 0x3078);
    writeDigits(view, at + 2, top << (4 * zeros));
    if (high) writeDigits(view, at + 10 - zeros, low);
    this.at = at + (high ? 18 : 10) - zeros;
  }

  /** Sixteen digits, to follow `hex` in a wider number. */
  hexDigits(low: number, high: number): void {
    this.reserve(16);
    writeDigits(this.view, this.at, high);
    writeDigits(this.view, this.at + 8, low);
    this.at += 16;
  }

  /** Undefined, and so no wait, until a chunk is full. */
  flushIfFull(): Promise<void> | undefined {
    return this.at >= CHUNK_BYTES ? this.flush() : undefined;
  }

  flush(): Promise<void> {
    const chunk = this.bytes.subarray(0, this.at);
    this.at = 0;
    return this.write(chunk);
  }

  /** A number below 2^31, with zeros in front up to a width. */
  private digits(number: number, width: number): void {
    this.reserve(10);
    let length = width;
    while (length < 10 && number >= POWERS_OF_TEN[length]) length++;
    const { bytes, at } = this;
    for (let i = length - 1, rest = number | 0; i >= 0; i--, rest = (rest / 10) | 0) bytes[at + i] = 0x30 + (rest % 10);
    this.at += length;
  }

  private reserve(length: number): void {
    if (this.at + length <= this.bytes.length) return;
    this.bytes = withRoom(this.bytes, this.at + length);
    this.view = new DataView(this.bytes.buffer);
  }
}
