import * as fc from 'fast-check';
import { parquetReadObjects } from 'hyparquet';
import { describe, expect, test } from 'vitest';
import { SEED, u64 } from '../../e2e/support/arbitraries';
import { ALL, binariesOf, exported, fixtureText, inMemory, open, rowsOf, task } from '../../e2e/support/engine';
import { MARKER, PerfWriter, vectorOf } from '../../e2e/support/perfWriter';
import { QUESTIONS } from './questions';

const askOf =
  (analysis) =>
  (name, parameters = {}) =>
    QUESTIONS[name](analysis, { selection: ALL, ...parameters }, task());

const vecdemo = await open('public/demos/vecdemo.zip');

describe('vecdemo', () => {
  const ask = askOf(vecdemo);

  test('has its NaNs and subnormals where they were made, and none among the integers', async () => {
    const { type, lanes, occurrences } = await ask('vectorProfile', { source: 'YMM0', readsAll: false });
    expect(type).toBe('f32');
    expect(lanes.map(({ nan }) => nan)).toEqual([0, 0, 0, 0, 0, 347, 0, 0]);
    expect(lanes.map(({ subnormal }) => subnormal)).toEqual([385, 356, 0, 0, 0, 0, 0, 0]);
    expect(occurrences.map(({ kind, functions }) => [kind, ...functions.map(({ label }) => label)])).toEqual([
      ['nan', 'normalize'],
      ['subnormal', 'reverb_tail'],
    ]);
    for (const { clause, samples } of occurrences)
      expect((await ask('selectionSize', { selection: { ...ALL, filter: clause } })).samples).toBe(samples);
  });

  test('gives the same counts without its binary', async () => {
    const bare = await open({ name: 'vecdemo.data', source: vecdemo.recording.parts.sources[0] });
    const { registers } = await askOf(bare)('overview', { isExact: true });
    expect(registers.find(({ name }) => name === 'YMM0')).toMatchObject({ nan: 347, subnormal: 385 });
  });

  test("annotates a function with the compiler's instructions and lines", async () => {
    const { bodies, whole } = await ask('annotate', { label: 'normalize' });
    const [{ instructions }] = bodies;
    expect(whole.samples).toBe(347);
    expect(instructions.find(({ offset }) => offset === '+0x25')).toMatchObject({ mnemonic: 'vdivps', samples: 3 });
    expect(instructions[0].source).toMatch(/^vecdemo\.c:\d+$/);
  });

  test('names what a pointer points into', async () => {
    const { values } = await ask('topValues', {
      selection: { ...ALL, filter: 'sym == "normalize"' },
      source: 'DX',
      limit: 1,
    });
    expect(values[0]).toMatchObject({ text: '0x418060', pointer: 'vecdemo lengths' });
  });

  test('finds a value in any lane', async () => {
    const placesOf = async (text) => (await ask('findValue', { text })).map(({ label }) => label);
    expect(await placesOf('0.97')).toContain('YMM1.f32');
    expect(await placesOf('1')).toContain('YMM5.f32');
    expect(await placesOf('0x20')).toContainEqual(expect.stringMatching(/^YMM\d+\.u8$/));
  });
});

test.each(['x86_64', 'i686', 'aarch64', 'ppc64le', 's390x', 'riscv64', 'mips64el', 'armv7'])(
  'every sampled instruction of the %s workload is disassembled',
  async (arch) => {
    const ask = askOf(await open(`e2e/fixtures/${arch}/regs.data.gz`, { symbols: binariesOf(arch) }));
    const { bodies, whole } = await ask('annotate', { label: 'fib' });
    const known = bodies.flatMap(({ instructions }) => instructions).filter(({ mnemonic }) => mnemonic !== '.byte');
    expect(whole.samples).toBeGreaterThan(10);
    expect(known.reduce((sum, { samples }) => sum + samples, 0)).toBe(whole.samples);
    expect(known.find(({ samples }) => samples > 0).source).toMatch(/^demo\.c:/);
    // It calls itself, and each of its own jumps leads to one of its instructions.
    const targets = known.map(({ operands }) => operands.split(', ').at(-1));
    const jumps = targets.filter((target) => target.startsWith('+'));
    expect(targets).toContainEqual(expect.stringMatching(arch === 'ppc64le' ? /^\+0x8$/ : /^fib$/));
    // On 32-bit Arm, a conditional return stands in for the jump.
    expect(jumps.length > 0).toBe(arch !== 'armv7');
    expect(known.map(({ offset }) => offset)).toEqual(expect.arrayContaining(jumps));
  },
);

test("function totals equal those of perf's stacks, with recursion counted once", async () => {
  const ask = askOf(await open('e2e/fixtures/x86_64/regs.data.gz', { symbols: binariesOf('x86_64') }));
  const { rows } = await ask('functionList', { by: 'func', sortsByTotal: true, search: '', limit: 99 });
  const stacks = fixtureText('x86_64/regs.stacks.txt.gz').trim().split('\n\n');
  for (const name of ['fib', 'main', 'demo_dot', 'stage_outer']) {
    // The child process runs the same program under another path.
    const sum = (which) => rows.reduce((count, row) => count + (row.label === name ? row[which].samples : 0), 0);
    expect([sum('self'), sum('total')]).toEqual([
      stacks.filter((stack) => stack.split('\n')[1]?.includes(` ${name}+`)).length,
      stacks.filter((stack) => stack.includes(` ${name}+`)).length,
    ]);
  }
  for (const isInverted of [false, true]) {
    const { frames } = await ask('flame', { isInverted, zoom: [], search: '' });
    const frame = frames.findLast(({ label, depth }) => label === 'fib' && depth < 6);
    const path = (at) => (at.parent < 0 ? [] : [...path(frames[at.parent]), JSON.stringify(at.label)]);
    expect(
      (
        await ask('selectionSize', {
          selection: { ...ALL, filter: `${isInverted ? 'above' : 'under'}(${path(frame)})` },
        })
      ).samples,
    ).toBe(frame.samples);
  }
});

test('under mutual recursion, callers and callees count each stack once', async () => {
  const chained = new PerfWriter({ events: [{ fields: ['ip', 'tid', 'time', 'chain'] }] });
  const stacks = [
    [0x1210, 0x1310, 0x1210, 0x1310, 0x1210, 0x1110],
    [0x1310, 0x1210, 0x1110],
  ];
  const bytes = chained.file([
    chained.mmap({ start: 0x1000, length: 0x1000, path: '//anon' }),
    ...stacks.map((stack, time) => chained.sample({ time, ip: stack[0], chain: [MARKER.user, ...stack] })),
  ]);
  const symbols = [inMemory('perf-1.map', '1100 100 main\n1200 100 eval\n1300 100 apply\n')];
  const { total, callers, callees } = await askOf(await open(bytes, { symbols }))('relatives', { label: 'eval' });
  const pairs = (bars) => bars.map(({ label, samples }) => `${label} ${samples}`);
  expect([total.samples, pairs(callers), pairs(callees)]).toEqual([2, ['main 2', 'apply 1'], ['apply 2']]);
});

test('at the head of a loop, no instruction is said to have run just before', async () => {
  const ask = askOf(await open('e2e/fixtures/ppc64le/regs.data.gz', { symbols: binariesOf('ppc64le') }));
  const selection = { ...ALL, filter: 'code == "demo_copy+0x20"' };
  const [{ key }] = (await ask('page', { selection, columns: [], start: 0, count: 1 })).rows;
  const { instructions, jumpsFrom } = await ask('instructionsAround', { key });
  const [sampled, ...others] = instructions.filter(({ role }) => role);
  expect([jumpsFrom.length, others, sampled.mnemonic]).toEqual([1, [], 'lbzu']);
  // A load with update writes its base register too.
  expect(sampled.registers.find(({ written }) => written === 'r4')).toMatchObject({ isRead: true, isWritten: true });
});

test('unlike events are never added up', async () => {
  const size = await askOf(await open('e2e/fixtures/x86_64/multi.data.gz'))('selectionSize');
  expect([size.samples, size.leftOut > 0]).toEqual([330, true]);
});

const writer = new PerfWriter({ events: [{ fields: ['ip', 'tid', 'time', 'period', 'chain', 'intr'], intrMask: 1n }] });
const withValues = (values, ...records) =>
  open(
    writer.file([
      ...records,
      ...values.map((value, time) =>
        writer.sample({
          time,
          period: time + 1,
          ip: 0x1010,
          chain: [MARKER.user, 0x1010, 0x1200],
          intr: { values: [value] },
        }),
      ),
    ]),
  );

test("every bar's clause selects exactly the samples that it counts", () =>
  fc.assert(
    fc.property(
      fc.array(u64, { minLength: 1, maxLength: 20 }),
      fc.record({ isLog: fc.boolean(), isSigned: fc.boolean() }),
      async (values, scale) => {
        const ask = askOf(await withValues(values));
        const [{ bars }, { bits, alignment }] = [
          await ask('distribution', { source: 'AX', scale }),
          await ask('bitProfile', { source: 'AX' }),
        ];
        expect(bars.reduce((sum, { weight }) => sum + weight, 0)).toBe((values.length * (values.length + 1)) / 2);
        expect(bits.map(({ samples }) => samples)).toEqual(
          bits.map((_, bit) => values.filter((value) => (value >> BigInt(bit)) & 1n).length),
        );
        for (const { clause, samples } of [...bars, ...alignment, bits[63]])
          expect((await ask('selectionSize', { selection: { ...ALL, filter: clause } })).samples, clause).toBe(samples);
      },
    ),
    { ...SEED, numRuns: 60 },
  ));

const analysis = await withValues(
  [2n ** 64n - 1n, 5n],
  writer.comm({ name: '=cmd|"a",\x1b[2J' }),
  writer.mmap({ start: 0x1000, length: 0x1000, path: '/a;b' }),
);

describe('export', () => {
  test('CSV keeps text from becoming a formula or a terminal command', async () => {
    const text = String(await exported(analysis, { format: 'csv', columns: ['comm', 'AX', 'AX.i8'] }));
    expect(text).toBe(
      'comm,AX,AX.i8\n"\'=cmd|""a"",\\u001b[2J",0xffffffffffffffff,-1\n"\'=cmd|""a"",\\u001b[2J",0x5,5\n',
    );
    expect((await rowsOf(analysis))[0].comm).toBe('=cmd|"a",\x1b[2J');
  });

  test('Parquet keeps all 64 bits', async () => {
    const { buffer } = new Uint8Array(
      await exported(analysis, { format: 'parquet', columns: ['AX', 'tid', '1 / (AX - 5)'] }),
    );
    expect(await parquetReadObjects({ file: buffer })).toEqual([
      { AX: 2n ** 64n - 1n, tid: 1, '1 / (AX - 5)': 0n },
      { AX: 5n, tid: 1, '1 / (AX - 5)': null },
    ]);
  });

  test('folded stacks are weighted by period', async () => {
    expect(String(await exported(analysis, { format: 'folded' }))).toBe('a:b+0x200;a:b+0x0 3\n');
  });
});

test('samples without a vector are counted apart from those that hold another type', async () => {
  const writer = new PerfWriter({
    events: [{ fields: ['ip', 'time', 'intr'], intrMask: 1n, vectorQwords: 2, vectors: 1n }],
  });
  const holding = (ip: number, lanes) => writer.sample({ ip, intr: { values: [0], vectors: [vectorOf(lanes)] } });
  const [floats, integers] = [holding(16, Float32Array.of(1.5, 2.5, 3.5, 4.5)), holding(32, Int32Array.of(1, 2, 3, 4))];
  const file = writer.file([floats, floats, floats, integers, writer.sample({ ip: 16 }), writer.sample({ ip: 48 })]);
  const profile = await askOf(await open(file))('vectorProfile', { source: 'XMM0', readsAll: false });
  expect(profile).toMatchObject({ type: 'f32', counted: 3, otherType: 1, absent: 2 });
});

test('a search finds a function by another name of its address', async () => {
  const writer = new PerfWriter({ events: [{ fields: ['ip', 'tid', 'time'] }] });
  const file = writer.file([
    writer.mmap({ start: 0x7000, length: 0x1000, path: '//anon' }),
    writer.sample({ time: 1, ip: 0x7010 }),
  ]);
  const ask = askOf(await open(file, { symbols: [inMemory('perf-1.map', '7000 20 memcpy\n7000 20 memmove\n')] }));
  const { rows } = await ask('functionList', { by: 'func', search: 'cpy', limit: 9 });
  expect(rows).toMatchObject([{ label: 'memmove', alias: 'memcpy' }]);
});
