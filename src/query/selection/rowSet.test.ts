import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEED } from '../../../e2e/support/arbitraries';
import { RowSet } from './rowSet';

/** Stretches of rows that are all in, all out, or mixed, so that whole words and whole batches occur. */
const stretch = fc.tuple(fc.constantFrom(1, 5, 32, 1024, 1500), fc.constantFrom(1, 3, Infinity));
const truths = fc
  .array(stretch, { maxLength: 6 })
  .map((parts) => parts.flatMap(([length, step]) => Array.from({ length }, (_, i) => Number((i + 1) % step === 0))));

test('a set holds the rows that a plain list does', () =>
  fc.assert(
    fc.property(truths, fc.nat(), fc.nat(), (isIn, first, second) => {
      const allRows = Uint32Array.from(isIn.keys());
      const recording = { count: isIn.length, allRows };
      const expected = [...allRows].filter((row) => isIn[row]);
      const set = new RowSet(recording);
      for (let at = 0; at < isIn.length; at += 1024)
        set.addTrue(allRows.subarray(at, at + 1024), Uint32Array.from(isIn.slice(at, at + 1024)));
      expect([set.size, [...set.rows]]).toEqual([expected.length, expected]);
      expect([...set.pickFrom(allRows.toReversed(), 7)]).toEqual(expected.toReversed().slice(0, 7));

      const [from, to] = [first, second].map((end) => end % (isIn.length + 1)).sort((a, b) => a - b);
      const inside = expected.filter((row) => row >= from && row < to);
      const part = new RowSet(recording);
      part.addBetween(RowSet.of(recording, Uint32Array.from(expected)), from, to);
      expect([set.countBetween(from, to), [...part.rows]]).toEqual([inside.length, inside]);
      expect(RowSet.all(recording).countBetween(from, to)).toBe(to - from);
    }),
    SEED,
  ));
