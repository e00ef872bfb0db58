import type { Progress } from '../io/task';
import { printable } from '../values/escape';

const PROGRESS_AFTER_MS = 500;
const PROGRESS_EVERY_MS = 100;
let nextProgressAt = PROGRESS_AFTER_MS;
let isProgressShown = false;

export function showProgress({ label, done, total }: Progress): void {
  // The time comes first, since Node sets up stderr only when it is asked for.
  if (performance.now() < nextProgressAt || !process.stderr.isTTY) return;
  nextProgressAt = performance.now() + PROGRESS_EVERY_MS;
  isProgressShown = true;
  process.stderr.write(`\r\x1b[K${label}… ${total > 0 ? `${Math.floor((100 * done) / total)}%` : ''}`);
}

export function clearProgress(): void {
  if (isProgressShown) process.stderr.write('\r\x1b[K');
  isProgressShown = false;
}

export function tell(message: string): void {
  clearProgress();
  process.stderr.write(`perflens: ${printable(message)}\n`);
}

/** Resolves once the output has been taken, so that a slow reader slows the work down. */
export function print(output: string | Uint8Array): Promise<void> {
  if (process.stdout.isTTY) clearProgress();
  return new Promise((resolve) => process.stdout.write(output, () => resolve()));
}

/** Lines of aligned columns. The first `numeric` columns are aligned right. */
export function aligned(rows: readonly (readonly string[])[], numeric = 0): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((width, row) => Math.max(width, row[column].length), 0),
  );
  return cells
    .map(
      (row) =>
        `${row
          .map((cell, column) =>
            column < numeric ? cell.padStart(widths[column]) : cell.padEnd(Math.min(60, widths[column])),
          )
          .join('  ')
          .trimEnd()}\n`,
    )
    .join('');
}
