import { Funnel } from 'lucide-react';
import { type CSSProperties, memo, type ReactNode } from 'react';
import { narrow } from '../state/store';
import { CellValue } from '../widgets/Values';
import type { Row } from './useColumnHeaders';
import { ROW_HEIGHT } from './useRowWindow';

/** A column that is on screen. */
export interface Slot {
  readonly source: string;
  /** Its place in the table, and in a row's cells. */
  readonly position: number;
  readonly cell: number;
  readonly className: string;
  /** The longest text that is sure to fit. */
  readonly room: number;
  readonly style: CSSProperties;
}

interface Props {
  readonly row?: Row;
  readonly index: number;
  readonly origin: number;
  readonly slots: readonly Slot[];
  readonly revision?: number;
  /** Set for the selected row. */
  readonly activeColumn?: number;
}

export const ACTIVE_CELL_ID = 'active-cell';

/** Each cell that is clipped costs a step of its own to paint. Letters outside ASCII can be of any width. */
function mayOverflow(text = '', room: number): boolean {
  return text.length > room || /[^ -~]/.test(text);
}

function SampleRowView({ row, index, origin, slots, activeColumn }: Props): ReactNode {
  return (
    <div
      role="row"
      className="grid-row"
      aria-rowindex={index + 2}
      aria-selected={activeColumn !== undefined}
      style={{ top: (index - origin) * ROW_HEIGHT }}
    >
      {slots.map(({ source, position, cell: at, className, room, style }) => {
        const cell = row?.cells[at];
        const isActive = position === activeColumn;
        return (
          <div
            key={source}
            id={isActive ? ACTIVE_CELL_ID : undefined}
            role="gridcell"
            aria-colindex={position + 1}
            className={cell?.lanes || mayOverflow(cell?.text, room) ? `${className} cut` : className}
            style={style}
          >
            {cell && <CellValue cell={cell} />}
            {isActive && cell?.clause && (
              <button
                type="button"
                tabIndex={-1}
                className="cell-filter"
                aria-label="Filter by this value"
                title={`Filter: ${cell.clause}`}
                onClick={() => narrow(cell.clause as string)}
              >
                <Funnel size={12} />
              </button>
            )}
          </div>
        );
      })}
    </div>
  );
}

/** Each page brings new objects for the same samples, so rows are compared by their key. */
export const SampleRow = memo(
  SampleRowView,
  (a, b) =>
    a.row?.key === b.row?.key &&
    (['index', 'origin', 'slots', 'revision', 'activeColumn'] as const).every((prop) => a[prop] === b[prop]),
);
