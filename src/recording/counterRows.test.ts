import { expect, test } from 'vitest';
import { open, rowsOf } from '../../e2e/support/engine';
import { PerfWriter } from '../../e2e/support/perfWriter';

test('a sample whose counter did not rise leaves nothing behind for the next', async () => {
  const fields = ['identifier', 'time', 'period'];
  const writer = new PerfWriter({ events: [{ fields: [...fields, 'read'], readFormat: 4 }, { fields }] });
  const file = writer.file([
    writer.sample({ time: 2 ** 32 + 5, period: 2 ** 33, read: [0, 0] }),
    writer.sample({ event: 1, time: 20, period: 7 }),
  ]);
  expect(await rowsOf(await open(file))).toMatchObject([{ time: '20', period: '7' }]);
});
