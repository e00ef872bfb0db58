import {
  columnPinningFeature,
  columnResizingFeature,
  columnSizingFeature,
  functionalUpdate,
  type Header,
  rowSortingFeature,
  tableFeatures,
  useTable,
} from '@tanstack/react-table';
import { useMemo } from 'react';
import type { Checked, Page } from '../../query/views/table';
import { setView, useSummary, useView } from '../state/store';

const features = tableFeatures({ columnPinningFeature, columnResizingFeature, columnSizingFeature, rowSortingFeature });

export type Row = Page['rows'][number];
export type ColumnHeader = Header<typeof features, Row, unknown>;

const WIDTHS: Record<string, number> = {
  time: 90,
  comm: 100,
  tid: 68,
  pid: 68,
  cpu: 50,
  code: 208,
  sym: 200,
  func: 200,
  caller: 200,
  dso: 260,
  event: 170,
  stack: 420,
  period: 96,
};
const CHARACTER = 7.2;
const NO_WIDTHS = {};
const FIRST_PINNED = ['time'];

function widthOf({ source, kind, style, lanes = 1, isWhole }: Checked): number {
  const characters = isWhole
    ? 16 * lanes + 2
    : lanes > 1
      ? 8 * lanes
      : kind === 'text'
        ? 22
        : kind === 'int' && style !== 'decimal'
          ? 18
          : 10;
  return WIDTHS[source] ?? Math.min(640, Math.ceil(Math.max(characters, source.length + 2) * CHARACTER) + 18);
}

export function useColumnSources(): readonly string[] {
  const { defaultColumns } = useSummary();
  return useView('columns') ?? defaultColumns;
}

export function usePinned(): string[] {
  return useView('pinned') ?? FIRST_PINNED;
}

/** The table model. It holds the visible page only; the worker does the sorting. Pinned columns come first. */
export function useColumnHeaders(checked: readonly Checked[], data: Row[]): ColumnHeader[] {
  const [columnSizing = NO_WIDTHS, pinned, sort] = [useView('widths'), usePinned(), useView('sort')];
  const columns = useMemo(
    () =>
      checked.map((column, index) => ({
        id: column.source,
        accessorFn: (row: Row) => row.cells[index],
        size: widthOf(column),
        minSize: 44,
        enableSorting: !column.lanes,
      })),
    [checked],
  );
  const sorting = useMemo(() => (sort ? [{ id: sort.by, desc: sort.descending }] : []), [sort]);
  const columnPinning = useMemo(() => ({ start: pinned, end: [] }), [pinned]);
  const table = useTable({
    features,
    columns,
    data,
    state: { columnSizing, columnPinning, sorting },
    manualSorting: true,
    sortDescFirst: false,
    enableMultiSort: false,
    columnResizeMode: 'onChange',
    onColumnSizingChange: (update) => setView({ widths: functionalUpdate(update, columnSizing) }),
    onSortingChange: (update) => {
      const [next] = functionalUpdate(update, sorting);
      setView({ sort: next && { by: next.id, descending: next.desc }, sample: undefined });
    },
  });
  return table.getHeaderGroups()[0]?.headers ?? [];
}
