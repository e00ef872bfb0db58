import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { SEED } from '../../e2e/support/arbitraries';
import { inMemory, open, rowsOf, task } from '../../e2e/support/engine';
import { PerfWriter } from '../../e2e/support/perfWriter';

const writer = new PerfWriter({ events: [{ fields: ['ip', 'tid', 'time', 'user', 'stack'], userMask: 0b111n << 6n }] });
const [LEAF, CALLER, SP] = [0x1000, 0x9000, 0x7ff000];
const anySymbols = [inMemory('perf-9.map', '10 10 f\n')];

/** One frame record, which returns into `CALLER`'s page. */
const sampleAt = (time: number) =>
  writer.sample({ time, ip: LEAF, user: { values: [SP, SP, LEAF] }, stack: [0, CALLER + 16] });

test('a stack has the mappings of its time, wherever in the file they come', () =>
  fc.assert(
    fc.property(
      fc.uniqueArray(fc.record({ time: fc.nat(599), place: fc.nat(599), isData: fc.boolean() }), {
        selector: ({ time }) => time,
        maxLength: 4,
      }),
      async (maps) => {
        const records = Array.from({ length: 600 }, (_, time) => [
          ...maps
            .filter(({ place }) => place === time)
            .map((map) => writer.mmap({ ...map, start: CALLER, length: 0x1000, path: `/${map.time}` })),
          sampleAt(time),
        ]);
        const first = [LEAF, CALLER].map((start) => writer.mmap({ start, length: 0x1000, path: '/first' }));
        const file = writer.file([...first, ...records.flat()]);
        const rows = await rowsOf(await open(file, { symbols: anySymbols, chunkSize: 1024 }));
        const callerAt = (now: number) => {
          const map = maps.toSorted((a, b) => a.time - b.time).findLast(({ time }) => time <= now);
          return map?.isData ? undefined : `/${map?.time ?? 'first'}`;
        };
        expect(rows.map(({ stack }) => stack[1]?.dso)).toEqual(rows.map((_, time) => callerAt(time)));
      },
    ),
    { seed: SEED, numRuns: 60 },
  ));

test('where the code stays in place, most of the file is read once', async () => {
  const maps = [LEAF, CALLER].map((start) => writer.mmap({ start, length: 0x1000, path: '/first' }));
  const heap = (time: number) =>
    writer.mmap({ time, start: 0x100000 * time, length: 16, path: '//anon', isData: true });
  const records = Array.from({ length: 2000 }, (_, i) => (i % 100 === 99 ? heap(i) : sampleAt(i)));
  const { name, source } = inMemory('perf.data', writer.file([...maps, ...records]), 1024);
  const read = vi.spyOn(source, 'read');
  await (await open({ name, source }, { symbols: anySymbols })).callTree(task());
  expect(read.mock.calls.reduce((sum, [, length]) => sum + length, 0) / source.size).toBeLessThan(1.2);
});
