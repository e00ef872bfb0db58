import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEED } from '../../e2e/support/arbitraries';
import { architectureNamed } from '../arch';
import { SAVED } from '../symbols/unwind/frameRule';
import { FrameState } from '../symbols/unwind/frameState';
import { STEPPED } from '../symbols/unwind/stackEnds';
import { GAVE_UP, QuickWalk } from './quickWalk';
import { RecentLocations } from './recentLocations';

const WORDS = 24;
/** So that each run takes one step. */
const NONE_KNOWN = new RecentLocations();
const slot = fc.option(fc.integer({ min: -3, max: 1 }), { nil: undefined });
const frame = fc.record({ isFromFp: fc.boolean(), words: fc.nat(5), returnSlot: slot, frameSlot: slot });

test.each([
  ['x86_64', 'abi64', true, 7, 6, 16],
  ['x86_64', 'abi32', true, 4, 5, 8],
  ['aarch64', 'abi64', true, 31, 29, 30],
  ['ppc64', 'abi64', false, 1, 31, 65],
])('on %s %s, each step that it takes is that of the full state', async (name, kind, little, sp, fp, link) => {
  const abi = architectureNamed(name)[kind];
  const size = abi.wordBytes;
  const base = size === 8 ? 0x7ffeffffffc0n : 0xffff0000n;
  const word = fc.oneof(
    fc.integer({ min: -4, max: WORDS + 4 }).map((i) => base + BigInt(size * i)),
    fc.bigInt(0n, 2n ** (size === 8 ? 47n : 32n) - 1n),
  );
  let steps = 0;
  const agree = (values: bigint[], frames) => {
    const bits = Array.from({ length: 40 }, (_, bit) => bit);
    const view = new DataView(new ArrayBuffer(8 * (40 + WORDS)));
    for (const bit of bits) view.setBigUint64(8 * bit, bit === abi.roles.sp ? base : values[bit % 3], little);
    for (const [i, value] of values.entries()) {
      if (size === 8) view.setBigUint64(320 + 8 * i, value, little);
      else view.setUint32(320 + 4 * i, Number(value), little);
    }
    const cursor = {
      view,
      little,
      lowHalf: little ? 0 : 4,
      highHalf: little ? 4 : 0,
      user: { bits, valuesAt: 0 },
      stackAt: 320,
      stackLength: size * WORDS,
    };
    const state = new FrameState(abi, abi.unwind, little);
    const quick = new QuickWalk(abi, abi.unwind, state.plans);
    expect(quick.start(cursor)).toBe(true);
    state.start(cursor);
    for (const { isFromFp, words, returnSlot, frameSlot } of frames) {
      const saved = [
        [link, returnSlot],
        [fp, frameSlot],
      ].flatMap(([register, at]) => (at === undefined ? [] : [{ register, how: SAVED.atOffset, value: size * at }]));
      const plan = state.plans.of({
        cfaRegister: isFromFp ? fp : sp,
        cfaOffset: size * words,
        returnRegister: link,
        isSignalFrame: false,
        saved,
      });
      const end = quick.run(0, Int32Array.of(plan), NONE_KNOWN, 0, 0);
      if (end === GAVE_UP) return;
      expect(end).toBe(state.step(plan));
      if (end !== STEPPED) return;
      expect([quick.codeHigh, quick.codeLow]).toEqual([state.codeHigh, state.codeLow]);
      steps++;
    }
  };
  await fc.assert(
    fc.property(fc.array(word, { minLength: WORDS, maxLength: WORDS }), fc.array(frame, { minLength: 8 }), agree),
    { seed: SEED, numRuns: 1500 },
  );
  expect(steps).toBeGreaterThan(300);
});
