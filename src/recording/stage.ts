import { DENSE_RECORD_BYTES } from '../columns/prefetch';
import { scratchWords } from '../columns/scratch';
import { RUN_BYTES, type SampleRun } from '../format/framer';
import { MISC } from '../format/recordTypes';
import type { SampleCursor } from '../format/sampleCursor';
import { taskWord } from './spots';

/** The most that a record may have up to the end of its call chain. The kernel writes no longer record. */
export const LONGEST_HEAD = 2 ** 16;
const SHORT_HEAD = 128;

const memory = new ArrayBuffer(RUN_BYTES + 4 * LONGEST_HEAD);

/** The samples that are being indexed, in scratch arrays. */
export const STAGE = {
  bytes: new Uint8Array(memory),
  heads: new DataView(memory),
  /** Where each record starts: first in its run, and on the stage once it is copied. */
  starts: scratchWords(),
  layouts: scratchWords(),
  /** From a record's start to its call chain, and to the end of that. */
  chainFrom: scratchWords(),
  chainTo: scratchWords(),
  pids: scratchWords(),
  tids: scratchWords(),
  cpus: scratchWords(),
  tasks: scratchWords(),
  ipLow: scratchWords(),
  ipHigh: scratchWords(),
  timeLow: scratchWords(),
  timeHigh: scratchWords(),
  periodLow: scratchWords(),
  periodHigh: scratchWords(),
};

/** Copies `count` records of a run, which lie before `end`. Of large records it takes only what the index reads. */
export function copyToStage({ view }: SampleRun, count: number, end: number): void {
  const { bytes, heads, starts, chainTo } = STAGE;
  const bytesAt = (start: number, length: number): Uint8Array =>
    new Uint8Array(view.buffer, view.byteOffset + start, length);
  const first = starts[0];
  if (end - first <= count * DENSE_RECORD_BYTES) {
    bytes.set(bytesAt(first, end - first));
    for (let i = 0; i < count; i++) starts[i] -= first;
    return;
  }
  for (let i = 0, filled = 0; i < count; filled += chainTo[i++]) {
    const start = starts[i];
    // A loop is faster than a call for the few words of most heads.
    if (chainTo[i] > SHORT_HEAD) bytes.set(bytesAt(start, chainTo[i]), filled);
    else for (let at = 0; at < chainTo[i]; at += 4) heads.setInt32(filled + at, view.getInt32(start + at, true), true);
    starts[i] = filled;
  }
}

/** Gives the only staged sample another call chain. */
export function stageChain(entries: readonly bigint[], little: boolean): void {
  const { heads, chainFrom, chainTo } = STAGE;
  chainFrom[0] = LONGEST_HEAD;
  chainTo[0] = LONGEST_HEAD + 8 * entries.length;
  for (const [i, entry] of entries.entries()) heads.setBigUint64(LONGEST_HEAD + 8 * i, entry, little);
}

/** Reads the fixed fields of the staged samples `from`…`to`, which have one cursor. */
export function readHeads(cursor: SampleCursor, period: readonly number[], from: number, to: number): void {
  const { heads, starts, pids, tids, cpus, tasks, ipLow, ipHigh, timeLow, timeHigh, periodLow, periodHigh } = STAGE;
  const { ipOffset, tidOffset, timeOffset, cpuOffset, periodOffset, lowHalf, highHalf } = cursor;
  const little = lowHalf === 0;
  for (let i = from; i < to; i++) {
    const start = starts[i];
    const low = start + lowHalf;
    const high = start + highHalf;
    const pid = tidOffset !== 0 ? heads.getInt32(start + tidOffset, little) : -1;
    pids[i] = pid;
    tasks[i] = taskWord(pid, heads.getUint16(start + 4, little) & MISC.mode);
    tids[i] = tidOffset !== 0 ? heads.getInt32(start + tidOffset + 4, little) : -1;
    cpus[i] = cpuOffset !== 0 ? heads.getInt32(start + cpuOffset, little) : -1;
    ipLow[i] = heads.getInt32(low + ipOffset, little);
    ipHigh[i] = heads.getInt32(high + ipOffset, little);
    timeLow[i] = heads.getInt32(low + timeOffset, little);
    timeHigh[i] = heads.getInt32(high + timeOffset, little);
    periodLow[i] = heads.getInt32(low + periodOffset, little);
    periodHigh[i] = heads.getInt32(high + periodOffset, little);
  }
  if (ipOffset === 0) fillPair(ipLow, ipHigh, 0, 0, from, to);
  if (periodOffset === 0) fillPair(periodLow, periodHigh, period[0], period[1], from, to);
}

export function fillPair(
  lows: Int32Array,
  highs: Int32Array,
  low: number,
  high: number,
  from: number,
  to: number,
): void {
  lows.fill(low, from, to);
  highs.fill(high, from, to);
}
