import { withRoom } from '../columns/arrays';
import { keepRead } from '../columns/prefetch';
import { scratchWords } from '../columns/scratch';
import { copyQwords } from '../format/qwordWindow';
import { KERNEL_MARKER, MODE, USER_MARKER } from '../format/recordTypes';
import { modeOfTask, pidOfTask } from './spots';
import { STAGE } from './stage';

/** That of a sample without a call chain. */
export const NO_CHAIN = 0;

/** The words of a chain before its entries. `SHAPE` is the bytes of the entries, plus `STARTS_AT_IP`. */
const TASK = 0;
const TID = 1;
const SHAPE = 2;
const ID = 3;
const HEAD = 4;

/** The entry after the first marker was the sample's ip, and both are left out. */
const STARTS_AT_IP = 1;

const SCRATCH = {
  places: scratchWords(),
  shapes: scratchWords(),
  hashes: scratchWords(),
  ids: scratchWords(),
};

/**
 * Interns a sample's process, mode and raw call chain. The ip is left out of the chain, since a profile has many
 * times more ips than paths to them. Entries are kept as the file has them, and so are compared without a swap.
 */
export class ChainTable {
  count = 1;
  private words = new Int32Array(2 ** 14);
  private used = HEAD;
  private starts = new Uint32Array(1024);
  /** Open addressing; a pair holds a hash and where the chain starts, which is never 0. */
  private slots = new Int32Array(4096);

  constructor(private readonly lowHalf: number) {}

  /** The chains of the staged samples. They hold until the next call. */
  internStaged(count: number): Int32Array {
    const { ids } = SCRATCH;
    hashAll(count, this.lowHalf);
    this.prefetch(count);
    for (let i = this.findKnown(0, count); i < count; i = this.findKnown(i + 1, count)) ids[i] = this.add(i);
    return ids;
  }

  pid(id: number): number {
    return pidOfTask(this.words[this.starts[id] + TASK]);
  }

  tid(id: number): number {
    return this.words[this.starts[id] + TID];
  }

  mode(id: number): number {
    return modeOfTask(this.words[this.starts[id] + TASK]);
  }

  /** If so, the entries are the ip's callers, and start in the sample's mode. */
  startsAtIp(id: number): boolean {
    return (this.words[this.starts[id] + SHAPE] & STARTS_AT_IP) !== 0;
  }

  /** Signed low and high words of each entry, innermost first. */
  entries(id: number): Int32Array {
    const start = this.starts[id] + HEAD;
    const stored = this.words.subarray(start, start + (this.words[this.starts[id] + SHAPE] >> 2));
    if (this.lowHalf === 0) return stored;
    const entries = new Int32Array(stored.length);
    copyQwords(new DataView(stored.buffer), stored.byteOffset, stored.length >> 1, this.lowHalf, entries, 0);
    return entries;
  }

  /** Each lookup would wait for memory in turn, where these reads all go out at once. */
  private prefetch(count: number): void {
    const { shapes, hashes } = SCRATCH;
    const { slots, words } = this;
    const mask = slots.length - 2;
    let sum = 0;
    for (let i = 0; i < count; i++) {
      const start = slots[(hashes[i] & mask) + 1];
      sum |= words[start] | words[start + (shapes[i] >> 3)] | words[start + (shapes[i] >> 2)];
    }
    keepRead(sum);
  }

  /** Returns where it stopped. It makes no call, and so can hold on to the arrays. */
  private findKnown(from: number, count: number): number {
    const { places, shapes, hashes, ids } = SCRATCH;
    const { heads, tids, tasks } = STAGE;
    const { words, slots } = this;
    const mask = slots.length - 2;
    for (let i = from; i < count; i++) {
      const shape = shapes[i];
      ids[i] = NO_CHAIN;
      if (shape === 0) continue;
      for (let slot = hashes[i] & mask; ; slot = (slot + 2) & mask) {
        const start = slots[slot + 1];
        if (start === 0) return i;
        if (slots[slot] !== hashes[i] || words[start + SHAPE] !== shape) continue;
        let differs = (words[start + TASK] ^ tasks[i]) | (words[start + TID] ^ tids[i]);
        for (let at = places[i], kept = start + HEAD, end = kept + (shape >> 2); kept < end; at += 8, kept += 2)
          differs |= (words[kept] ^ heads.getInt32(at, true)) | (words[kept + 1] ^ heads.getInt32(at + 4, true));
        if (differs !== 0) continue;
        ids[i] = words[start + ID];
        break;
      }
    }
    return count;
  }

  private add(i: number): number {
    const { places, shapes, hashes } = SCRATCH;
    const { heads, tids, tasks } = STAGE;
    const start = this.used;
    const qwords = shapes[i] >> 3;
    this.used += HEAD + 2 * qwords;
    this.words = withRoom(this.words, this.used);
    this.words.set([tasks[i], tids[i], shapes[i], this.count], start);
    copyQwords(heads, places[i], qwords, 0, this.words, start + HEAD);
    this.starts = withRoom(this.starts, this.count + 1);
    this.starts[this.count++] = start;
    place(this.slots, hashes[i], start);
    if (4 * this.count > this.slots.length) this.grow();
    return this.count - 1;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(2 * old.length);
    for (let from = 0; from < old.length; from += 2)
      if (old[from + 1] !== 0) place(this.slots, old[from], old[from + 1]);
  }
}

function place(slots: Int32Array, hash: number, start: number): void {
  const mask = slots.length - 2;
  let slot = hash & mask;
  while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
  slots[slot] = hash;
  slots[slot + 1] = start;
}

/** Fills `places`, `shapes` and `hashes`. */
function hashAll(count: number, lowHalf: number): void {
  const { places, shapes, hashes } = SCRATCH;
  const { heads, starts, chainFrom, chainTo, tids, tasks, ipLow, ipHigh } = STAGE;
  const little = lowHalf === 0;
  const highHalf = 4 - lowHalf;
  for (let i = 0; i < count; i++) {
    let from = starts[i] + chainFrom[i];
    const to = starts[i] + chainTo[i];
    const mode = modeOfTask(tasks[i]);
    const startsAtIp =
      to - from > 8 &&
      (mode === MODE.user || mode === MODE.kernel) &&
      ((heads.getInt32(from + lowHalf, little) ^ (mode === MODE.user ? USER_MARKER : KERNEL_MARKER)) |
        ~heads.getInt32(from + highHalf, little) |
        (heads.getInt32(from + 8 + lowHalf, little) ^ ipLow[i]) |
        (heads.getInt32(from + 8 + highHalf, little) ^ ipHigh[i])) ===
        0;
    if (startsAtIp) from += 16;
    // The low halves tell chains apart well enough for a hash; a match is then checked in full.
    let hash = tasks[i] ^ (tids[i] << 12);
    for (let at = from + lowHalf; at < to; at += 8)
      hash = (Math.imul(hash, 0x9e3779b1) + heads.getInt32(at, little)) | 0;
    hash = Math.imul(hash ^ (hash >>> 16), 0x27d4eb2f);
    places[i] = from;
    shapes[i] = (to - from) | (startsAtIp ? STARTS_AT_IP : 0);
    hashes[i] = hash ^ (hash >>> 15);
  }
}
