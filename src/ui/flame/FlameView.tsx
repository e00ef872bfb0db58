import './flame.css';
import { type KeyboardEvent, type MouseEvent, type ReactNode, useCallback, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import type { Flame, Frame } from '../../query/views/flame';
import { quoted } from '../../values/clauses';
import { formatShare, plural } from '../../values/units';
import { narrow, setView, useSelection, useSummary, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Answered } from '../widgets/Answered';
import { Segmented } from '../widgets/Choice';
import { SearchBox } from '../widgets/SearchBox';
import { type Brush, pointerShare, useCanvas } from '../widgets/useCanvas';
import { useSize } from '../widgets/useSize';
import { Narrow } from '../widgets/Values';
import { drawFlame, FRAME_HEIGHT } from './drawFlame';
import { Legend } from './Legend';

function pathTo(frames: readonly Frame[], frame: Frame): string[] {
  const labels: string[] = [];
  for (let at = frame; at.parent >= 0; at = frames[at.parent]) labels.push(at.label);
  return labels.reverse();
}

function neighbour(frames: readonly Frame[], frame: Frame, key: string): Frame | undefined {
  const index = frames.indexOf(frame);
  const beside = frames[index + (key === 'ArrowLeft' ? -1 : 1)];
  if (key === 'ArrowUp') return frames[frame.parent];
  return key === 'ArrowDown'
    ? frames.find(({ parent }) => parent === index)
    : beside?.depth === frame.depth
      ? beside
      : undefined;
}

function Graph({
  flame: { frames, zoomedDepth },
  isInverted,
  isSearching,
}: {
  flame: Flame;
  isInverted: boolean;
  isSearching: boolean;
}): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [scrolled, setScrolled] = useState(0);
  const [picked, setPicked] = useState<Frame>();
  const [pointed, setPointed] = useState<{ frame: Frame; x: number; y: number }>();
  const active = picked && frames.includes(picked) ? picked : frames[zoomedDepth];
  const outlined = pointed?.frame ?? active;
  const draw = useCallback(
    (brush: Brush) => drawFlame(brush, { frames, zoomedDepth, scrolled, isSearching, active: outlined }),
    [frames, zoomedDepth, scrolled, isSearching, outlined],
  );
  const canvas = useCanvas(draw);

  const frameAt = (event: MouseEvent): Frame | undefined => {
    const [x, y] = pointerShare(event);
    const depth = Math.floor((y * height + scrolled) / FRAME_HEIGHT);
    return frames.find((frame) => frame.depth === depth && x >= frame.left && x < frame.left + frame.width);
  };
  const zoomTo = (frame: Frame | undefined): void => {
    setPointed(undefined);
    if (frame) setView({ zoom: pathTo(frames, frame) });
  };
  const showSamples = (frame: Frame): void => {
    const path = pathTo(frames, frame).map(quoted);
    narrow(path.length === 0 ? '' : `${isInverted ? 'above' : 'under'}(${path.join(', ')})`, { tab: 'samples' });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const next =
      event.key.startsWith('Arrow') && !event.altKey ? (neighbour(frames, active, event.key) ?? active) : undefined;
    if (next && scroller.current) {
      setPicked(next);
      setPointed(undefined);
      scroller.current.scrollTop = Math.min(
        next.depth * FRAME_HEIGHT,
        Math.max(scrolled, (next.depth + 1) * FRAME_HEIGHT - height),
      );
    } else if (event.key === 'Enter') zoomTo(active);
    else if (event.key === 'Escape') zoomTo(frames[0]);
    else if (event.key === 's') showSamples(active);
    else return;
    event.preventDefault();
  };
  const describe = ({ weight, samples }: Frame): string =>
    `${formatShare(weight, frames[0].weight)} · ${plural(samples, 'sample')}`;
  return (
    <>
      <div ref={scroller} className="flame" onScroll={({ currentTarget }) => setScrolled(currentTarget.scrollTop)}>
        <div style={{ height: Math.max(height, (frames[frames.length - 1].depth + 2) * FRAME_HEIGHT) }}>
          <canvas
            ref={canvas}
            style={{ height }}
            tabIndex={0}
            aria-label="Flame graph: arrows move, Enter zooms, S shows the samples"
            onKeyDown={onKeyDown}
            onClick={(event) => {
              const frame = frameAt(event);
              if (frame && event.shiftKey) showSamples(frame);
              else zoomTo(frame);
            }}
            onPointerMove={(event) => {
              const frame = frameAt(event);
              setPointed(frame && { frame, x: event.clientX, y: event.clientY });
            }}
            onPointerLeave={() => setPointed(undefined)}
          />
        </div>
      </div>
      {/* In the body, since a pane's containment would become the origin of its fixed place. */}
      {pointed &&
        createPortal(
          <div
            className="tooltip"
            role="tooltip"
            style={{
              top: pointed.y + 16,
              ...(pointed.x < innerWidth / 2 ? { left: pointed.x + 12 } : { right: innerWidth - pointed.x + 12 }),
            }}
          >
            <code>{pointed.frame.label}</code>
            <p>{describe(pointed.frame)}</p>
            <p className="dim">{pointed.frame.library}</p>
            <small className="dim">Click to zoom, Shift-click for its samples</small>
          </div>,
          document.body,
        )}
      <div className="toolbar flame-status">
        <output className="clip spacer" aria-label="Frame">
          <code>{active.label}</code> <span className="dim">{describe(active)}</span>
        </output>
        <Legend frames={frames} />
        <button type="button" className="button" onClick={() => showSamples(active)}>
          Its samples
        </button>
        <button
          type="button"
          className="button"
          disabled={active.parent < 0}
          onClick={() => setView({ tab: 'functions', group: undefined, func: active.label })}
        >
          Its callers and code
        </button>
      </div>
    </>
  );
}

export function FlameView(): ReactNode {
  const { hasStacks, lacksUserCallers } = useSummary();
  const [zoom = [], isInverted = false, search = ''] = [useView('zoom'), useView('inverted'), useView('search')];
  const answer = useAnswer('flame', { selection: useSelection(), isInverted, zoom, search });
  const whole = answer.value?.frames[0].weight ?? 0;
  return (
    <div className="pane">
      <div className="toolbar">
        <Segmented
          label="Direction"
          value={isInverted ? 'Inverted' : 'Top down'}
          choices={['Top down', 'Inverted']}
          onChange={(direction) => setView({ inverted: direction === 'Inverted', zoom: undefined })}
        />
        {zoom.length > 0 && (
          <button type="button" className="button" onClick={() => setView({ zoom: undefined })}>
            Zoom out
          </button>
        )}
        {!hasStacks && (
          <span className="dim">
            This recording has no call stacks. Record with perf record -g, or --call-graph dwarf.
          </span>
        )}
        {lacksUserCallers && (
          <span className="dim">No caller of user code was recorded. Record with --call-graph dwarf.</span>
        )}
        {answer.value?.earlyEnds.map(({ label, samples, clause }) => (
          <Narrow key={label} clause={clause} className="alert subnormal">
            {plural(samples, 'stack')} ended early: {label}
          </Narrow>
        ))}
        <span className="spacer" />
        {search && answer.value && (
          <output className="dim">{formatShare(answer.value.matched.weight, whole)} match</output>
        )}
        <SearchBox label="Search frames" />
      </div>
      <Answered answer={answer}>
        {(flame) => <Graph flame={flame} isInverted={answer.asked?.isInverted ?? false} isSearching={search !== ''} />}
      </Answered>
    </div>
  );
}
