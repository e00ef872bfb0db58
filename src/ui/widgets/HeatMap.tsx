import { type ReactNode, useCallback, useState } from 'react';
import { formatDuration } from '../../values/format';
import { type Brush, placeIn, useCanvas } from './useCanvas';

export interface HeatCell {
  /** From 0 to 1. */
  readonly strength: number;
  /** A theme colour in place of the accent. Such a cell is also marked by its shape. */
  readonly alert?: 'alarm' | 'caution';
}

interface Props {
  readonly label: string;
  readonly span: readonly [number, number];
  readonly columns: number;
  /** Top row first. */
  readonly rowLabels: readonly string[];
  readonly cellAt: (column: number, row: number) => HeatCell | undefined;
  readonly describe: (column: number, row: number) => string;
  readonly onPick: (row: number) => void;
  readonly legend: ReactNode;
}

const LABELS_SHOWN = 8;

/** Rows against time. The keyboard reaches the same filters through the chart or table beside it. */
export function HeatMap({ label, span, columns, rowLabels, cellAt, describe, onPick, legend }: Props): ReactNode {
  const rows = rowLabels.length;
  const [pointed, setPointed] = useState<[number, number]>();
  const draw = useCallback(
    ({ context, width, height, color }: Brush) => {
      const colors = { accent: color('accent'), alarm: color('alarm'), caution: color('caution-fill') };
      const [cellWidth, cellHeight] = [width / columns, height / rows];
      for (let column = 0; column < columns; column++) {
        const [left, right] = [Math.round(column * cellWidth), Math.round((column + 1) * cellWidth)];
        for (let row = 0; row < rows; row++) {
          const cell = cellAt(column, row);
          if (!cell) continue;
          const inset = cell.alert === 'caution' ? cellHeight / 4 : 0;
          context.globalAlpha = cell.alert ? 1 : 0.12 + 0.78 * cell.strength;
          context.fillStyle = colors[cell.alert ?? 'accent'];
          context.fillRect(
            left,
            row * cellHeight + inset,
            right - left - (cell.alert === 'alarm' ? 1 : 0),
            cellHeight - 2 * inset - (cellHeight > 5 ? 1 : 0),
          );
        }
      }
    },
    [cellAt, columns, rows],
  );
  const cellOf = (event: Parameters<typeof placeIn>[0]): [number, number] => [
    Math.floor(placeIn(event)[0] * columns),
    Math.floor(placeIn(event)[1] * rows),
  ];
  const every = Math.ceil(rows / LABELS_SHOWN);
  return (
    <div className="heat-map">
      <div className="heat-labels mono dim">
        {[...rowLabels.entries()].map(([row, text]) => (
          <small key={row}>{row % every === 0 && text}</small>
        ))}
      </div>
      <canvas
        ref={useCanvas(draw)}
        aria-label={label}
        onPointerMove={(event) => setPointed(cellOf(event))}
        onPointerLeave={() => setPointed(undefined)}
        onClick={(event) => onPick(cellOf(event)[1])}
      />
      <p className="row dim">
        <small>{formatDuration(span[0])}</small>
        <small className="spacer clip">{pointed && pointed[1] < rows ? describe(...pointed) : legend}</small>
        <small>{formatDuration(span[1])}</small>
      </p>
    </div>
  );
}
