import { resized } from './arrays';
import { keepRead } from './prefetch';

/** About as many as fit a core's own cache. */
const CACHED_TRIPLES = 1 << 15;

/** Gives each distinct triple of 32-bit words a dense id, in order of first appearance. */
export class TripleInterner {
  count = 0;
  private words = new Int32Array(3 * 256);
  /** Open addressing; a slot holds id + 1. */
  private slots = new Int32Array(512);

  get capacity(): number {
    return this.words.length / 3;
  }

  intern(a: number, b: number, c: number): number {
    const slot = this.slotOf(a | 0, b | 0, c | 0);
    const id = this.slots[slot] - 1;
    return id >= 0 ? id : this.add(slot, a, b, c);
  }

  /** Splits groups by a value: each of `ids` becomes the id of (2 × id + has, low, high), with an absent value as 0. */
  refine(ids: Uint32Array, low: Uint32Array, high: Uint32Array, has: Uint8Array, count: number): void {
    if (this.count > CACHED_TRIPLES) this.prefetch(ids, low, high, has, count);
    for (let i = 0; i < count; i++) {
      const present = 0 - has[i];
      ids[i] = this.intern((ids[i] << 1) | has[i], low[i] & present, high[i] & present);
    }
  }

  /** Spares the table from growing in steps, where its final size can be foreseen. */
  expect(count: number): void {
    if (count > this.capacity) this.resize(count);
  }

  /** The triple's id, or -1. */
  find(a: number, b: number, c: number): number {
    return this.slots[this.slotOf(a | 0, b | 0, c | 0)] - 1;
  }

  /** Word 0, 1 or 2 of a triple, as a signed number. */
  word(id: number, which: 0 | 1 | 2): number {
    return this.words[3 * id + which];
  }

  /** In a large table each lookup waits for memory. These reads all go out at once, and the lookups then find them. */
  private prefetch(ids: Uint32Array, low: Uint32Array, high: Uint32Array, has: Uint8Array, count: number): void {
    const { slots } = this;
    const mask = slots.length - 1;
    let sum = 0;
    for (let i = 0; i < count; i++) sum |= slots[hash((ids[i] << 1) | has[i], low[i] | 0, high[i] | 0) & mask];
    keepRead(sum);
  }

  private slotOf(a: number, b: number, c: number): number {
    const { slots, words } = this;
    const mask = slots.length - 1;
    for (let slot = hash(a, b, c) & mask; ; slot = (slot + 1) & mask) {
      const at = 3 * (slots[slot] - 1);
      if (at < 0 || (words[at] === a && words[at + 1] === b && words[at + 2] === c)) return slot;
    }
  }

  private add(slot: number, a: number, b: number, c: number): number {
    const id = this.count++;
    this.words[3 * id] = a;
    this.words[3 * id + 1] = b;
    this.words[3 * id + 2] = c;
    this.slots[slot] = id + 1;
    // Moving every entry costs more than room that stays untouched.
    if (3 * this.count === this.words.length) this.resize(this.count * (this.count < 2 ** 22 ? 3 : 1.5));
    return id;
  }

  /** Makes room for at least this many triples, with at most 0.6 of the slots in use. */
  private resize(capacity: number): void {
    const slots = new Int32Array(2 ** Math.ceil(Math.log2(capacity / 0.6)));
    const words = resized(this.words, 3 * Math.floor(0.6 * slots.length));
    const mask = slots.length - 1;
    for (let id = 0; id < this.count; id++) {
      let slot = hash(words[3 * id], words[3 * id + 1], words[3 * id + 2]) & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = id + 1;
    }
    this.words = words;
    this.slots = slots;
  }
}

function hash(a: number, b: number, c: number): number {
  let mixed = Math.imul(a, 0x9e3779b1) ^ Math.imul(b ^ (b >>> 15), 0x85ebca77) ^ Math.imul(c, 0xc2b2ae3d);
  mixed = Math.imul(mixed ^ (mixed >>> 16), 0x27d4eb2f);
  return mixed ^ (mixed >>> 15);
}

/** Gives each distinct string a dense id. Id 0 is the empty string, which stands for "unknown". */
export class Dictionary {
  readonly strings: string[] = [''];
  private readonly ids = new Map<string, number>([['', 0]]);

  intern(text: string): number {
    let id = this.ids.get(text);
    if (id === undefined) {
      id = this.strings.push(text) - 1;
      this.ids.set(text, id);
    }
    return id;
  }
}
