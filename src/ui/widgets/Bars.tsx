import { nice } from 'd3-array';
import { type ReactNode, useState } from 'react';
import type { Bar } from '../../query/groups/tally';
import { formatCount, formatShare, plural } from '../../values/units';
import { narrow } from '../state/store';
import { roving } from './roving';
import { Hex, Meter } from './Values';

interface Props {
  readonly bars: readonly (Bar & { note?: string })[];
  /** The weight that shares are of. */
  readonly whole: number;
}

const narrowTo = ({ clause }: Bar): void => void (clause && narrow(clause));

export function BarList({ bars, whole, onPick = narrowTo }: Props & { onPick?: (bar: Bar) => void }): ReactNode {
  return (
    <div className="bar-list" data-roving>
      {[...bars.entries()].map(([i, bar]) => (
        <button
          key={i}
          type="button"
          {...roving(i === 0)}
          title={bar.clause ? `Filter: ${bar.clause}` : bar.label}
          onClick={() => onPick(bar)}
        >
          <span className="mono clip">
            <Hex text={bar.label} /> <span className="dim">{bar.note}</span>
          </span>
          <Meter part={bar.weight} whole={whole} />
          <span className="number dim">{formatCount(bar.samples)}</span>
        </button>
      ))}
    </div>
  );
}

/** Upright bars. The line below them reads out the one under the pointer or the focus, or else the tallest. */
export function ColumnChart({
  bars,
  whole,
  axis,
  unit = '',
  isAbsolute,
}: Props & { axis?: (bar: Bar, index: number) => string; unit?: string; isAbsolute?: boolean }): ReactNode {
  const [pointed, setPointed] = useState<number>();
  const tallest = bars.reduce((best, bar) => (bar.weight > best.weight ? bar : best), bars[0]);
  const read = (bar: Bar): string =>
    `${unit}${bar.label}: ${formatShare(bar.weight, whole)}, ${plural(bar.samples, 'sample')}`;
  if (!tallest) return null;
  const topShare = isAbsolute ? 1 : nice(0, tallest.weight / whole || 1, 5)[1];
  return (
    <div className="column-chart">
      <div className="column-scale mono dim" aria-hidden="true">
        {[topShare, topShare / 2, 0].map((share) => (
          <small key={share}>{Number((100 * share).toPrecision(3))}%</small>
        ))}
      </div>
      <div className="columns" data-roving>
        {[...bars.entries()].map(([i, bar]) => (
          <button
            key={i}
            type="button"
            {...roving(i === 0)}
            aria-label={read(bar)}
            onClick={() => narrowTo(bar)}
            onPointerEnter={() => setPointed(i)}
            onPointerLeave={() => setPointed(undefined)}
            onFocus={() => setPointed(i)}
          >
            {bar.weight > 0 && <i style={{ height: `${(100 * bar.weight) / (topShare * whole)}%` }} />}
            {axis?.(bar, i) && <small className="mono dim">{axis(bar, i)}</small>}
          </button>
        ))}
      </div>
      <p className="mono dim clip">{read(bars[pointed ?? -1] ?? tallest)}</p>
    </div>
  );
}
