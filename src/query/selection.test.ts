import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEED, u64 } from '../../e2e/support/arbitraries';
import { ALL, open, task } from '../../e2e/support/engine';
import { PerfWriter, vectorOf } from '../../e2e/support/perfWriter';
import { Groups } from './grouping';
import { distribution } from './registers/scalarProfile';
import { page } from './views/table';
import { timeline } from './views/timeline';

/** Buffers of rising times, one after another, as perf writes them. A sample's ip is its place in the file. */
const anySamples = fc
  .array(
    fc.record({
      start: fc.nat(500),
      step: fc.nat(3),
      length: fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 200, max: 700 })),
      values: fc.array(fc.option(u64, { nil: undefined }), { minLength: 1, maxLength: 7 }),
      period: fc.oneof(fc.bigInt(1n, 2n ** 32n - 1n), u64),
    }),
    { minLength: 1, maxLength: 5 },
  )
  .map((buffers) =>
    buffers
      .flatMap(({ start, step, length, values, period }) =>
        Array.from({ length }, (_, i) => ({
          time: 2 ** 32 - 300 + start + i * step,
          value: values[i % values.length],
          period,
        })),
      )
      .map((sample, ip) => ({ ...sample, ip })),
  );

async function opened(samples) {
  const writer = new PerfWriter({ events: [{ fields: ['ip', 'time', 'period', 'user'], userMask: 1n }] });
  const records = samples.map(({ value, ...rest }) =>
    writer.sample({ ...rest, user: value === undefined ? undefined : { values: [value] } }),
  );
  const first = Math.min(...samples.map(({ time }) => time));
  return { analysis: await open(writer.file(records)), elapsed: ({ time }) => time - first };
}

const withValue = anySamples.filter((samples) => samples.some(({ value }) => value !== undefined));
const anyRange = fc.tuple(fc.nat(900), fc.nat(900)).map(([from, length]) => [from, from + length]);
const RUNS = { ...SEED, numRuns: 60 };

test('a page holds the selected samples in the order of a plain stable sort', () =>
  fc.assert(
    fc.asyncProperty(
      withValue,
      fc.option(anyRange, { nil: undefined }),
      fc.constantFrom(undefined, false, true),
      fc.nat(3),
      async (samples, range, descending, skipped) => {
        const { analysis, elapsed } = await opened(samples);
        const byValue = ({ value: a }, { value: b }) =>
          a === undefined || b === undefined
            ? Number(a === undefined) - Number(b === undefined)
            : Number(descending ? b - a : a - b);
        const expected = samples
          .filter(
            (sample) =>
              sample.ip % 4 !== skipped && (!range || (elapsed(sample) >= range[0] && elapsed(sample) <= range[1])),
          )
          .sort((a, b) => (descending === undefined ? 0 : byValue(a, b)) || a.time - b.time)
          .map(({ ip }) => ip);
        const order = {
          selection: { ...ALL, range, filter: `ip % 4 != ${skipped}` },
          sort: descending === undefined ? undefined : { by: 'AX', descending },
        };
        for (const count of [10, samples.length]) {
          const { total, rows } = await page(analysis, { ...order, columns: ['ip'], start: 0, count }, task());
          expect([total, rows.map(({ cells }) => Number(cells[0].text))]).toEqual([
            expected.length,
            expected.slice(0, count),
          ]);
        }
      },
    ),
    RUNS,
  ));

test('the timeline counts each sample in the bucket of its time', () =>
  fc.assert(
    fc.asyncProperty(anySamples, fc.nat(900), async (samples, from) => {
      const { analysis, elapsed } = await opened(samples);
      const { whole } = await timeline(analysis, { selection: ALL, span: [from, from + 511], buckets: 16 }, task());
      const expected = Array.from(
        { length: 16 },
        (_, bucket) => samples.filter((sample) => (elapsed(sample) - from) >> 5 === bucket).length,
      );
      expect([...whole.all]).toEqual(expected);
    }),
    RUNS,
  ));

test('each bar of a histogram counts the values between the bounds on its label', () =>
  fc.assert(
    fc.asyncProperty(withValue, fc.boolean(), fc.boolean(), async (samples, isLog, isSigned) => {
      const { analysis } = await opened(samples);
      const values = samples.flatMap(({ value }) =>
        value === undefined ? [] : [isSigned ? BigInt.asIntN(64, value) : value],
      );
      const { bars } = await distribution(
        analysis,
        { selection: ALL, source: 'AX', scale: { isLog, isSigned } },
        task(),
      );
      const expected = bars.map(({ label }) => {
        const [least, greatest = least] = label
          .split(' – ')
          .map((text) => (text[0] === '-' ? -BigInt(text.slice(1)) : BigInt(text)));
        return values.filter((value) => value >= least && value <= greatest).length;
      });
      expect(bars.map((bar) => bar.samples)).toEqual(expected);
      expect(expected.reduce((a, b) => a + b)).toBe(values.length);
    }),
    RUNS,
  ));

test("a group's period is the exact sum of its samples' periods", () =>
  fc.assert(
    fc.asyncProperty(anySamples, async (samples) => {
      const { analysis } = await opened(samples);
      const groups = await Groups.of(analysis, analysis.recording.allRows, ['ip % 3'], task());
      for (let id = 0; id < groups.count; id++) {
        const members = samples.filter(({ ip }) => ip % 3 === groups.example(id) % 3);
        expect([groups.tally.samples[id], groups.period(id)]).toEqual([
          members.length,
          members.reduce((sum, { period }) => sum + period, 0n),
        ]);
      }
      expect(groups.count).toBe(Math.min(3, samples.length));
    }),
    RUNS,
  ));

const SMALLEST_NORMAL = { f32: 2 ** -126, f64: 2 ** -1022 };
const anyLane = fc.oneof(
  { weight: 20, arbitrary: fc.constantFrom(0, -0, 1, -3.5, 2 ** -126, 2 ** 127) },
  fc.constantFrom(Number.NaN, Infinity, -Infinity, 2 ** -140, -(2 ** -149), 2 ** -1074, -(2 ** -1030)),
);

test('a test over all vectors finds the samples that have such a float, in either byte order', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.array(anyLane, { minLength: 8, maxLength: 8 }), { minLength: 1 }),
      fc.constantFrom('f32', 'f64'),
      fc.boolean(),
      async (lists, type, little) => {
        const floats = lists.map((list) =>
          type === 'f32' ? Float32Array.from(list) : Float64Array.from(list.slice(4)),
        );
        const writer = new PerfWriter({
          little,
          events: [{ fields: ['ip', 'intr'], intrMask: 1n, vectorQwords: 2, vectors: 3n }],
        });
        const halves = (lanes) => [lanes.slice(0, lanes.length / 2), lanes.slice(lanes.length / 2)].map(vectorOf);
        const analysis = await open(
          writer.file(floats.map((lanes) => writer.sample({ intr: { values: [0], vectors: halves(lanes) } }))),
        );
        const tests = {
          isnan: Number.isNaN,
          isinf: (x) => Math.abs(x) === Infinity,
          issubnormal: (x) => x !== 0 && Math.abs(x) < SMALLEST_NORMAL[type],
        };
        for (const [name, holds] of Object.entries(tests)) {
          const rows = await analysis.selector.rows({ ...ALL, filter: `any(${name}(vec.${type}))` }, task());
          expect([...rows]).toEqual([...floats.keys()].filter((row) => floats[row].some(holds)));
        }
      },
    ),
    RUNS,
  ));
