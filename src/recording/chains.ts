import { withRoom } from '../columns/arrays';
import { QwordWindow } from '../format/qwordWindow';
import { KERNEL_MARKER, MISC, MODE, USER_MARKER } from '../format/recordTypes';
import type { SampleCursor } from '../format/sampleCursor';

/** The words of a chain before its entries. */
const PID = 0;
const TID = 1;
const FLAGS = 2;
const LENGTH = 3;
const ID = 4;
const HEAD = 5;

/** Beside the mode: the entry after the first marker was the sample's ip, and is left out. */
const STARTS_AT_IP = 8;

/**
 * Interns a sample's process, mode and raw call chain. The ip is left out of the chain, since a profile has many
 * times more ips than paths to them, and a table without them stays in the processor's cache.
 */
export class ChainTable {
  private count = 0;
  /** It starts with a length that no chain has. */
  private words = new Int32Array(2 ** 14).fill(-1, 0, 1 + HEAD);
  private used = 1;
  private lastStart = 1;
  private starts = new Uint32Array(1024);
  /** Open addressing; a pair holds a hash and where the chain starts, which is never 0. */
  private slots = new Int32Array(4096);

  private readonly window = new QwordWindow();

  /** `tid` matters only for a deferred chain, and is 0 otherwise. The chain lies in `view`. */
  intern(sample: SampleCursor, pid: number, tid: number, view: DataView, chainAt: number, length: number): number {
    const { little, start, ipOffset, lowHalf } = sample;
    const mode = sample.view.getUint16(start + 4, little) & MISC.mode;
    if (length === 0) return this.find(pid, tid, mode, this.words, 0, 0);
    const from = this.window.show(view, chainAt, length, lowHalf);
    const { words } = this.window;
    const startsAtIp =
      length > 1 &&
      (mode === MODE.kernel || mode === MODE.user) &&
      ipOffset > 0 &&
      words[from + 1] === -1 &&
      words[from] === (mode === MODE.kernel ? KERNEL_MARKER : USER_MARKER) &&
      words[from + 2] === sample.view.getInt32(start + ipOffset + lowHalf, little) &&
      words[from + 3] === sample.view.getInt32(start + ipOffset + 4 - lowHalf, little);
    return startsAtIp
      ? this.find(pid, tid, mode | STARTS_AT_IP, words, from + 4, from + 2 * length)
      : this.find(pid, tid, mode, words, from, from + 2 * length);
  }

  pid(id: number): number {
    return this.words[this.starts[id] + PID];
  }

  tid(id: number): number {
    return this.words[this.starts[id] + TID];
  }

  mode(id: number): number {
    return this.words[this.starts[id] + FLAGS] & MISC.mode;
  }

  /** If so, the entries are the ip's callers, and start in the sample's mode. */
  startsAtIp(id: number): boolean {
    return (this.words[this.starts[id] + FLAGS] & STARTS_AT_IP) !== 0;
  }

  /** Signed low and high words of each entry, innermost first. */
  entries(id: number): Int32Array {
    const start = this.starts[id] + HEAD;
    return this.words.subarray(start, start + this.words[this.starts[id] + LENGTH]);
  }

  private find(pid: number, tid: number, mode: number, entries: Int32Array, from: number, to: number): number {
    const { words, slots } = this;
    // A sample often has the chain of the one before, and else it differs early.
    if (holds(words, this.lastStart, pid, tid, mode, entries, from, to)) return words[this.lastStart + ID];
    // The low halves tell chains apart well enough for a hash; a match is then checked in full.
    let hash = Math.imul(pid ^ (tid << 12) ^ (mode << 26), 0x85ebca77);
    for (let at = from; at < to; at += 2) hash = (Math.imul(hash, 0x9e3779b1) + entries[at]) | 0;
    hash = Math.imul(hash ^ (hash >>> 16), 0x27d4eb2f);
    const mask = slots.length - 2;
    let slot = (hash ^ (hash >>> 15)) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      const start = slots[slot + 1];
      if (slots[slot] !== hash || !holds(words, start, pid, tid, mode, entries, from, to)) continue;
      this.lastStart = start;
      return words[start + ID];
    }
    slots[slot] = hash;
    slots[slot + 1] = this.used;
    return this.add([pid, tid, mode, to - from, this.count], entries.subarray(from, to));
  }

  private add(head: readonly number[], entries: Int32Array): number {
    const start = this.used;
    this.used += HEAD + entries.length;
    this.words = withRoom(this.words, this.used);
    this.words.set(head, start);
    this.words.set(entries, start + HEAD);
    this.starts = withRoom(this.starts, this.count + 1);
    this.starts[this.count++] = start;
    if (4 * this.count > this.slots.length) this.grow();
    return this.count - 1;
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

/** Whether the chain at `start` is this one. */
function holds(
  words: Int32Array,
  start: number,
  pid: number,
  tid: number,
  flags: number,
  entries: Int32Array,
  from: number,
  to: number,
): boolean {
  const head = (words[start + PID] ^ pid) | (words[start + TID] ^ tid) | (words[start + FLAGS] ^ flags);
  if ((head | (words[start + LENGTH] ^ (to - from))) !== 0) return false;
  for (let at = from, kept = start + HEAD; at < to; at += 2, kept += 2)
    if (((words[kept] ^ entries[at]) | (words[kept + 1] ^ entries[at + 1])) !== 0) return false;
  return true;
}
