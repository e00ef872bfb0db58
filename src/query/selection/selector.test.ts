import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEED, u64 } from '../../../e2e/support/arbitraries';
import { ALL, open, task } from '../../../e2e/support/engine';
import { PerfWriter, seededRandom, vectorOf } from '../../../e2e/support/perfWriter';
import { bitProfile } from '../registers/bitProfile';
import { breakdown } from '../registers/breakdown';
import { overview } from '../registers/overview';
import { distribution, topValues } from '../registers/scalarProfile';
import { vectorProfile } from '../registers/vectorProfile';
import { page } from '../views/table';
import { timeline } from '../views/timeline';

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
    fc.property(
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

test.each([
  ['random', (_, random) => BigInt(Math.floor(2 ** 40 * random()))],
  ['rising in steps', (i) => BigInt(i >> 4) << 30n],
  ['few', (_, random) => BigInt(Math.floor(3 * random()))],
  ['mostly the highest', (i) => (i % 100 ? 2n ** 64n - 1n : 0n)],
  ['mostly absent', (i) => (i % 15 ? undefined : BigInt(i % 7))],
])('the top of a long table of %s values is that of a plain stable sort', async (_, valueAt) => {
  const random = seededRandom(1);
  const samples = Array.from({ length: 12_000 }, (_, ip) => ({ ip, time: ip ^ 64, value: valueAt(ip, random) }));
  const { analysis } = await opened(samples);
  for (const descending of [false, true]) {
    const rank = ({ value }) => (value === undefined ? 2n ** 65n : descending ? -value : value);
    const expected = [...samples].sort((a, b) => Number(rank(a) - rank(b)) || a.time - b.time).map(({ ip }) => ip);
    const question = { selection: ALL, sort: { by: 'AX', descending }, columns: ['ip'], start: 0, count: 1024 };
    const { rows } = await page(analysis, question, task());
    expect(rows.map(({ cells }) => Number(cells[0].text))).toEqual(expected.slice(0, 1024));
  }
});

test('the timeline counts each sample in the bucket of its time', () =>
  fc.assert(
    fc.property(anySamples, fc.nat(900), async (samples, from) => {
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
    fc.property(withValue, fc.boolean(), fc.boolean(), async (samples, isLog, isSigned) => {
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

test('each of several time ranges has the counts of its own samples', () =>
  fc.assert(
    fc.property(withValue, fc.array(anyRange, { minLength: 2, maxLength: 4 }), async (samples, ranges) => {
      const { analysis, elapsed } = await opened(samples);
      for (const range of ranges) {
        const inside = samples.filter(
          (sample) => sample.ip % 5 && elapsed(sample) >= range[0] && elapsed(sample) <= range[1],
        );
        const present = inside.filter(({ value }) => value !== undefined);
        const count = (holds) => present.filter(holds).length;
        const distinct = (some) => new Set(some.map(({ value }) => value)).size;
        const ask = (question, more) =>
          question(analysis, { selection: { ...ALL, filter: 'ip % 5 != 0', range }, source: 'AX', ...more }, task());
        const top = await ask(topValues, { limit: 99 });
        expect([top.absentSamples, top.distinct, top.values.length]).toEqual([
          inside.length - present.length,
          distinct(present),
          distinct(present),
        ]);
        for (const { text, samples: found } of top.values)
          expect(found).toBe(count(({ value }) => value === BigInt(text)));
        const { bits } = await ask(bitProfile, {});
        expect(bits.map((bar) => bar.samples)).toEqual(
          bits.map((_, bit) => count(({ value }) => (value >> BigInt(bit)) & 1n)),
        );
        const { bars } = await ask(distribution, { scale: { isLog: true, isSigned: false } });
        const lengths = present.map(({ value }) => (value ? value.toString(2).length : 0));
        const least = Math.min(...lengths);
        expect(bars.map((bar) => bar.samples)).toEqual(
          Array.from(
            { length: Math.max(...lengths) - least + 1 },
            (_, i) => lengths.filter((length) => length === least + i).length,
          ),
        );
        const { rows } = await ask(breakdown, { by: 'ip % 3' });
        expect(rows.reduce((sum, row) => sum + row.samples, 0)).toBe(present.length);
        for (const row of rows)
          expect(row.distinct).toBe(distinct(present.filter(({ ip }) => ip % 3 === Number(row.text))));
      }
    }),
    RUNS,
  ));

test('among many values that occur once, the heaviest of a range are those of a plain count', async () => {
  const random = seededRandom(7);
  const samples = Array.from({ length: 50_000 }, (_, ip) => ({
    ip,
    time: ip % 30_000,
    period: BigInt(1 + Math.floor(random() ** 9 * 1e12)),
    value: BigInt(ip % 9 ? ip : Math.floor(random() * 3000)),
  }));
  const { analysis } = await opened(samples);
  for (const range of [undefined, [1000, 20_000]]) {
    const sums = new Map();
    for (const { ip, time, period, value } of samples) {
      const key = `${ip % 2} ${value}`;
      if (!range || (time >= range[0] && time <= range[1])) sums.set(key, (sums.get(key) ?? 0n) + period);
    }
    const groups = await analysis.values.counts({ ...ALL, range }, ['ip % 2', 'AX'], task());
    const ids = groups.top(500);
    const found = (await groups.keys(ids, task())).map((cells, i) => [
      cells.map(({ text }) => BigInt(text)).join(' '),
      groups.period(ids[i]),
    ]);
    expect(found).toEqual([...sums].sort((a, b) => Number(b[1] - a[1])).slice(0, 500));
    expect(groups.count).toBe(sums.size);
  }
});

test('a breakdown of a vector has one row for each place', async () => {
  const writer = new PerfWriter({ events: [{ fields: ['ip', 'intr'], intrMask: 1n, vectorQwords: 2, vectors: 1n }] });
  const records = [1, 1, 2, 3].map((lane) =>
    writer.sample({ ip: 16, intr: { values: [0], vectors: [vectorOf(Float32Array.of(lane, 0, 0, 0))] } }),
  );
  const question = { selection: ALL, source: 'XMM0.f32', by: 'ip' };
  const { rows } = await breakdown(await open(writer.file(records)), question, task());
  expect(rows).toMatchObject([{ samples: 4, distinct: 3, values: [{ text: '1 0 0 0', samples: 2 }, {}, {}] }]);
});

test("a group's period is the exact sum of its samples' periods", () =>
  fc.assert(
    fc.property(anySamples, async (samples) => {
      const { analysis } = await opened(samples);
      const groups = await analysis.values.counts(ALL, ['ip % 3'], task());
      for (const id of groups.top(9)) {
        const [[{ text }]] = await groups.keys([id], task());
        const members = samples.filter(({ ip }) => ip % 3 === Number(text));
        expect([groups.at(id).samples, groups.period(id)]).toEqual([
          members.length,
          members.reduce((sum, { period }) => sum + period, 0n),
        ]);
      }
      expect(groups.count).toBe(Math.min(3, samples.length));
    }),
    RUNS,
  ));

test('groups that are kept still serve after the question that made them is cancelled', async () => {
  const { analysis } = await opened([1n, 2n, 2n].map((value, ip) => ({ ip, time: ip, value })));
  const first = task();
  await analysis.values.counts(ALL, ['AX'], first);
  first.cancelled = true;
  const { values } = await topValues(analysis, { selection: ALL, source: 'AX', limit: 1 }, task());
  expect(values).toMatchObject([{ text: '0x2', samples: 2 }]);
});

const SMALLEST_NORMAL = { f32: 2 ** -126, f64: 2 ** -1022 };
const anyLane = fc.oneof(
  { weight: 20, arbitrary: fc.constantFrom(0, -0, 1, -3.5, 2 ** -126, 2 ** 127) },
  fc.constantFrom(Number.NaN, Infinity, -Infinity, 2 ** -140, -(2 ** -149), 2 ** -1074, -(2 ** -1030)),
);

test('a test over all vectors finds the samples that have such a float, in either byte order', () =>
  fc.assert(
    fc.property(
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

test("a vector's figures in each time range are those of its samples there", () =>
  fc.assert(
    fc.property(
      fc.array(fc.array(anyLane, { minLength: 4, maxLength: 4 }), { minLength: 1, maxLength: 50, size: 'max' }),
      fc.array(fc.tuple(fc.nat(20), fc.nat(600)), { minLength: 2, maxLength: 2 }),
      async (lists, ranges) => {
        const floats = lists.map((list) => Float32Array.from(list));
        const writer = new PerfWriter({
          events: [{ fields: ['ip', 'time', 'intr'], intrMask: 1n, vectorQwords: 2, vectors: 1n }],
        });
        const records = floats.map((lanes, i) =>
          writer.sample({ time: 1 + i, intr: { values: [0], vectors: [vectorOf(lanes)] } }),
        );
        const analysis = await open(writer.file(records));
        for (const [from, length] of ranges) {
          const selection = { ...ALL, range: [from, from + length] };
          const inRange = floats.slice(from, from + length + 1);
          const { lanes } = await vectorProfile(
            analysis,
            { selection, source: 'XMM0', type: 'f32', readsAll: true },
            task(),
          );
          lanes.forEach((lane, i) => {
            const values = inRange.map((vector) => vector[i]);
            const finite = values.filter(Number.isFinite);
            expect({ ...lane, min: lane.min + 0, max: lane.max + 0 }).toMatchObject({
              present: values.length,
              nan: values.filter(Number.isNaN).length,
              infinite: values.filter((x) => Math.abs(x) === Infinity).length,
              zero: values.filter((x) => x === 0).length,
              subnormal: values.filter((x) => x !== 0 && Math.abs(x) < SMALLEST_NORMAL.f32).length,
              min: Math.min(...finite) + 0,
              max: Math.max(...finite) + 0,
              mean: finite.reduce((a, b) => a + b, 0) / finite.length,
            });
          });
          const { registers } = await overview(analysis, { selection, isExact: false }, task());
          const usesFrom = (lane) =>
            inRange.filter((vector) => vector.slice(lane).some((x) => !Object.is(x, 0))).length;
          expect(registers.find(({ name }) => name === 'XMM0')).toMatchObject({
            present: inRange.length,
            shape: [usesFrom(0), usesFrom(2)],
          });
        }
      },
    ),
    RUNS,
  ));
