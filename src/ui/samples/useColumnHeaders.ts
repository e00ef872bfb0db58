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
import { useMemo, useRef } from 'react';
import type { Checked } from '../../query/views/check';
import type { Page } from '../../query/views/table';
import { setView, useView } from '../state/store';
import { usePinned } from './chosenColumns';

const features = tableFeatures({ columnPinningFeature, columnResizingFeature, columnSizingFeature, rowSortingFeature });

export type Row = Page['rows'][number];
export type ColumnHeader = Header<typeof features, Row, unknown>;

/** In characters. Longer text is cut off, and the inspector has the whole of it. */
const LONGEST_TEXT: Record<string, number> = { comm: 15, dso: 34, stack: 56 };
const LONGEST_OTHER_TEXT = 26;
const CHARACTER = 7.2;
const PADDING = 18;
const NO_WIDTHS = {};
/** `longest` is the length of the longest value that the column has shown. */
function widthOf({ source, kind, lanes = 1, isWhole }: Checked, longest: number): number {
  const most = kind === 'text' ? (LONGEST_TEXT[source] ?? LONGEST_OTHER_TEXT) : Infinity;
  const characters = isWhole ? 16 * lanes + 2 : lanes > 1 ? 8 * lanes : Math.min(most, longest);
  return Math.min(640, Math.ceil(Math.max(characters, source.length + 2) * CHARACTER) + PADDING);
}

/** How many characters fit a column. */
export function roomIn(width: number): number {
  return (width - PADDING) / CHARACTER;
}

/** Columns fit their values, so that many registers are in view. They only grow, so that scrolling stays calm. */
function useFittedWidths(checked: readonly Checked[], rows: readonly Row[], isHeld: boolean): string {
  const longest = useRef(new Map<string, number>()).current;
  const widths = checked.map((column, index) => {
    const known = longest.get(column.source) ?? 0;
    if (isHeld && known > 0) return widthOf(column, known);
    const length = rows.reduce((most, { cells }) => Math.max(most, cells[index].text?.length ?? 0), known);
    longest.set(column.source, length);
    return widthOf(column, length);
  });
  return widths.join();
}

/** The table model. It holds the visible page only; the worker does the sorting. Pinned columns come first. */
export function useColumnHeaders(checked: readonly Checked[], data: Row[], holdsWidths: boolean): ColumnHeader[] {
  const [columnSizing = NO_WIDTHS, pinned, sort] = [useView('widths'), usePinned(), useView('sort')];
  const widths = useFittedWidths(checked, data, holdsWidths);
  const columns = useMemo(
    () =>
      checked.map((column, index) => ({
        id: column.source,
        accessorFn: (row: Row) => row.cells[index],
        size: Number(widths.split(',')[index]),
        minSize: 44,
        enableSorting: !column.lanes,
      })),
    [checked, widths],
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
