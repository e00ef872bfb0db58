import { withRoom } from '../columns/arrays';
import { MISC } from '../format/recordTypes';
import type { SampleCursor } from '../format/sampleCursor';

/** The words of a trace before its call chain. */
const PID = 0;
const TID = 1;
const MODE = 2;
const IP_LOW = 3;
const IP_HIGH = 4;
const LENGTH = 5;
const ID = 6;
const HEAD = 7;

/**
 * Interns what a sample says about code: its process, mode, ip and raw call chain.
 * Addresses are named later, against the mappings of each sample's time.
 */
export class TraceTable {
  count = 0;
  private words = new Int32Array(2 ** 14);
  private used = 1;
  private starts = new Uint32Array(1024);
  /** Open addressing; a pair holds a hash and where the trace starts, which is never 0. */
  private slots = new Int32Array(4096);

  private lastView?: DataView;
  private viewOffset = 0;
  private viewWords: Int32Array = new Int32Array();
  private copied = new Int32Array();
  private chainWords: Int32Array = this.copied;

  /** `tid` matters only for a deferred chain, and is 0 otherwise. */
  intern(sample: SampleCursor, pid: number, tid: number, view: DataView, chainAt: number, length: number): number {
    const { words, slots } = this;
    const { little } = sample;
    const ipAt = sample.start + sample.ipOffset;
    const mode = sample.view.getUint16(sample.start + 4, little) & MISC.mode;
    const ipLow = sample.ipOffset ? sample.view.getInt32(ipAt + sample.lowHalf, little) : 0;
    const ipHigh = sample.ipOffset ? sample.view.getInt32(ipAt + sample.highHalf, little) : 0;
    const from = length > 0 ? this.placeChain(view, chainAt, length, little) : 0;
    const { chainWords } = this;
    // The low halves tell chains apart well enough for a hash; a match is then checked in full.
    let hash = ipLow ^ Math.imul(pid ^ (tid << 12) ^ ipHigh, 0x85ebca77);
    for (let at = from, end = from + 2 * length; at < end; at += 2)
      hash = (Math.imul(hash, 0x9e3779b1) + chainWords[at]) | 0;
    hash = Math.imul(hash ^ (hash >>> 16), 0x27d4eb2f);
    const mask = slots.length - 2;
    let slot = (hash ^ (hash >>> 15)) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      const start = slots[slot + 1];
      if (slots[slot] !== hash || words[start + LENGTH] !== length) continue;
      let difference = (words[start + PID] ^ pid) | (words[start + TID] ^ tid) | (words[start + MODE] ^ mode);
      difference |= (words[start + IP_LOW] ^ ipLow) | (words[start + IP_HIGH] ^ ipHigh);
      for (let at = from, end = from + 2 * length, kept = start + HEAD; at < end; at += 2, kept += 2) {
        difference |= (words[kept] ^ chainWords[at]) | (words[kept + 1] ^ chainWords[at + 1]);
      }
      if (difference === 0) return words[start + ID];
    }
    const start = this.keep(slot, hash, length);
    this.words.set([pid, tid, mode, ipLow, ipHigh, length, this.count - 1], start);
    for (let i = 0; i < 2 * length; i++) this.words[start + HEAD + i] = chainWords[from + i];
    return this.count - 1;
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

  /** Makes `chainWords` hold the chain, and returns where. A typed array is read twice as fast as a DataView. */
  private placeChain(view: DataView, chainAt: number, length: number, little: boolean): number {
    if (view !== this.lastView) {
      this.lastView = view;
      this.viewOffset = view.byteOffset;
      this.viewWords = new Int32Array(view.buffer, 0, view.buffer.byteLength >>> 2);
    }
    const at = this.viewOffset + chainAt;
    if (little && (at & 3) === 0) {
      this.chainWords = this.viewWords;
      return at >>> 2;
    }
    this.copied = withRoom(this.copied, 2 * length);
    this.chainWords = this.copied;
    const swap = little ? 0 : 1;
    for (let i = 0; i < 2 * length; i++) this.copied[i] = view.getInt32(chainAt + 4 * (i ^ swap), swap === 0);
    return 0;
  }

  /** Makes room for a new trace, and returns where it starts. */
  private keep(slot: number, hash: number, length: number): number {
    const start = this.used;
    this.used += HEAD + 2 * length;
    this.words = withRoom(this.words, this.used);
    this.starts = withRoom(this.starts, this.count + 1);
    this.starts[this.count++] = start;
    this.slots[slot] = hash;
    this.slots[slot + 1] = start;
    if (4 * this.count > this.slots.length) this.grow();
    return start;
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
