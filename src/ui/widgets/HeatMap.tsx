import { type ReactNode, useCallback, useState } from 'react';
import type { TimeSpan } from '../../recording/timeIndex';
import { formatDuration } from '../../values/units';
import { type Brush, pointerShare, useCanvas } from './useCanvas';

export interface HeatCell {
  /** From 0 to 1. */
  readonly strength: number;
  /** A theme colour in place of the accent. Such a cell is also marked by its shape. */
  readonly alert?: 'alarm' | 'caution';
}

interface Props {
  readonly label: string;
  readonly span: TimeSpan;
  readonly columns: number;
  /** Top row first. */
  readonly rowLabels: readonly string[];
  readonly cellAt: (column: number, row: number) => HeatCell | undefined;
  readonly describe: (column: number, row: number) => string;
  readonly onPick: (row: number) => void;
  readonly legend: ReactNode;
}

const LABELS_SHOWN = 8;

/** The plain cells are the pixels of one small image, since thousands of rectangles take several frames. */
function drawCells(
  { context, width, height, color }: Brush,
  columns: number,
  rows: number,
  cellAt: Props['cellAt'],
): void {
  const [cellWidth, cellHeight] = [width / columns, height / rows];
  const image = new ImageData(columns, rows);
  const alerts = { alarm: new Path2D(), 'caution-fill': new Path2D() };
  for (let column = 0; column < columns; column++) {
    const [left, right] = [Math.round(column * cellWidth), Math.round((column + 1) * cellWidth)];
    for (let row = 0; row < rows; row++) {
      const cell = cellAt(column, row);
      if (cell?.alert === 'alarm') alerts.alarm.rect(left, row * cellHeight, right - left - 1, cellHeight);
      else if (cell?.alert) alerts['caution-fill'].rect(left, (row + 0.25) * cellHeight, right - left, cellHeight / 2);
      else if (cell) image.data[4 * (row * columns + column) + 3] = 255 * (0.12 + 0.78 * cell.strength);
    }
  }
  const pixels = new OffscreenCanvas(columns, rows);
  const small = pixels.getContext('2d') as OffscreenCanvasRenderingContext2D;
  small.putImageData(image, 0, 0);
  small.globalCompositeOperation = 'source-in';
  small.fillStyle = color('accent');
  small.fillRect(0, 0, columns, rows);
  context.imageSmoothingEnabled = false;
  context.drawImage(pixels, 0, 0, width, height);
  for (const [name, path] of Object.entries(alerts)) {
    context.fillStyle = color(name);
    context.fill(path);
  }
  if (cellHeight > 5)
    for (let row = 1; row <= rows; row++) context.clearRect(0, Math.round(row * cellHeight) - 1, width, 1);
}

/** Rows against time. The keyboard reaches the same filters through the chart or table beside it. */
export function HeatMap({ label, span, columns, rowLabels, cellAt, describe, onPick, legend }: Props): ReactNode {
  const rows = rowLabels.length;
  const [pointed, setPointed] = useState<[number, number]>();
  const draw = useCallback((brush: Brush) => drawCells(brush, columns, rows, cellAt), [cellAt, columns, rows]);
  const cellOf = (event: Parameters<typeof pointerShare>[0]): [number, number] => [
    Math.floor(pointerShare(event)[0] * columns),
    Math.floor(pointerShare(event)[1] * rows),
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
        <small className="spacer clip">
          {pointed && pointed[1] < rows
            ? `At ${formatDuration(span[0] + ((pointed[0] + 0.5) * (span[1] - span[0])) / columns)} · ${describe(...pointed)}`
            : legend}
        </small>
        <small>{formatDuration(span[1])}</small>
      </p>
    </div>
  );
}
