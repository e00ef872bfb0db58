import { withRoom } from '../columns/arrays';

/** The words of a trace before its call chain. */
const PID = 0;
const TID = 1;
const MODE = 2;
const IP_LOW = 3;
const IP_HIGH = 4;
const LENGTH = 5;
const HEAD = 6;

/**
 * Interns what a sample says about code: its process, mode, ip and raw call chain.
 * Addresses are named later, against the mappings of each sample's time.
 */
export class TraceTable {
  count = 0;
  private words = new Int32Array(2 ** 14);
  private used = 0;
  private starts = new Uint32Array(1024);
  /** Open addressing; a pair holds a hash and id + 1. */
  private slots = new Int32Array(4096);

  constructor(private readonly little: boolean) {}

  get byteLength(): number {
    return this.words.byteLength + this.starts.byteLength + this.slots.byteLength;
  }

  /** `tid` matters only for a deferred chain, and is 0 otherwise. */
  intern(
    pid: number,
    tid: number,
    mode: number,
    ipLow: number,
    ipHigh: number,
    view: DataView,
    chainAt: number,
    length: number,
  ): number {
    // The trace is written past the last one, and stays only if it is new.
    const start = this.used;
    const end = start + HEAD + 2 * length;
    if (end > this.words.length) this.words = withRoom(this.words, end);
    const { words, slots, little } = this;
    words[start + PID] = pid;
    words[start + TID] = tid;
    words[start + MODE] = mode;
    words[start + IP_LOW] = ipLow;
    words[start + IP_HIGH] = ipHigh;
    words[start + LENGTH] = length;
    let hash = Math.imul(ipLow ^ Math.imul(pid ^ (tid << 12), 0x85ebca77), 0x9e3779b1) ^ ipHigh;
    for (let to = start + HEAD, from = chainAt; to < end; to += 2, from += 8) {
      const low = little ? view.getInt32(from, true) : view.getInt32(from + 4);
      const high = little ? view.getInt32(from + 4, true) : view.getInt32(from);
      words[to] = low;
      words[to + 1] = high;
      hash = (Math.imul(hash ^ (hash >>> 15) ^ low, 0x9e3779b1) + high) | 0;
    }
    hash = Math.imul(hash ^ (hash >>> 16), 0x27d4eb2f);
    const mask = slots.length - 2;
    for (let slot = (hash ^ (hash >>> 15)) & mask; ; slot = (slot + 2) & mask) {
      const id = slots[slot + 1] - 1;
      if (id < 0) return this.keep(slot, hash, end);
      if (slots[slot] !== hash) continue;
      let at = start;
      for (let other = this.starts[id]; at < end && words[at] === words[other]; other++) at++;
      if (at === end) return id;
    }
  }

  pid(id: number): number {
    return this.words[this.starts[id] + PID];
  }

  tid(id: number): number {
    return this.words[this.starts[id] + TID];
  }

  mode(id: number): number {
    return this.words[this.starts[id] + MODE];
  }

  ipLow(id: number): number {
    return this.words[this.starts[id] + IP_LOW] >>> 0;
  }

  ipHigh(id: number): number {
    return this.words[this.starts[id] + IP_HIGH] >>> 0;
  }

  /** Signed low and high words of each entry, innermost first. */
  chain(id: number): Int32Array {
    const start = this.starts[id] + HEAD;
    return this.words.subarray(start, start + 2 * this.words[this.starts[id] + LENGTH]);
  }

  private keep(slot: number, hash: number, end: number): number {
    const id = this.count++;
    this.starts = withRoom(this.starts, this.count);
    this.starts[id] = this.used;
    this.used = end;
    this.slots[slot] = hash;
    this.slots[slot + 1] = id + 1;
    if (4 * this.count > this.slots.length) this.grow();
    return id;
  }

  private grow(): void {
    const old = this.slots;
    const slots = new Int32Array(2 * old.length);
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = (old[from] ^ (old[from] >>> 15)) & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.slots = slots;
  }
}
