import { cString, textOf, viewOf } from './bytes';
import { InputError } from './errors';

/** A count or an offset points past the bytes that are there. */
export class Truncated extends InputError {
  constructor() {
    super('it ends before the data that it announces');
  }
}

/** A cursor over bytes of either order. Every read is checked, so a made-up count allocates nothing. */
export class Reader {
  constructor(
    readonly data: Uint8Array,
    readonly little: boolean,
    public at = 0,
    readonly view = viewOf(data),
  ) {}

  /** Another cursor over the same bytes. */
  from(at: number): Reader {
    return new Reader(this.data, this.little, at, this.view);
  }

  get left(): number {
    return this.data.length - this.at;
  }

  /** Steps over `length` bytes and returns where they start. */
  skip(length: number): number {
    if (!(length >= 0 && length <= this.left && this.at >= 0)) throw new Truncated();
    this.at += length;
    return this.at - length;
  }

  u8(): number {
    return this.data[this.skip(1)];
  }

  u16(): number {
    return this.view.getUint16(this.skip(2), this.little);
  }

  u32(): number {
    return this.view.getUint32(this.skip(4), this.little);
  }

  i32(): number {
    return this.u32() | 0;
  }

  u64(): bigint {
    return this.view.getBigUint64(this.skip(8), this.little);
  }

  /** A u64 that is a size, an offset or a count, and so fits a number. */
  size(): number {
    return Number(this.u64());
  }

  unsigned(bytes: number): bigint {
    if (bytes === 8) return this.u64();
    if (bytes === 4 || bytes === 2 || bytes === 1)
      return BigInt(bytes === 4 ? this.u32() : bytes === 2 ? this.u16() : this.u8());
    throw new InputError(`it has a number of ${bytes} bytes`);
  }

  signed(bytes: number): bigint {
    const value = this.unsigned(bytes);
    return BigInt.asIntN(8 * bytes, value);
  }

  uleb(): number {
    return this.leb(false);
  }

  sleb(): number {
    return this.leb(true);
  }

  bytes(length: number): Uint8Array {
    const start = this.skip(length);
    return this.data.subarray(start, start + length);
  }

  /** A reader of the next `length` bytes alone. */
  part(length: number): Reader {
    return new Reader(this.bytes(length), this.little);
  }

  /** Text up to its NUL, or to the end. */
  text(): string {
    const end = this.data.indexOf(0, this.at);
    const text = textOf(this.bytes((end < 0 ? this.data.length : end) - this.at));
    if (end >= 0) this.at++;
    return text;
  }

  /** Text in a field of a u32 length. */
  sizedText(): string {
    return cString(this.bytes(this.u32()));
  }

  /** Each item must take at least a byte. */
  repeat<T>(count: number, read: () => T): T[] {
    if (count > this.left) throw new Truncated();
    const items: T[] = [];
    while (items.length < count) items.push(read());
    return items;
  }

  list<T>(read: () => T): T[] {
    return this.repeat(this.u32(), read);
  }

  untilEnd<T>(read: () => T): T[] {
    const items: T[] = [];
    while (this.left > 0) items.push(read());
    return items;
  }

  private leb(signed: boolean): number {
    let value = 0;
    for (let scale = 1; scale < 2 ** 77; scale *= 128) {
      const byte = this.u8();
      if (byte < 128) return value + (signed && byte >= 64 ? byte - 128 : byte) * scale;
      value += (byte - 128) * scale;
    }
    throw new Truncated();
  }
}
