import { expect, test } from 'vitest';
import { open, rowsOf, warningsOf } from '../../e2e/support/engine';
import { PerfWriter } from '../../e2e/support/perfWriter';

const hex = (value: number) => `0x${value.toString(16)}`;

test.each([true, false])(
  'samples of one size but different layouts keep their own fields (little: %s)',
  async (little) => {
    const event = { fields: ['ip', 'time', 'chain', 'user', 'intr'], userMask: 0b11n, intrMask: 0b11n };
    const writer = new PerfWriter({ events: [event], little });
    // Two registers take as much room as two frames.
    const samples = Array.from({ length: 30 }, (_, i) => ({
      time: i,
      chain: i % 3 === 0 ? [1, 2, 3] : [1],
      user: i % 3 === 1 ? { values: [i, 0] } : undefined,
      intr: i % 3 === 2 ? { values: [i, 0] } : undefined,
    }));
    const records = samples.map((sample) => writer.sample(sample));
    expect(new Set(records.map(({ length }) => length)).size).toBe(1);
    const rows = await rowsOf(await open(writer.file(records)), { columns: ['user.AX', 'intr.AX'] });
    expect(rows.map((row) => [row['user.AX'], row['intr.AX']].map((value) => value ?? undefined))).toEqual(
      samples.map(({ user, intr }, i) => [user && hex(i), intr && hex(i)]),
    );
  },
);

test('threads, ips and chains stay apart past 256 and 65,536 of each', async () => {
  const writer = new PerfWriter({ events: [{ fields: ['ip', 'tid', 'time', 'chain'] }] });
  const numbers = Array.from({ length: 66_000 }, (_, i) => i + 1);
  const file = writer.file(numbers.map((i) => writer.sample({ time: i, tid: i, ip: i, chain: [7 * i] })));
  const rows = await rowsOf(await open(file));
  expect(rows.map(({ tid, ip, stack }) => `${tid} ${ip} ${stack[0].ip}`)).toEqual(
    numbers.map((i) => `${i} ${hex(i)} ${hex(7 * i)}`),
  );
});

test('a stack copy with more valid bytes than bytes is left out, also after a sound one of its size', async () => {
  const writer = new PerfWriter({ events: [{ fields: ['time', 'stack'] }] });
  const [sound, damaged] = [1, 2].map((time) => Buffer.from(writer.sample({ time, stack: [5, 6] })));
  damaged.writeBigUInt64LE(17n, damaged.length - 8);
  const analysis = await open(writer.file([sound, damaged]));
  expect((await rowsOf(analysis)).map(({ time }) => time)).toEqual(['1']);
  expect(warningsOf(analysis)).toEqual(['A sample does not end where its record ends, and is not shown.']);
});
