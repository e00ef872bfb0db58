import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that lasts as long as the unit test that asks for it. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'perflens-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}
