import { ArrowDown, ArrowUp } from 'lucide-react';
import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useMemo,
  useState,
} from 'react';
import type { Checked } from '../../query/views/check';
import type { Page } from '../../query/views/table';
import { spreadsheetText } from '../../values/escape';
import { narrow, setView, useView } from '../state/store';
import { copyText } from '../widgets/Command';
import { useSize } from '../widgets/useSize';
import { ACTIVE_CELL_ID, SampleRow, type Slot } from './SampleRow';
import { type ColumnHeader, type Row, roomIn, useColumnHeaders } from './useColumnHeaders';
import type { Cursor } from './useCursor';
import { ROW_HEIGHT, type RowWindow, useOrigin } from './useRowWindow';

interface Props {
  readonly scroller: RefObject<HTMLDivElement | null>;
  readonly columns: readonly Checked[];
  readonly page?: Page;
  readonly revision?: number;
  readonly rowWindow: RowWindow;
  readonly cursor: Cursor;
}

const NO_ROWS: Row[] = [];
/** Columns this far off screen are drawn too, and the set changes in steps of this many pixels. */
const COLUMN_MARGIN = 96;
/** The right edge fades, so that a number which is cut off there is not read as a whole one. */
const EDGE_WIDTH = 24;

function HeaderCell({ header, slot }: { header: ColumnHeader; slot: Slot }): ReactNode {
  const sorted = header.column.getIsSorted();
  const Arrow = sorted === 'asc' ? ArrowUp : ArrowDown;
  return (
    <div
      role="columnheader"
      aria-colindex={slot.position + 1}
      aria-sort={sorted ? (sorted === 'asc' ? 'ascending' : 'descending') : undefined}
      className={slot.className}
      style={slot.style}
    >
      <button
        type="button"
        tabIndex={-1}
        disabled={!header.column.getCanSort()}
        title={`Sort by ${slot.source}`}
        onClick={header.column.getToggleSortingHandler()}
      >
        {sorted && <Arrow size={12} />}
        {slot.source}
      </button>
      <span
        className="resizer"
        aria-hidden="true"
        onMouseDown={header.getResizeHandler()}
        onTouchStart={header.getResizeHandler()}
      />
    </div>
  );
}

export function SampleGrid({ scroller, columns, page, revision, rowWindow, cursor }: Props): ReactNode {
  // A sort brings other values, and its heading must stay under the pointer for a second click.
  const [isAtHeader, setIsAtHeader] = useState(false);
  const headers = useColumnHeaders(columns, page?.rows ?? NO_ROWS, isAtHeader);
  const widths = useView('widths');
  const [wantedColumn, setColumn] = useState(0);
  const [scrolled, setScrolled] = useState(0);
  const { width } = useSize(scroller);
  const { visible, reveal } = rowWindow;
  // After a jump the last page stays until the next has come, which is calmer than a frame of empty rows.
  const first = page?.rows.length
    ? Math.max(page.start, Math.min(rowWindow.first, page.start + page.rows.length - visible))
    : rowWindow.first;
  const column = Math.min(wantedColumn, headers.length - 1);
  const total = page?.total ?? 0;
  const layout = JSON.stringify(
    headers.map((header) => [header.id, header.getSize(), Boolean(header.column.getIsPinned())]),
  );
  const placed = useMemo(() => {
    let left = 0;
    return (JSON.parse(layout) as [string, number, boolean][]).map(([source, size, isPinned], position) => {
      const cell = columns.findIndex((each) => each.source === source);
      const { kind, lanes } = columns[cell];
      const className = `grid-cell${isPinned ? ' pinned' : ''}${kind !== 'text' && !lanes ? ' number' : ''}`;
      left += size;
      return { source, position, cell, className, room: roomIn(size), isPinned, left: left - size, width: size };
    });
  }, [layout, columns]);
  const slots = useMemo(() => {
    const shown = placed.filter(
      ({ isPinned, left, width: size }) =>
        isPinned || (left + size > scrolled - COLUMN_MARGIN && left < scrolled + width + 2 * COLUMN_MARGIN),
    );
    // Cells flow, since a positioned one costs a layer to paint. A margin stands for the columns left out.
    return shown.map((slot, i) => {
      const gap = slot.left - (i > 0 ? shown[i - 1].left + shown[i - 1].width : 0);
      return {
        ...slot,
        style: { width: slot.width, left: slot.isPinned ? slot.left : undefined, marginLeft: gap || undefined },
      };
    });
  }, [placed, scrolled, width]);
  useEffect(() => {
    if (total > 0) reveal(cursor.index);
  }, [cursor.index, reveal, total]);

  const rowAt = (index: number): Row | undefined => page?.rows[index - page.start];
  const showColumn = (next: number): void => {
    const [target, element] = [placed[next], scroller.current];
    if (!target || !element) return;
    const pinnedWidth = placed.reduce((sum, each) => sum + (each.isPinned ? each.width : 0), 0);
    setColumn(next);
    if (!target.isPinned)
      element.scrollLeft = Math.min(
        target.left - pinnedWidth,
        Math.max(element.scrollLeft, target.left + target.width + EDGE_WIDTH - width),
      );
  };
  const filterByActive = (): void => {
    const clause = rowAt(cursor.index)?.cells[placed[column].cell].clause;
    if (clause) narrow(clause);
  };
  const resize = (by: number): void =>
    setView({ widths: { ...widths, [placed[column].source]: Math.max(44, placed[column].width + by) } });
  const stepTo = (index: number): void => {
    // Before anything is drawn, since scrolling after that would force a layout.
    reveal(index);
    cursor.moveTo(index);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -Math.floor(visible),
      PageDown: Math.floor(visible),
      Home: -total,
      End: total,
    }[event.key];
    const side = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const cells = rowAt(cursor.index)?.cells;
    if (event.altKey || total === 0) return;
    if (step) stepTo(Math.max(0, Math.min(total - 1, cursor.index + step)));
    else if (side) event.shiftKey ? resize(20 * side) : showColumn(column + side);
    else if (event.key === 'Enter') filterByActive();
    else if (event.key === 'c' && cells)
      copyText(
        (event.ctrlKey || event.metaKey ? placed : [placed[column]])
          .map(({ cell }) => spreadsheetText(cells[cell].text ?? ''))
          .join('\t'),
      );
    else if (event.key === 's' && !event.ctrlKey && !event.metaKey && headers[column].column.getCanSort())
      headers[column].column.toggleSorting();
    else return;
    event.preventDefault();
  };
  const onMouseDown = ({ target }: MouseEvent): void => {
    const cell = (target as Element).closest('[role="gridcell"]');
    if (!cell) return;
    setColumn(Number(cell.getAttribute('aria-colindex')) - 1);
    cursor.moveTo(Number(cell.parentElement?.getAttribute('aria-rowindex')) - 2);
  };

  const top = Math.floor(first);
  const origin = useOrigin(top, visible);
  const indices = Array.from({ length: Math.max(0, Math.min(total - top, Math.ceil(visible) + 1)) }, (_, i) => top + i);
  const fullWidth = placed.reduce((sum, each) => sum + each.width, EDGE_WIDTH);
  return (
    <div
      ref={scroller}
      className={scrolled > 0 ? 'grid mono aside' : 'grid mono'}
      role="grid"
      aria-label="Samples"
      aria-rowcount={page ? total + 1 : -1}
      aria-colcount={placed.length}
      aria-activedescendant={
        indices.includes(cursor.index) && slots.some(({ position }) => position === column) ? ACTIVE_CELL_ID : undefined
      }
      tabIndex={0}
      onKeyDown={onKeyDown}
      onMouseDown={onMouseDown}
      onDoubleClick={({ target }) => (target as Element).closest('[role="gridcell"]') && filterByActive()}
      onScroll={({ currentTarget }) =>
        setScrolled(
          currentTarget.scrollLeft && 1 + currentTarget.scrollLeft - (currentTarget.scrollLeft % COLUMN_MARGIN),
        )
      }
    >
      <div style={{ height: rowWindow.scrollHeight, width: fullWidth, minWidth: '100%' }}>
        <div className="grid-window" style={{ height: rowWindow.viewHeight }}>
          <div
            role="row"
            className="grid-row grid-header"
            aria-rowindex={1}
            onPointerEnter={() => setIsAtHeader(true)}
            onPointerLeave={() => setIsAtHeader(false)}
          >
            {slots.map((slot) => (
              <HeaderCell key={slot.source} header={headers[slot.position]} slot={slot} />
            ))}
          </div>
          <div role="rowgroup" style={{ transform: `translateY(${Math.round((origin - first) * ROW_HEIGHT)}px)` }}>
            {indices.map((index) => (
              <SampleRow
                key={index - origin}
                row={rowAt(index)}
                index={index}
                origin={origin}
                slots={slots}
                revision={revision}
                activeColumn={index === cursor.index ? column : undefined}
              />
            ))}
          </div>
          <div className="grid-edge" style={{ width: EDGE_WIDTH }} />
        </div>
      </div>
    </div>
  );
}
