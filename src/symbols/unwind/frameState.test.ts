import { expect, test } from 'vitest';
import { architectureNamed } from '../../arch';
import { SAVED } from './frameRule';
import { FrameState } from './frameState';
import { END, STEPPED } from './stackEnds';

const [DWARF_SP, DWARF_RETURN] = [7, 16];
const saved = (register: number, value: number) => ({ register, how: SAVED.atOffset, value });

test('a signal handler on a stack of its own ends the stack, and leaves the next sample alone', () => {
  const { abi64 } = architectureNamed('x86_64');
  // The registers SP and IP, then a copy that holds the interrupted SP and IP.
  const words = BigUint64Array.of(0x7ff000000000n, 0x401000n, 0x7f0040000000n, 0x402000n);
  const cursor = {
    view: new DataView(words.buffer),
    lowHalf: 0,
    user: { bits: [7, 8], valuesAt: 0 },
    stackAt: 16,
    stackLength: 16,
  };
  const state = new FrameState(abi64, abi64.unwind, true);
  const step = (isSignalFrame: boolean, ...slots) =>
    state.plans.of({ cfaRegister: DWARF_SP, cfaOffset: 16, returnRegister: DWARF_RETURN, isSignalFrame, saved: slots });
  state.start(cursor);
  expect(state.step(step(true, saved(DWARF_SP, -16), saved(DWARF_RETURN, -8)))).toBe(STEPPED);
  expect([state.codeHigh, state.codeLow]).toEqual([0, 0x402000]);
  expect(state.step(step(false, saved(DWARF_RETURN, -8)))).toBe(END.copyTooShort);
  state.start(cursor);
  expect(state.step(step(false, saved(DWARF_RETURN, -8)))).toBe(STEPPED);
});
