import './timeline.css';
import { ticks } from 'd3-array';
import { type KeyboardEvent, type PointerEvent, type ReactNode, useCallback, useState } from 'react';
import type { Strip } from '../../query/views/timeline';
import type { TimeSpan } from '../../recording/timeIndex';
import { formatDuration, plural } from '../../values/units';
import { setView, useSelection, useStore, useSummary, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Select } from '../widgets/Choice';
import { type Brush, pointerShare, useCanvas } from '../widgets/useCanvas';
import { Narrow } from '../widgets/Values';

const AXIS_HEIGHT = 14;
const KEY_STEP = 1 / 40;

function drawStrip(
  { context, width, height, color }: Brush,
  strip: Strip,
  tallest: number,
  span?: TimeSpan,
  lost?: Float64Array,
): void {
  const plotHeight = height - (span ? AXIS_HEIGHT : 0);
  const step = width / strip.all.length;
  for (const [counts, name] of [
    [strip.all, 'line-strong'],
    [strip.selected, 'bar'],
  ] as const) {
    context.fillStyle = color(name);
    counts.forEach((count, i) => {
      const size = count && Math.max(1.5, (plotHeight * count) / tallest);
      context.fillRect(
        Math.round(i * step),
        plotHeight - size,
        Math.round((i + 1) * step) - Math.round(i * step) - (step > 3 ? 1 : 0),
        size,
      );
    });
  }
  context.fillStyle = color('line');
  context.fillRect(0, plotHeight - 0.5, width, 1);
  context.font = '10px Inter, sans-serif';
  context.fillStyle = color('alarm');
  lost?.forEach((count, i) => void (count > 0 && context.fill(new Path2D(`M${(i + 0.5) * step - 4} 0h8l-4 7z`))));
  if (!span || span[1] <= span[0]) return;
  context.fillStyle = color('dim');
  const marks = ticks(span[0], span[1], Math.floor(width / 110));
  const [scale, unit] = span[1] >= 1e9 ? [1e9, 's'] : span[1] >= 1e6 ? [1e6, 'ms'] : [1e3, 'µs'];
  for (const mark of marks) {
    const x = Math.round(((mark - span[0]) / (span[1] - span[0])) * width);
    context.fillRect(x, plotHeight, 1, 4);
    if (x < width - 44) context.fillText(`${Number((mark / scale).toPrecision(10))} ${unit}`, x + 4, height - 2);
  }
}

interface PlotProps {
  readonly strip?: Strip;
  readonly tallest: number;
  readonly span: TimeSpan;
  readonly lost?: Float64Array;
  readonly range?: TimeSpan;
  readonly onDrag: (range: TimeSpan | undefined, isDone: boolean) => void;
}

function Plot({ strip, tallest, span, lost, range, onDrag }: PlotProps): ReactNode {
  const [anchor, setAnchor] = useState<number>();
  const draw = useCallback(
    (brush: Brush) => strip && drawStrip(brush, strip, tallest, lost && span, lost),
    [strip, tallest, span, lost],
  );
  const timeAt = (share: number): number => Math.round(span[0] + (share > 0.999 ? 1 : share) * (span[1] - span[0]));
  const percentOf = (time: number): number =>
    Math.max(0, Math.min(100, (100 * (time - span[0])) / (span[1] - span[0] || 1)));
  const drag = (event: PointerEvent, isDone: boolean): void => {
    if (anchor === undefined) return;
    const [x] = pointerShare(event);
    onDrag(
      Math.abs(x - anchor) < 0.002 ? undefined : [timeAt(Math.min(anchor, x)), timeAt(Math.max(anchor, x))],
      isDone,
    );
    if (isDone) setAnchor(undefined);
  };
  return (
    <div
      className="plot"
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        setAnchor(pointerShare(event)[0]);
      }}
      onPointerMove={(event) => drag(event, false)}
      onPointerUp={(event) => drag(event, true)}
    >
      <canvas ref={useCanvas(draw)} />
      {range && <div className="veil before" style={{ width: `${percentOf(range[0])}%` }} />}
      {range && <div className="veil after" style={{ width: `${100 - percentOf(range[1])}%` }} />}
    </div>
  );
}

export function Timeline(): ReactNode {
  const { duration, sampleCount, words } = useSummary();
  const { event: chosenEvent, filter, range } = useSelection();
  const event = useStore(({ weighedEvent }) => weighedEvent) ?? chosenEvent;
  const by = useView('strips');
  const [zoomed, setZoomed] = useState<TimeSpan>();
  const [dragged, setDragged] = useState<TimeSpan>();
  const wanted: TimeSpan = zoomed ?? [0, duration];
  const buckets = Math.max(40, Math.min(320, Math.round(sampleCount / 8)));
  const question = { span: wanted, buckets, by };
  const filtered = useAnswer('timeline', { ...question, selection: { event, filter } });
  // After a filter that failed or was cancelled, the samples are still drawn, with none of them selected.
  const bare = useAnswer('timeline', filtered.error && { ...question, selection: { event, filter: '0 == 1' } });
  const { value, asked, isStale } = filtered.error ? bare : filtered;
  const span = asked?.span ?? wanted;
  const shared = {
    span,
    range: dragged ?? range,
    onDrag: (next: TimeSpan | undefined, isDone: boolean): void => {
      setDragged(isDone ? undefined : next);
      if (isDone) setView({ range: next && [...next] });
    },
  };
  const onKeyDown = (key: KeyboardEvent): void => {
    const step = ({ ArrowLeft: -KEY_STEP, ArrowRight: KEY_STEP }[key.key] ?? 0) * (span[1] - span[0]);
    const [from, to] = range ?? [span[0], span[0]];
    const move = Math.round(Math.max(-from, Math.min(duration - to, step)));
    if (key.key === 'Enter' && range) setZoomed(range);
    else if (key.key === 'Escape' && zoomed) setZoomed(undefined);
    else if (key.key === 'Escape') setView({ range: undefined });
    else if (!step || key.altKey) return;
    else if (key.shiftKey || !range)
      setView({ range: [from, Math.round(Math.max(from, Math.min(span[1], to + step)))] });
    else {
      setView({ range: [from + move, to + move] });
      // A zoomed timeline goes along with a range that passes its edge.
      const shift = move > 0 ? Math.max(0, to + move - wanted[1]) : Math.min(0, from + move - wanted[0]);
      if (shift) setZoomed([wanted[0] + shift, wanted[1] + shift]);
    }
  };
  const has = (name: string): boolean => words.some((word) => word.name === name);
  const tallestStrip = Math.max(1, ...(value?.strips.map(({ all }) => Math.max(...all)) ?? []));
  return (
    <section className="timeline" aria-label="Timeline" aria-busy={isStale}>
      <div className="controls">
        <Select
          label="Timeline strips"
          value={by ?? ''}
          choices={[
            ['', 'Timeline'],
            ...(has('tid') ? [['tid', 'By thread'] as const] : []),
            ...(has('cpu') ? [['cpu', 'By CPU'] as const] : []),
          ]}
          onChange={(strips) => setView({ strips: strips || undefined })}
        />
        <small className="dim">
          {range && String(range) !== String(zoomed) ? (
            <button type="button" className="link" onClick={() => setZoomed(range)}>
              Zoom to range
            </button>
          ) : zoomed ? (
            <button type="button" className="link" onClick={() => setZoomed(undefined)}>
              Zoom out
            </button>
          ) : value?.lost.some(Boolean) ? (
            '▼ samples lost here'
          ) : (
            'Drag to select'
          )}
        </small>
      </div>
      <div
        role="slider"
        tabIndex={0}
        aria-label="Time range: arrows move it, with Shift they resize it"
        aria-valuemin={0}
        aria-valuemax={duration}
        aria-valuenow={range?.[0] ?? 0}
        aria-valuetext={range ? range.map(formatDuration).join(' to ') : 'the whole recording'}
        onKeyDown={onKeyDown}
      >
        <Plot {...shared} strip={value?.whole} tallest={Math.max(1, ...(value?.whole.all ?? []))} lost={value?.lost} />
      </div>
      {by && (
        <div className="strips">
          {value?.strips.map((strip) => (
            <div key={strip.label} className="strip">
              <Narrow clause={strip.clause} className="mono clip">
                {strip.label}
              </Narrow>
              <Plot {...shared} strip={strip} tallest={tallestStrip} />
            </div>
          ))}
          {value?.stripsLeftOut ? (
            <small className="dim">{plural(value.stripsLeftOut, 'quieter strip')} not shown</small>
          ) : null}
        </div>
      )}
    </section>
  );
}
