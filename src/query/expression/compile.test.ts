import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEED, u64 } from '../../../e2e/support/arbitraries';
import { ALL, open, rowsOf, task } from '../../../e2e/support/engine';
import { PerfWriter, vectorOf } from '../../../e2e/support/perfWriter';
import { check } from '../views/check';
import { page } from '../views/table';

const writer = new PerfWriter({
  events: [{ fields: ['tid', 'time', 'intr'], intrMask: 0x203n, vectorQwords: 4, vectors: 1n, predicates: 2 }],
});
const LANES = Float32Array.of(0.1, Number.NaN, 1e-40, -Infinity, 0, 2e6, -1, 3);
const pairs = await fc.sample(fc.tuple(u64, u64), { ...SEED, numRuns: 80 });
const sampleOf = ([ax, bx], time) =>
  writer.sample({ time, intr: { values: [ax, bx, 0x246], vectors: [vectorOf(LANES)], predicates: [0b1011n] } });
// The last sample has no registers.
const analysis = await open(
  writer.file([writer.comm({ name: `${'a'.repeat(15)}!` }), ...pairs.map(sampleOf), writer.sample({ time: 999 })]),
);
const valuesOf = async (source) => (await rowsOf(analysis, { columns: [source] })).map((row) => row[source]);

const OPERATORS = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => (b ? a / b : undefined),
  '%': (a, b) => (b ? a % b : undefined),
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '<<': (a, b) => (b < 64n ? a << b : 0n),
  '>>': (a, b) => a >> (b < 64n ? b : 64n),
};
const COMPARISONS = {
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

/** A tree has its text, whether it is signed, and a plain bigint evaluator that gives its 64 bits. */
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(0, 1).map((i) => ({ text: ['AX', 'rbx'][i], signed: false, at: (row) => row?.[i] })),
    u64.map((value) => ({ text: `0x${value.toString(16)}`, signed: false, at: () => value })),
    fc.tuple(tie('tree'), fc.constantFrom('i', 'u'), fc.constantFrom(8, 16, 32, 64)).map(([inner, sign, bits]) => ({
      text: `(${inner.text}).${sign}${bits}`,
      signed: sign === 'i',
      at: (row) =>
        inner.at(row) && BigInt.asUintN(64, (sign === 'i' ? BigInt.asIntN : BigInt.asUintN)(bits, inner.at(row))),
    })),
    {
      weight: 4,
      arbitrary: fc
        .tuple(tie('tree'), fc.constantFrom(...Object.keys(OPERATORS)), tie('tree'))
        .map(([left, operator, right]) => {
          const isShift = operator.length === 2;
          const signed = left.signed || (right.signed && !isShift);
          const at = (row) => {
            const [a, b] = [left.at(row), right.at(row)];
            const result =
              a === undefined || b === undefined
                ? undefined
                : OPERATORS[operator](read(a, signed), read(b, signed && !isShift));
            return result && BigInt.asUintN(64, result);
          };
          return { text: `(${left.text} ${operator} ${right.text})`, signed, at };
        }),
    },
  ),
}));
const read = (bits, signed) => (signed ? BigInt.asIntN(64, bits) : bits);
const ROWS = [...pairs, undefined];

test('integer expressions equal a bigint evaluator', () =>
  fc.assert(
    fc.property(tree, async ({ text, signed, at }) => {
      expect((await valuesOf(text)).map((value) => (value === undefined ? value : BigInt(value)))).toEqual(
        ROWS.map((row) => at(row) && read(at(row), signed)),
      );
    }),
    { ...SEED, numRuns: 600 },
  ));

test('comparisons equal a bigint evaluator, and are false with an absent value', () =>
  fc.assert(
    fc.property(tree, fc.constantFrom(...Object.keys(COMPARISONS)), tree, async (left, operator, right) => {
      const signed = left.signed || right.signed;
      const holds = (row) =>
        left.at(row) !== undefined &&
        right.at(row) !== undefined &&
        COMPARISONS[operator](read(left.at(row), signed), read(right.at(row), signed));
      const rows = await analysis.selector.rows({ ...ALL, filter: `${left.text} ${operator} ${right.text}` }, task());
      expect([...rows]).toEqual([...ROWS.keys()].filter((i) => holds(ROWS[i])));
    }),
    { ...SEED, numRuns: 300 },
  ));

test.each(Object.keys(COMPARISONS))('%s is exact at a bound that a sample has, signed or not', async (operator) => {
  for (const [bound] of pairs.slice(0, 20)) {
    for (const signed of [false, true]) {
      const filter = `AX${signed ? '.i64' : ''} ${operator} 0x${bound.toString(16)}`;
      expect([...(await analysis.selector.rows({ ...ALL, filter }, task()))]).toEqual(
        [...pairs.keys()].filter((i) => COMPARISONS[operator](read(pairs[i][0], signed), read(bound, signed))),
      );
    }
  }
});

test.each(['AX', 'BX.i64', 'AX.i32'])('sorting by %s is exact, with absent values last', async (by) => {
  for (const descending of [false, true]) {
    const { rows } = await page(
      analysis,
      { selection: ALL, sort: { by, descending }, columns: [by], start: 0, count: 99 },
      task(),
    );
    const values = rows.slice(0, -1).map(({ cells }) => BigInt(cells[0].text));
    expect(values).toEqual(values.toSorted((a, b) => Number(descending ? b - a : a - b)));
    expect(rows.at(-1).cells[0].text).toBeUndefined();
  }
});

test.each([
  ['1 + 2 * 3 << 1 == 14', true],
  ['6 & 3 != 0 and not 1 > 2', true],
  ['FLAGS.ZF', '1'],
  ['flags.cf', '0'],
  ['YMM0.f32[0] == 0.1', true],
  ['ymm0.f32[5] > 1e6', true],
  ['count(isnan(YMM0.f32))', '1'],
  ['count(isinf(vec.f32)) + count(issubnormal(xmm0.f32))', '2'],
  ['count(XMM0.f32 != 0)', '4'],
  ['all(YMM0.f32 < 1e9)', false],
  ['any(reg == 0x246)', true],
  ['popcount(k1)', '3'],
  ['YMM0.i32[6]', -1082130432],
  ['7 / 2.0', 3.5],
  ['comm ~ "^a+!$"', true],
])('%s is %s', async (source, value) => {
  expect((await valuesOf(source))[0]).toBe(value);
});

test('any of a float test agrees with its count, for any bits', async () => {
  const word = fc.constantFrom(
    0n,
    1n,
    0x7f800000n,
    0xff800001n,
    0x7ff00000n,
    0x80000000n,
    0x000fffffn,
    0x3f800000n,
    0x007fffffn,
  );
  const drawn = await fc.sample(fc.tuple(word, word, fc.nat(3)), { ...SEED, numRuns: 400 });
  const vectors = drawn.map(([low, high, qword]) => ((high << 32n) | low) << BigInt(64 * qword));
  const floats = await open(
    writer.file(
      vectors.map((vector) => writer.sample({ intr: { values: [0, 0, 0], vectors: [vector], predicates: [0] } })),
    ),
  );
  const rowsWith = (filter) => floats.selector.rows({ ...ALL, filter }, task());
  for (const test of ['isnan', 'isinf', 'issubnormal']) {
    for (const lanes of ['vec.f32', 'vec.f64', 'XMM0.f32']) {
      const expected = await rowsWith(`count(${test}(${lanes})) > 0`);
      expect(expected.length).toBeGreaterThan(0);
      expect(await rowsWith(`any(${test}(${lanes}))`)).toEqual(expected);
    }
  }
});

test('comparisons nested thirty deep are compiled once each', async () => {
  const source = Array.from({ length: 30 }).reduce((inner) => `1 == (${inner})`, '1');
  expect((await valuesOf(source))[0]).toBe(true);
});

test('popcount counts the bits of the type, not those of its sign', async () => {
  const firstOf = async (source) => Number((await valuesOf(source))[0]);
  expect(await Promise.all(['i8', 'i16', 'i32', 'i64'].map((type) => firstOf(`popcount((-1).${type})`)))).toEqual([
    8, 16, 32, 64,
  ]);
});

test.each(['f16', 'bf16', 'f32', 'f64'])('the clause of any printed %s selects its sample', async (type) => {
  const columns = [`AX.${type}`];
  const { rows } = await page(analysis, { selection: ALL, columns, start: 0, count: pairs.length }, task());
  for (const { key, cells } of rows) {
    const selection = { ...ALL, filter: cells[0].clause };
    const found = await page(analysis, { selection, columns, start: 0, count: pairs.length }, task());
    expect(
      found.rows.map((row) => row.key),
      selection.filter,
    ).toContain(key);
  }
});

test('a float literal is rounded to the lane, and an integer is not', async () => {
  const tests = ['== 32770.0', '== 32770', '< 32770'].map(async (rest) => (await valuesOf(`(0x7800).f16 ${rest}`))[0]);
  expect(await Promise.all(tests)).toEqual([true, false, true]);
});

test('lanes of a sample without the register are absent, not zero', async () => {
  const lastOf = async (source) => (await valuesOf(source)).at(-1);
  expect(
    await Promise.all(['any(YMM0.u8 == 0)', 'all(YMM0.u8 == 0)', 'count(YMM0.u8 == 0)', 'has(AX)'].map(lastOf)),
  ).toEqual([false, false, undefined, false]);
});

test.each([
  ['commm == "a"', 'commm', /Did you mean comm\?/],
  ['FLAGS.ZG', 'ZG', /Did you mean ZF\?/],
  ['isnan(YMM0.f32)', 'isnan(YMM0.f32)', /any\(isnan/],
  ['comm == main', 'main', /"main"/],
  ['YMM0.f32[8] > 0', 'YMM0.f32[8]', /0 to 7/],
  ['AX == 0x10000000000000000', '0x10000000000000000', /64 bits/],
  ['user.AX', 'user.AX', /not sampled in the user dump/],
  ['comm ~ "("', '"("', /regular expression/],
])('%s has an error in place', async (source, marked, message) => {
  const [{ error }] = await check(analysis, { sources: [source], asFilter: true });
  expect([source.slice(error.span.from, error.span.to), error.message]).toEqual([
    marked,
    expect.stringMatching(message),
  ]);
});

test.each([
  `${'('.repeat(200)}1${')'.repeat(200)}`,
  `${'-'.repeat(200)}1`,
  `1${'+1'.repeat(2000)}`,
  'a'.repeat(70_000),
])('an over-long or over-deep expression is refused (%#)', async (source) => {
  expect((await check(analysis, { sources: [source] }))[0].error.message).toMatch(/limit/);
});

test('a pattern that backtracks without end elsewhere finishes', async () => {
  const long = await open(writer.file([writer.comm({ name: `${'a'.repeat(5000)}!` }), writer.sample({})]));
  expect(await long.selector.rows({ ...ALL, filter: 'comm ~ "^(a+)+$"' }, task())).toHaveLength(0);
});
