export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Never rounds a part to nothing or to the whole. */
export function formatShare(part: number, whole: number): string {
  if (part === 0 || whole === 0) return '0%';
  const percent = (100 * part) / whole;
  if (percent < 0.05) return '<0.1%';
  if (percent >= 99.95) return percent >= 100 - 1e-9 ? '100%' : '>99.9%';
  return `${percent.toFixed(1)}%`;
}

function inUnits(value: number, units: readonly string[]): string {
  const rounded = Number(value.toPrecision(3));
  const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(Math.abs(rounded) || 1) / 3)));
  return `${Number((rounded / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

export function formatBytes(bytes: number): string {
  return inUnits(bytes, ['B', 'kB', 'MB', 'GB', 'TB']);
}

export function formatDuration(nanoseconds: number): string {
  return inUnits(nanoseconds, ['ns', 'µs', 'ms', 's']);
}
