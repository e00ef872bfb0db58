import { withRoom } from '../columns/arrays';
import { TripleInterner } from '../columns/interner';
import { ABI_SIMD, countAt, type DumpCursor } from '../format/dumpCursor';
import type { DumpShape, PerfEvent } from './events';
import { LONGEST_HEAD, STAGE } from './stage';

/** The layout of a record whose fields do not end where it does. */
export const UNSOUND = -1;
/** So that an offset fits 24 bits. Only simpleperf's joined records pass 64 KiB, and not by far. */
const LONGEST_SAMPLE = 2 ** 24;

/** The words of a recent layout. Pairs of an offset and the word that lies there follow, up to `END`. */
const EVENT = 0;
const SIZE = 1;
const ID = 2;
const END = 3;
const STACK_END = 4;
const STACK_SIZE = 5;
const HEAD = 6;
/** Room for every count that a sample can have. */
const ENTRY_WORDS = 74;

const RECENT_BITS = 10;
/** By a hash of the event, the size and the first count. It belongs to the table that used it last. */
const RECENT = new Int32Array(ENTRY_WORDS << RECENT_BITS);
let recentOwner: number | undefined;
let tableCount = 0;

/**
 * Samples of one event and size that agree in every count have their fields at the same offsets: they share a layout.
 * A recording has few, so a cursor walks only the first sample of each, and a register is later read without a walk.
 */
export class LayoutTable {
  count = 0;
  /** By layout. */
  sizes = new Uint32Array(64);
  /** By layout: the offsets at which the call chain starts and ends, in 16 bits each. */
  private chainPlaces = new Int32Array(64);
  /** By event. No field before the first count varies in length, so its offset is fixed. */
  private firstCountOffsets = new Int32Array(64);
  private readonly keys = new TripleInterner();
  /** A layout + 1. */
  private layoutOfKey = new Int32Array(256);
  private readonly id = tableCount++;

  /** Sets `layouts` for the records that lie at `starts`, from `from` to `to`. */
  findAll(event: PerfEvent, view: DataView, from: number, to: number): void {
    const { starts, layouts } = STAGE;
    if (recentOwner !== this.id) {
      if (recentOwner !== undefined) RECENT.fill(0);
      recentOwner = this.id;
    }
    this.firstCountOffsets = withRoom(this.firstCountOffsets, event.index + 1);
    for (let i = from; ; i++) {
      i = findRecent(event.index, this.firstCountOffsets[event.index], view, event.cursor.lowHalf, i, to);
      if (i === to) return;
      layouts[i] = this.walk(event, view, starts[i], starts[i + 1] - starts[i]);
    }
  }

  /** Sets `chainFrom` and `chainTo` from `layouts`. */
  stageChainPlaces(count: number): void {
    const { layouts, chainFrom, chainTo } = STAGE;
    const { chainPlaces } = this;
    for (let i = 0; i < count; i++) {
      const places = chainPlaces[layouts[i]];
      chainFrom[i] = places & 0xffff;
      chainTo[i] = places >>> 16;
    }
  }

  private walk(event: PerfEvent, view: DataView, start: number, size: number): number {
    const { cursor, index } = event;
    if (!cursor.locate(view, start, size)) return UNSOUND;
    const chainFrom = cursor.chainAt < 0 ? cursor.headBytes : cursor.chainAt - start;
    const chainTo = chainFrom + 8 * cursor.chainLength;
    if (chainTo >= LONGEST_HEAD || size >= LONGEST_SAMPLE) return UNSOUND;
    const places = cursor.countWords();
    const firstCount = (places[0] ?? start) - start;
    const entry = entryOf(index, size, view.getInt32(start + firstCount, true));
    let key = this.keys.intern(-1, index, size);
    let end = entry + HEAD;
    for (const at of places) {
      RECENT[end++] = at - start;
      RECENT[end++] = view.getInt32(at, true);
      key = this.keys.intern(key, RECENT[end - 2], RECENT[end - 1]);
    }
    this.layoutOfKey = withRoom(this.layoutOfKey, key + 1);
    this.layoutOfKey[key] ||= 1 + this.add(event, size, chainFrom | (chainTo << 16));
    this.firstCountOffsets[index] = firstCount;
    RECENT[entry + EVENT] = index;
    RECENT[entry + SIZE] = size;
    RECENT[entry + ID] = this.layoutOfKey[key] - 1;
    RECENT[entry + END] = end;
    RECENT[entry + STACK_END] = cursor.stackAt + cursor.stackSize - start;
    RECENT[entry + STACK_SIZE] = cursor.stackSize;
    return RECENT[entry + ID];
  }

  /** Adds the layout of the located sample. */
  private add({ cursor, shapes }: PerfEvent, size: number, chainPlaces: number): number {
    this.sizes = withRoom(this.sizes, this.count + 1);
    this.chainPlaces = withRoom(this.chainPlaces, this.count + 1);
    this.sizes[this.count] = size;
    this.chainPlaces[this.count] = chainPlaces;
    noteShape(cursor.intr, shapes.intr);
    noteShape(cursor.user, shapes.user);
    return this.count++;
  }
}

/** Returns where it stopped. */
function findRecent(
  event: number,
  firstCount: number,
  view: DataView,
  lowHalf: number,
  from: number,
  to: number,
): number {
  const { starts, layouts } = STAGE;
  const recent = RECENT;
  for (let i = from; i < to; i++) {
    const start = starts[i];
    const size = starts[i + 1] - start;
    if (firstCount + 4 > size) return i;
    const entry = entryOf(event, size, view.getInt32(start + firstCount, true));
    let differs = (recent[entry + EVENT] ^ event) | (recent[entry + SIZE] ^ size);
    if (differs !== 0) return i;
    for (let at = entry + HEAD, end = recent[entry + END]; at < end; at += 2)
      differs |= view.getInt32(start + recent[at], true) ^ recent[at + 1];
    if (differs !== 0) return i;
    const stackSize = recent[entry + STACK_SIZE];
    if (stackSize > 0 && countAt(view, start + recent[entry + STACK_END], lowHalf) > stackSize) return i;
    layouts[i] = recent[entry + ID];
  }
  return to;
}

function entryOf(event: number, size: number, firstCount: number): number {
  const hash = Math.imul(size + (event << 16) + Math.imul(firstCount, 0x10dcd), 0x9e3779b1);
  return ENTRY_WORDS * (hash >>> (32 - RECENT_BITS));
}

function noteShape(dump: DumpCursor, shape: DumpShape): void {
  shape.abis |= 1 << dump.abi;
  if (dump.abi & ABI_SIMD) shape.simd = dump.request;
}
