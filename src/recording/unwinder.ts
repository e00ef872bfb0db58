import { abiOf } from '../arch';
import type { Abi, Architecture } from '../arch/types';
import { getOrCreate, TWO_32 } from '../columns/arrays';
import { ABI_32 } from '../format/dumpCursor';
import { MODE } from '../format/recordTypes';
import type { SampleCursor } from '../format/sampleCursor';
import { addressInImage } from '../symbols/image';
import type { Library, Mapping } from '../symbols/library';
import { loadRules, type RuleFinder } from '../symbols/unwind/callFrameTable';
import { type FrameRule, SAVED } from '../symbols/unwind/frameRule';
import { END, FrameState, STEPPED } from '../symbols/unwind/frameState';
import { splitWords } from '../values/format';
import type { PerfEvent } from './events';
import type { Locations } from './locations';
import type { Names } from './names';
import type { Recording } from './recording';
import { EMPTY_STACK, type Stacks } from './stacks';

const MAX_FRAMES = 1024;

export function hasStackCopies({ events }: Recording): boolean {
  return events.some(({ attr, shapes }) => attr.fields.has('STACK_USER') && shapes.user.abis > 1);
}

export interface Unwound {
  readonly stack: number;
  /** An `END`. */
  readonly end: number;
}

/** What there is to unwind a location with: a rule, or the `END` that holds if the frame pointer fails too. */
type Guide = FrameRule | typeof END.binaryMissing | typeof END.noRule;

/** Recovers user stacks from the registers and stack copies of a `--call-graph dwarf` recording. */
export class Unwinder {
  /** The rules that have been used, by library and address, for packing. */
  readonly usedRules = new Map<Library, Map<number, FrameRule>>();
  private readonly finders = new Map<Library, RuleFinder | undefined>();
  private readonly guides: (Guide | undefined)[] = [];
  private readonly abi?: Abi;
  private readonly states: (FrameState | undefined)[];
  private readonly frames = new Uint32Array(MAX_FRAMES);

  constructor(
    private readonly recording: Recording,
    architecture: Architecture | undefined,
    private readonly locations: Locations,
    private readonly stacks: Stacks,
    private readonly names: Names,
  ) {
    this.abi = architecture?.abi64;
    this.states = [false, true].map((is32Bit) => {
      const abi = abiOf(architecture, is32Bit);
      return abi?.unwind && new FrameState(abi, abi.unwind, recording.parts.header.little);
    });
  }

  async load(library: Library): Promise<void> {
    const { image } = await this.names.bind(library);
    this.finders.set(library, image && (await loadRules(image)));
  }

  /** The whole stack of a located sample, or the library that must be loaded before asking again. */
  unwind(row: number, cursor: SampleCursor, onFrame?: (state: FrameState) => void): Unwound | Library {
    const { recording, locations, stacks, frames } = this;
    const recorded = stacks.recorded(row);
    if (cursor.stackAt < 0 || cursor.user.abi === 0) return this.mend(row, recorded, cursor);
    const state = this.states[cursor.user.abi & ABI_32];
    const trace = recording.samples.trace[row];
    const pid = recording.traces.pid(trace);
    const isKernelSample = recording.traces.mode(trace) === MODE.kernel;
    const moment = recording.moment(row);
    if (!state?.start(cursor)) return { stack: recorded, end: END.unsupported };
    let depth = 0;
    let end = STEPPED;
    let guessFailure = STEPPED;
    while (end === STEPPED) {
      // A return address can lie past the end of the calling function.
      const address = state.isInterrupted ? state.pc : state.pc - 1;
      const location = locations.at(pid, MODE.user, address | 0, (address / TWO_32) | 0, moment, isKernelSample);
      const mapping = locations.mapping(location);
      if (depth > 0 && !mapping?.isExecutable) {
        end = guessFailure === STEPPED ? END.noRule : guessFailure;
        break;
      }
      if (this.guides[location] === undefined && mapping && !this.finders.has(mapping.library)) return mapping.library;
      frames[depth++] = location;
      onFrame?.(state);
      const guide = this.guides[location] ?? this.guideFor(location);
      if (typeof guide === 'object') {
        end = state.step(guide);
      } else {
        guessFailure = guide;
        const isTrampoline = depth > 1 && mapping?.library.path === '[vdso]' && state.hasSignalFrame;
        if ((isTrampoline ? state.stepOutOfSignal() : state.stepByFramePointer()) !== STEPPED) end = guide;
      }
      if (depth === MAX_FRAMES) end = END.copyTooShort;
    }
    let stack = EMPTY_STACK;
    while (depth > 0) stack = stacks.push(stack, frames[--depth]);
    return { stack: recorded === EMPTY_STACK ? stack : this.withKernelFrames(stack, recorded), end };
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
  private mend(row: number, recorded: number, cursor: SampleCursor): Unwound | Library {
    const { recording, locations, stacks } = this;
    const { linkInChains, addressBits = 63 } = this.abi?.unwind ?? {};
    const kernelFrames: number[] = [];
    let user = recorded;
    for (; user !== EMPTY_STACK && !this.isUser(stacks.location(user)); user = stacks.caller(user))
      kernelFrames.push(stacks.location(user));
    if (!linkInChains || user === EMPTY_STACK) return { stack: recorded, end: END.complete };
    const leaf = stacks.location(user);
    const { library } = locations.mapping(leaf) as Mapping;
    if (!this.finders.has(library)) return library;
    const rule = this.guides[leaf] ?? this.guideFor(leaf);
    if (typeof rule !== 'object') return { stack: recorded, end: END.complete };
    const isLinkLive = !rule.saved.some(
      ({ register, how }) => register === rule.returnRegister && how !== SAVED.inRegister,
    );
    const linkAt =
      cursor.user.abi === 0 || cursor.user.abi & ABI_32 ? -1 : cursor.user.bits.indexOf(this.abi?.roles.lr ?? -1);
    let callers = stacks.caller(user);
    const dropCaller = (stack: number): number => (stack === EMPTY_STACK ? stack : stacks.caller(stack));
    if (linkInChains === 'never' && isLinkLive && linkAt >= 0) {
      const [low, high] = splitWords(BigInt.asUintN(addressBits, cursor.u64(cursor.user.valuesAt + 8 * linkAt) - 1n));
      const pid = recording.traces.pid(recording.samples.trace[row]);
      callers = stacks.push(
        callers,
        locations.at(pid, MODE.user, low, high, recording.moment(row), kernelFrames.length > 0),
      );
    } else if (linkInChains === 'always' && kernelFrames.length === 0 && callers !== EMPTY_STACK) {
      // A function that has made a frame but not yet saved the link has a stale address in that frame.
      if (!isLinkLive) callers = dropCaller(callers);
      else if (rule.cfaOffset !== 0) callers = stacks.push(dropCaller(dropCaller(callers)), stacks.location(callers));
    }
    return {
      stack: kernelFrames.reduceRight((stack, location) => stacks.push(stack, location), stacks.push(callers, leaf)),
      end: END.complete,
    };
  }

  private isUser(location: number): boolean {
    const kind = this.locations.mapping(location)?.library.kind;
    return kind === 'file' || kind === 'jit';
  }

  /** The recorded chain may have user frames too, which the unwound ones replace. */
  private withKernelFrames(userStack: number, recorded: number): number {
    const frames = this.stacks.frames(recorded);
    const firstUser = frames.findIndex((location) => this.isUser(location));
    if (firstUser >= 0 && frames.length - firstUser > this.stacks.frames(userStack).length) return recorded;
    return frames
      .slice(0, firstUser < 0 ? undefined : firstUser)
      .reduceRight((stack, location) => this.stacks.push(stack, location), userStack);
  }

  private guideFor(location: number): Guide {
    const mapping = this.locations.mapping(location);
    const image = mapping && this.names.bindings.get(mapping.library)?.image;
    const findRule = mapping && this.finders.get(mapping.library);
    let guide: Guide = mapping?.library.kind === 'file' ? END.binaryMissing : END.noRule;
    if (mapping && image && findRule) {
      const address = Number(addressInImage(image, mapping, this.locations.address(location)));
      guide = findRule(address) ?? END.noRule;
      if (typeof guide === 'object') getOrCreate(this.usedRules, mapping.library, () => new Map()).set(address, guide);
    }
    // Filled in order, so that the array stays dense.
    while (this.guides.length < location) this.guides.push(undefined);
    this.guides[location] = guide;
    return guide;
  }
}
