import type { RegisterKind } from '../../recording/registers';
import { withoutStrings } from '../../values/clauses';
import { isLaneType } from '../../values/lanes';
import { useSummary, useView } from '../state/store';
import type { LaneReading } from '../state/view';

const FIRST_PINNED = ['time'];

/** Until the user chooses columns, those that the filter names come first after the code. */
export function useColumnSources(): readonly string[] {
  const { defaultColumns, registers } = useSummary();
  const [chosen, filter = ''] = [useView('columns'), useView('filter')];
  if (chosen) return chosen;
  const code = withoutStrings(filter).toLowerCase();
  const named = new Set(code.match(/\w+/g));
  const vectors = registers.flatMap(({ kind, source }) => {
    const type = kind === 'vector' && new RegExp(`\\b${source}\\.(\\w+)`, 'i').exec(code)?.[1];
    return type && isLaneType(type) ? [`${source}.${type}`] : [];
  });
  const at = defaultColumns.indexOf('code') + 1;
  const isNamed = (source: string): number => Number(named.has(source.toLowerCase()));
  return [
    ...defaultColumns.slice(0, at),
    ...vectors,
    ...defaultColumns.slice(at).sort((a, b) => isNamed(b) - isNamed(a)),
  ];
}

export function usePinned(): string[] {
  return useView('pinned') ?? FIRST_PINNED;
}

/** New columns go where they can be seen, after the code. */
export function withColumns(columns: readonly string[], sources: readonly string[]): string[] {
  const at = columns.indexOf('code') + 1 || columns.length;
  return [...new Set([...columns.slice(0, at), ...sources, ...columns])];
}

/** The column that shows a register, with vectors in the chosen lanes. */
export function columnOf(source: string, kind?: RegisterKind, lanes: LaneReading = 'f32'): string {
  return kind === 'vector' && isLaneType(lanes) ? `${source}.${lanes}` : source;
}
