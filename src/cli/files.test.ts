import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../e2e/support/scratchFolder';
import { chunksOf } from '../io/source';
import { fileSource } from './files';

test('a file that is rewritten at the same size during a scan fails that scan', async () => {
  const path = join(scratchFolder(), 'perf.data');
  writeFileSync(path, new Uint8Array(12 * 2 ** 20));
  const scan = async (midway = () => {}) => {
    let bytes = 0;
    for await (const chunk of chunksOf(fileSource(path))) {
      bytes += chunk.length;
      if (bytes === 2 ** 21) midway();
    }
    return bytes;
  };
  expect(await scan()).toBe(12 * 2 ** 20);
  await expect(scan(() => utimesSync(path, 1, 1))).rejects.toThrow('has changed');
});
