import { withRoom } from '../columns/arrays';
import { PrefixTree, ROOT } from '../columns/prefixTree';
import { DEFERRED_MARKER, LOWEST_MARKER, MARKER_MODES, MODE } from '../format/recordTypes';
import { SpanCache, type Validity } from './history';
import { type Locations, spaceOf } from './locations';
import type { Recording } from './recording';
import { deferredKey } from './sideband';

export const EMPTY_STACK = ROOT;

/**
 * Stacks of locations, as a prefix tree. A stack is the node of its innermost frame. A profile has many times more ips
 * than paths to them, so a sample has a _marked_ stack: twice a stack, plus 1 where the sample's ip goes on top of it.
 */
export class Stacks {
  private readonly nodes = new PrefixTree();
  private readonly byChain = new SpanCache((chain, moment, validity) => this.ofChain(chain, moment, validity));
  /** The last stack that was built, as pairs of a location and a stack, from the root. The next mostly starts alike. */
  private path = new Uint32Array(256);
  private pathDepth = 0;
  private chainFrames = new Uint32Array(256);

  constructor(private readonly locations: Locations) {}

  private get recording(): Recording {
    return this.locations.recording;
  }

  get count(): number {
    return this.nodes.count;
  }

  caller(stack: number): number {
    return this.nodes.parent(stack);
  }

  location(stack: number): number {
    return this.nodes.label(stack);
  }

  push(stack: number, location: number): number {
    return this.nodes.child(stack, location);
  }

  /** The stack of the locations `from`…`to`, which are innermost first. */
  of(locations: Uint32Array, from: number, to: number): number {
    const count = to - from;
    if (2 * count > this.path.length) this.path = withRoom(this.path, 2 * count);
    const { path } = this;
    const most = Math.min(count, this.pathDepth);
    let depth = 0;
    while (depth < most && path[2 * depth] === locations[to - 1 - depth]) depth++;
    let stack = depth === 0 ? EMPTY_STACK : path[2 * depth - 1];
    for (; depth < count; depth++) {
      const location = locations[to - 1 - depth];
      stack = this.push(stack, location);
      path[2 * depth] = location;
      path[2 * depth + 1] = stack;
    }
    this.pathDepth = count;
    return stack;
  }

  /** Innermost first. */
  frames(stack: number): number[] {
    const frames: number[] = [];
    for (let node = stack; node !== EMPTY_STACK; node = this.caller(node)) frames.push(this.location(node));
    return frames;
  }

  /** The stack that a marked stack stands for, in a sample whose ip is at `leaf`. */
  whole(marked: number, leaf: number): number {
    return marked & 1 ? this.push(marked >> 1, leaf) : marked >> 1;
  }

  /** The marked stack that the kernel recorded for a row. */
  recorded(row: number): number {
    return this.byChain.get(this.recording.samples.chain[row], this.recording.moment(row));
  }

  /** Fills `out` with `recorded` of the rows from `from` on. */
  allRecorded(from: number, out: Int32Array): void {
    this.byChain.getAll(this.recording.samples.chain, this.recording, from, out);
  }

  private ofChain(chain: number, moment: number, validity: Validity): number {
    const { chains } = this.recording;
    const startsAtIp = chains.startsAtIp(chain);
    const mode = startsAtIp ? chains.mode(chain) : MODE.unknown;
    const count = this.addFrames(0, chain, chains.entries(chain), mode, moment, validity);
    return 2 * this.of(this.chainFrames, 0, count) + Number(startsAtIp);
  }

  /** Puts a chain's locations in `chainFrames` from `first` on, and returns where they end. */
  private addFrames(
    first: number,
    chain: number,
    entries: Int32Array,
    firstMode: number,
    moment: number,
    validity: Validity,
    isDeferredPart = false,
  ): number {
    const { sideband, chains } = this.recording;
    const pid = chains.pid(chain);
    const isKernelSample = chains.mode(chain) === MODE.kernel;
    this.chainFrames = withRoom(this.chainFrames, first + entries.length);
    let count = first;
    for (let at = 0, mode = firstMode; at < entries.length; at += 2) {
      const low = entries[at];
      const high = entries[at + 1];
      if (high !== -1 || low < LOWEST_MARKER || low >= 0) {
        // hiperf's stack tables keep no markers, so there the top bit tells the kernel's frames.
        const space = spaceOf(pid, mode === MODE.unknown && high < 0 ? MODE.kernel : mode, isKernelSample);
        this.chainFrames[count++] = this.locations.at(space, low, high, moment, validity);
      } else if (low === DEFERRED_MARKER) {
        const userPart =
          sideband.deferredChains.get(deferredKey(chains.tid(chain), entries[at + 2], entries[at + 3])) ??
          sideband.deferredChains.get(deferredKey(-1, entries[at + 2], entries[at + 3]));
        return userPart && !isDeferredPart
          ? this.addFrames(count, chain, userPart, MODE.user, moment, validity, true)
          : count;
      } else {
        mode = MARKER_MODES.get(low) ?? mode;
      }
    }
    return count;
  }
}
