import { recycle, resized, zeroes } from './arrays';
import { keepRead } from './prefetch';
import { scratchWords } from './scratch';

type Words = Int32Array | Uint32Array;

/** About as many as fit a core's own cache. */
const CACHED_TRIPLES = 1 << 15;
const SCRATCH = {
  firsts: scratchWords(),
  seconds: scratchWords(),
  thirds: scratchWords(),
  ids: scratchWords(),
};

/** Gives each distinct triple of 32-bit words a dense id, in order of first appearance. */
export class TripleInterner {
  count = 0;
  private words = new Int32Array(3 * 256);
  /** Open addressing. A slot holds id + 1 in the bits of its index, and the rest of the hash above them. */
  private slots = new Int32Array(512);

  get capacity(): number {
    return this.words.length / 3;
  }

  intern(a: number, b: number, c: number): number {
    const id = this.find(a, b, c);
    return id >= 0 ? id : this.add(a | 0, b | 0, c | 0);
  }

  /** The ids of at most a batch of triples. They hold until any interner's next such call. */
  internAll(a: Words, b: Words, c: Words, count: number): Int32Array {
    const { firsts, seconds, thirds } = SCRATCH;
    firsts.set(a.subarray(0, count));
    seconds.set(b.subarray(0, count));
    thirds.set(c.subarray(0, count));
    // Room first, so that the loop can hold on to the arrays.
    if (this.count + count >= this.capacity) this.grow(this.count + count + 1);
    if (this.count > CACHED_TRIPLES) this.prefetch(count);
    return this.internScratch(count);
  }

  /** Apart from `internAll`, so that arrays of another type do not cost it its compiled code. */
  private internScratch(count: number): Int32Array {
    const { firsts, seconds, thirds, ids } = SCRATCH;
    const { slots, words } = this;
    const mask = slots.length - 1;
    let total = this.count;
    for (let i = 0; i < count; i++) {
      if (i > 0 && ((firsts[i] ^ firsts[i - 1]) | (seconds[i] ^ seconds[i - 1]) | (thirds[i] ^ thirds[i - 1])) === 0) {
        ids[i] = ids[i - 1];
        continue;
      }
      const hashed = hash(firsts[i], seconds[i], thirds[i]);
      const slot = findSlot(slots, words, mask, hashed, firsts[i], seconds[i], thirds[i]);
      let found = slots[slot] & mask;
      if (found === 0) {
        words[3 * total] = firsts[i];
        words[3 * total + 1] = seconds[i];
        words[3 * total + 2] = thirds[i];
        found = ++total;
        slots[slot] = (hashed & ~mask) | found;
      }
      ids[i] = found - 1;
    }
    this.count = total;
    return ids;
  }

  /** Spares the table from growing in steps, where its final size can be foreseen. */
  expect(count: number): void {
    if (count > this.capacity) this.resize(count);
  }

  /** Gives up its memory. */
  release(): void {
    recycle(this.slots, this.words.subarray(0, 3 * this.count));
  }

  /** The triple's id, or -1. */
  find(a: number, b: number, c: number): number {
    const { slots } = this;
    const mask = slots.length - 1;
    return (slots[findSlot(slots, this.words, mask, hash(a | 0, b | 0, c | 0), a | 0, b | 0, c | 0)] & mask) - 1;
  }

  /** Word 0, 1 or 2 of a triple, as a signed number. */
  word(id: number, which: 0 | 1 | 2): number {
    return this.words[3 * id + which];
  }

  /** In a large table each lookup waits for memory. These reads all go out at once, and the lookups then find them. */
  private prefetch(count: number): void {
    const { firsts, seconds, thirds, ids } = SCRATCH;
    const { slots, words } = this;
    const mask = slots.length - 1;
    let sum = 0;
    for (let i = 0; i < count; i++) {
      const hashed = hash(firsts[i], seconds[i], thirds[i]);
      ids[i] = slots[hashed & mask] ^ (hashed & ~mask);
    }
    // Only a slot with the same hash leads to its words.
    for (let i = 0; i < count; i++) sum |= words[3 * (ids[i] & mask & -+((ids[i] & ~mask) === 0))];
    keepRead(sum);
  }

  private add(a: number, b: number, c: number): number {
    const id = this.count++;
    this.words[3 * id] = a;
    this.words[3 * id + 1] = b;
    this.words[3 * id + 2] = c;
    place(this.slots, hash(a, b, c), id);
    if (3 * this.count === this.words.length) this.grow(this.count);
    return id;
  }

  /** Moving every entry costs more than room that stays untouched. */
  private grow(count: number): void {
    this.resize(count * (count < 2 ** 22 ? 3 : 1.5));
  }

  /** Makes room for at least this many triples, with at most 0.6 of the slots in use. */
  private resize(capacity: number): void {
    const slots = zeroes(this.slots, 2 ** Math.ceil(Math.log2(capacity / 0.6)));
    const words = resized(this.words, 3 * Math.floor(0.6 * slots.length));
    for (let id = 0; id < this.count; id++) place(slots, hash(words[3 * id], words[3 * id + 1], words[3 * id + 2]), id);
    this.release();
    this.words = words;
    this.slots = slots;
  }
}

function place(slots: Int32Array, hashed: number, id: number): void {
  const mask = slots.length - 1;
  let slot = hashed & mask;
  while (slots[slot] !== 0) slot = (slot + 1) & mask;
  slots[slot] = (hashed & ~mask) | (id + 1);
}

/** The triple's slot, or the empty one that it would take. */
function findSlot(
  slots: Int32Array,
  words: Int32Array,
  mask: number,
  hashed: number,
  a: number,
  b: number,
  c: number,
): number {
  for (let slot = hashed & mask; ; slot = (slot + 1) & mask) {
    const held = slots[slot];
    if (held === 0) return slot;
    if (((held ^ hashed) & ~mask) !== 0) continue;
    const at = 3 * (held & mask);
    if (((words[at - 3] ^ a) | (words[at - 2] ^ b) | (words[at - 1] ^ c)) === 0) return slot;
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
