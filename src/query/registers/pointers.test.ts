import { expect, test } from 'vitest';
import { binariesOf, open, rowsOf, task } from '../../../e2e/support/engine';
import { Pointers } from './pointers';

test('data that only the first mapping of a whole image covers has its own name', async () => {
  const analysis = await open('e2e/fixtures/s390x/regs.data.gz', { symbols: binariesOf('s390x') });
  const leaves = await analysis.leaves(task());
  const row = leaves.findIndex((leaf) => analysis.locations.mapping(leaf)?.library.path === '/opt/demo/demo');
  // `readelf -s` puts copy_dst at 0x50d4.
  expect(await new Pointers(analysis).describe(row, analysis.locations.mapping(leaves[row]).start + 0x50d4n)).toBe(
    'demo copy_dst',
  );
});

test('on POWER, where perf stretches its mapping to the modules, the kernel is a region', async () => {
  const selection = { event: '', filter: 'kernel' };
  const rows = await rowsOf(await open('e2e/fixtures/ppc64le/regs.data.gz'), {
    selection,
    columns: ['region(ip)', 'region(-8)'],
  });
  expect(new Set(rows.map((row) => `${row['region(ip)']} ${row['region(-8)'] ?? 'none'}`))).toEqual(
    new Set(['kernel none']),
  );
});
