import { TripleInterner } from '../columns/interner';

const MODE_BITS = 3;
/** Far above any system's pids, and low enough to share a word with the mode. */
const NO_PID = 2 ** 28;

/** One word for a process and a mode. */
export function taskWord(pid: number, mode: number): number {
  return ((pid >= 0 && pid < NO_PID ? pid : NO_PID) << MODE_BITS) | mode;
}

export function pidOfTask(word: number): number {
  return word < 0 ? -1 : word >> MODE_BITS;
}

export function modeOfTask(word: number): number {
  return word & ((1 << MODE_BITS) - 1);
}

/** A spot is a sample's ip with its process and mode. It is named later, against the mappings of the sample's time. */
export class SpotTable {
  private readonly spots = new TripleInterner();

  get count(): number {
    return this.spots.count;
  }

  internAll(tasks: Int32Array, ipLow: Int32Array, ipHigh: Int32Array, count: number): Int32Array {
    return this.spots.internAll(tasks, ipLow, ipHigh, count);
  }

  pid(id: number): number {
    return pidOfTask(this.spots.word(id, 0));
  }

  mode(id: number): number {
    return modeOfTask(this.spots.word(id, 0));
  }

  ipLow(id: number): number {
    return this.spots.word(id, 1) >>> 0;
  }

  ipHigh(id: number): number {
    return this.spots.word(id, 2) >>> 0;
  }
}
