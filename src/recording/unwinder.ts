import { abiOf } from '../arch';
import type { Abi, Architecture } from '../arch/types';
import { withRoom } from '../columns/arrays';
import { ABI_32 } from '../format/dumpCursor';
import { MODE } from '../format/recordTypes';
import type { SampleCursor } from '../format/sampleCursor';
import { type Library, type Mapping, VDSO } from '../symbols/library';
import { SAVED } from '../symbols/unwind/frameRule';
import { FrameState } from '../symbols/unwind/frameState';
import { END, STEPPED } from '../symbols/unwind/stackEnds';
import { splitWords } from '../values/words';
import { NO_CHAIN } from './chains';
import type { PerfEvent } from './events';
import type { Guides } from './guides';
import { type Locations, spaceOf } from './locations';
import { FRAMES, GAVE_UP, MAX_FRAMES, QuickWalk } from './quickWalk';
import type { Recording } from './recording';
import { EMPTY_STACK, type Stacks } from './stacks';

export function hasStackCopies({ events }: Recording): boolean {
  return events.some(({ attr, shapes }) => attr.fields.has('STACK_USER') && shapes.user.abis > 1);
}

/** What unwinds the tasks of one ABI. */
interface Kit {
  readonly quick: QuickWalk;
  readonly state: FrameState;
  /** By location: the plan of its rule, or 0. */
  plans: Int32Array;
}

/** Recovers user stacks from the registers and stack copies of a `--call-graph dwarf` recording. */
export class Unwinder {
  /** The `END` of the last stack. */
  end: number = END.complete;
  private readonly abi?: Abi;
  /** For 64-bit tasks, then for 32-bit ones. */
  private readonly kits: (Kit | undefined)[];

  constructor(
    architecture: Architecture | undefined,
    private readonly locations: Locations,
    private readonly stacks: Stacks,
    readonly guides: Guides,
  ) {
    this.abi = architecture?.abi64;
    this.kits = [false, true].map((is32Bit) => {
      const abi = abiOf(architecture, is32Bit);
      if (!abi?.unwind) return undefined;
      const state = new FrameState(abi, abi.unwind, this.recording.parts.header.little);
      return { state, quick: new QuickWalk(abi, abi.unwind, state.plans), plans: new Int32Array() };
    });
  }

  get recording(): Recording {
    return this.locations.recording;
  }

  /** Whether the innermost frame of the last walk lay in an executable mapping, as all others do. */
  get startedInCode(): boolean {
    return this.end !== END.unsupported && this.locations.mapping(FRAMES[0])?.isExecutable === true;
  }

  /** The marked stack of a located sample whose ip is at `leaf`, or the library that must be loaded before asking again. */
  unwind(row: number, leaf: number, cursor: SampleCursor, onFrame?: (state: FrameState) => void): number | Library {
    const walked = this.walk(row, this.recording.moment(row), cursor, onFrame);
    if (walked === undefined) return this.mend(row, this.stacks.whole(this.stacks.recorded(row), leaf), cursor);
    return typeof walked === 'number' ? this.withRecorded(row, leaf, walked) : walked;
  }

  /** As `unwind`, but the user frames alone, in the mappings of a moment. Undefined for a sample without a copy. */
  walk(
    row: number,
    moment: number,
    cursor: SampleCursor,
    onFrame?: (state: FrameState) => void,
  ): number | Library | undefined {
    if (cursor.stackAt < 0 || cursor.user.abi === 0) return undefined;
    const { spots, samples } = this.recording;
    const kit = this.kits[cursor.user.abi & ABI_32];
    this.end = END.unsupported;
    if (!kit?.quick.start(cursor)) return 2 * EMPTY_STACK;
    const { quick } = kit;
    const spot = samples.spot[row];
    const space = spaceOf(spots.pid(spot), MODE.user, spots.mode(spot) === MODE.kernel);
    const isAtIp = ((spots.ipLow(spot) ^ quick.codeLow) | (spots.ipHigh(spot) ^ quick.codeHigh)) === 0;
    const startsAtIp = +(isAtIp && spots.mode(spot) === MODE.user);
    let depth: number | Library = onFrame ? GAVE_UP : this.walkQuickly(kit, space, moment);
    if (depth === GAVE_UP) depth = this.walkFully(kit, cursor, space, moment, onFrame);
    return typeof depth === 'number' ? 2 * this.stacks.of(FRAMES, startsAtIp, depth) + startsAtIp : depth;
  }

  /** Fills `FRAMES` and sets `end`. Returns how many frames there are, or `GAVE_UP`. */
  private walkQuickly(kit: Kit, space: number, moment: number): number {
    const { locations } = this;
    const { quick } = kit;
    for (this.end = STEPPED; this.end === STEPPED;) {
      const location = locations.at(space, quick.codeLow, quick.codeHigh, moment);
      if (!(location < kit.plans.length && kit.plans[location] > 0)) {
        const mapping = locations.mapping(location);
        if (!mapping || !this.guides.has(mapping.library) || this.planFor(location, kit) < 0) return GAVE_UP;
      }
      this.end = quick.run(location, kit.plans, locations.recent, space, moment);
    }
    return this.end === GAVE_UP ? GAVE_UP : quick.depth;
  }

  /** As `walkQuickly`, for any stack. It may return a library to load. */
  private walkFully(
    kit: Kit,
    cursor: SampleCursor,
    space: number,
    moment: number,
    onFrame?: (state: FrameState) => void,
  ): number | Library {
    const { state } = kit;
    state.start(cursor);
    const { locations } = this;
    let depth = 0;
    let end = STEPPED;
    let guessFailure: number = END.noRule;
    while (end === STEPPED) {
      const location = locations.at(space, state.codeLow, state.codeHigh, moment);
      let plan = location < kit.plans.length ? kit.plans[location] : 0;
      if (plan === 0) {
        const mapping = locations.mapping(location);
        if (depth > 0 && !mapping?.isExecutable) {
          end = guessFailure;
          break;
        }
        if (mapping && !this.guides.has(mapping.library)) return mapping.library;
        plan = this.planFor(location, kit);
      }
      FRAMES[depth++] = location;
      onFrame?.(state);
      if (plan > 0) {
        end = state.step(plan);
      } else {
        guessFailure = -plan;
        end = state.guess(depth > 1 && locations.mapping(location)?.library.path === VDSO);
        if (end >= 0) end = guessFailure;
      }
      if (depth === MAX_FRAMES) end = END.copyTooShort;
    }
    this.end = end;
    return depth;
  }

  /** Joins a walked stack to the recorded chain. That may have user frames too, which the walked ones replace. */
  withRecorded(row: number, leaf: number, walked: number): number {
    const { stacks } = this;
    if (this.recording.samples.chain[row] === NO_CHAIN) return walked;
    const recorded = stacks.whole(stacks.recorded(row), leaf);
    return recorded === EMPTY_STACK ? walked : 2 * this.withKernelFrames(stacks.whole(walked, leaf), recorded);
  }

  /** The plan of a location's rule, or minus the `END` that holds if a guess fails too. */
  private planFor(location: number, kit: Kit): number {
    const guide = this.guides.at(location);
    if (typeof guide !== 'object') return -guide;
    kit.plans = withRoom(kit.plans, location + 1);
    kit.plans[location] = kit.state.plans.of(guide);
    return kit.plans[location];
  }

  /** Whether any stack differs from the recorded chain, and so needs `unwind`. */
  get isNeeded(): boolean {
    const link = this.abi?.roles.lr ?? -1;
    const linkInChains = this.abi?.unwind?.linkInChains;
    const canMend = ({ attr }: PerfEvent): boolean =>
      attr.fields.has('CALLCHAIN') &&
      (linkInChains === 'always' || (linkInChains === 'never' && attr.registerBits.user.includes(link)));
    return hasStackCopies(this.recording) || this.recording.events.some(canMend);
  }

  /** Adds a leaf function's caller to a recorded chain, or drops a stale link register from it. */
  private mend(row: number, recorded: number, cursor: SampleCursor): number | Library {
    const { recording, locations, stacks } = this;
    this.end = END.complete;
    const { linkInChains, addressBits = 63 } = this.abi?.unwind ?? {};
    const kernelFrames: number[] = [];
    let user = recorded;
    for (; user !== EMPTY_STACK && !this.isUser(stacks.location(user)); user = stacks.caller(user))
      kernelFrames.push(stacks.location(user));
    if (!linkInChains || user === EMPTY_STACK) return 2 * recorded;
    const leaf = stacks.location(user);
    const { library } = locations.mapping(leaf) as Mapping;
    if (!this.guides.has(library)) return library;
    const rule = this.guides.at(leaf);
    if (typeof rule !== 'object') return 2 * recorded;
    const isLinkLive = !rule.saved.some(
      ({ register, how }) => register === rule.returnRegister && how !== SAVED.inRegister,
    );
    const linkAt =
      cursor.user.abi === 0 || cursor.user.abi & ABI_32 ? -1 : cursor.user.bits.indexOf(this.abi?.roles.lr ?? -1);
    let callers = stacks.caller(user);
    const dropCaller = (stack: number): number => (stack === EMPTY_STACK ? stack : stacks.caller(stack));
    if (linkInChains === 'never' && isLinkLive && linkAt >= 0) {
      const [low, high] = splitWords(BigInt.asUintN(addressBits, cursor.u64(cursor.user.valuesAt + 8 * linkAt) - 1n));
      const pid = recording.spots.pid(recording.samples.spot[row]);
      callers = stacks.push(
        callers,
        locations.at(spaceOf(pid, MODE.user, kernelFrames.length > 0), low | 0, high | 0, recording.moment(row)),
      );
    } else if (linkInChains === 'always' && kernelFrames.length === 0 && callers !== EMPTY_STACK) {
      // A function that has made a frame but not yet saved the link has a stale address in that frame.
      if (!isLinkLive) callers = dropCaller(callers);
      else if (rule.cfaOffset !== 0) callers = stacks.push(dropCaller(dropCaller(callers)), stacks.location(callers));
    }
    return 2 * kernelFrames.reduceRight((stack, location) => stacks.push(stack, location), stacks.push(callers, leaf));
  }

  private isUser(location: number): boolean {
    const kind = this.locations.mapping(location)?.library.kind;
    return kind === 'file' || kind === 'jit';
  }

  private withKernelFrames(userStack: number, recorded: number): number {
    const frames = this.stacks.frames(recorded);
    const firstUser = frames.findIndex((location) => this.isUser(location));
    if (firstUser >= 0 && frames.length - firstUser > this.stacks.frames(userStack).length) return recorded;
    return frames
      .slice(0, firstUser < 0 ? undefined : firstUser)
      .reduceRight((stack, location) => this.stacks.push(stack, location), userStack);
  }
}
