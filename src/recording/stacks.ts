import { TripleInterner } from '../columns/interner';
import { DEFERRED_MARKER, LOWEST_MARKER, MARKER_MODES, MODE } from '../format/recordTypes';
import { SpanCache, type Validity } from './history';
import type { Locations } from './locations';
import type { Recording } from './recording';
import { deferredKey } from './sideband';

export const EMPTY_STACK = 0;

/** Stacks of locations, as a prefix tree. A stack is the node of its innermost frame; a caller's id is the lower. */
export class Stacks {
  private readonly nodes = new TripleInterner();
  private readonly byTrace = new SpanCache((trace, moment, validity) => this.ofTrace(trace, moment, validity));

  constructor(
    private readonly recording: Recording,
    private readonly locations: Locations,
  ) {
    this.nodes.intern(-1, -1, 0);
  }

  get count(): number {
    return this.nodes.count;
  }

  caller(stack: number): number {
    return this.nodes.word(stack, 0);
  }

  location(stack: number): number {
    return this.nodes.word(stack, 1);
  }

  push(stack: number, location: number): number {
    return this.nodes.intern(stack, location, 0);
  }

  /** Innermost first. */
  frames(stack: number): number[] {
    const frames: number[] = [];
    for (let node = stack; node !== EMPTY_STACK; node = this.caller(node)) frames.push(this.location(node));
    return frames;
  }

  /** The call chain that the kernel recorded for a row. */
  recorded(row: number): number {
    return this.byTrace.get(this.recording.samples.trace[row], this.recording.moment(row));
  }

  ofTrace(trace: number, moment: number, validity: Validity): number {
    const { traces, sideband } = this.recording;
    const pid = traces.pid(trace);
    const isKernelSample = traces.mode(trace) === MODE.kernel;
    const frames: number[] = [];
    const addChain = (chain: Int32Array, firstMode: number): void => {
      let mode = firstMode;
      for (let at = 0; at < chain.length; at += 2) {
        const low = chain[at];
        if (chain[at + 1] !== -1 || low < LOWEST_MARKER || low >= 0) {
          // hiperf's stack tables keep no markers, so there the top bit tells the kernel's frames.
          const frameMode = mode === MODE.unknown && chain[at + 1] < 0 ? MODE.kernel : mode;
          frames.push(this.locations.at(pid, frameMode, low, chain[at + 1], moment, isKernelSample, validity));
        } else if (low === DEFERRED_MARKER) {
          const keyed = (tid: number): Int32Array | undefined =>
            sideband.deferredChains.get(deferredKey(tid, chain[at + 2], chain[at + 3]));
          const userPart = keyed(traces.tid(trace)) ?? keyed(-1);
          if (userPart && firstMode !== MODE.user) addChain(userPart, MODE.user);
          return;
        } else {
          mode = MARKER_MODES.get(low) ?? mode;
        }
      }
    };
    addChain(traces.chain(trace), MODE.unknown);
    return frames.reduceRight((stack, location) => this.push(stack, location), EMPTY_STACK);
  }
}
