import type { ReactNode } from 'react';
import type { Cell } from '../../query/expression/cells';
import type { Amount } from '../../query/groups/tally';
import { shortLane } from '../../values/lanes';
import { formatShare } from '../../values/units';
import { narrow } from '../state/store';

/** A number with its leading zeros dimmed. Other text passes through. */
export function Hex({ text }: { text: string }): ReactNode {
  if (!/^0x[\da-f]+$/.test(text)) return text;
  const padded = text.slice(2);
  const zeros = Math.min(padded.length - 1, padded.search(/[^0]|$/));
  return (
    <>
      <span className="faint" data-zeros={padded.slice(0, zeros) || undefined}>
        0x
      </span>
      {padded.slice(zeros)}
    </>
  );
}

export function CellValue({ cell }: { cell: Cell }): ReactNode {
  if (cell.text === undefined) return <span className="faint">–</span>;
  if (!cell.lanes) return <Hex text={cell.text} />;
  return [...cell.lanes.entries()].map(([lane, { text, kind }]) => (
    <span key={lane} className={`lane-value ${kind}`}>
      {shortLane(text, cell.hasFloats ?? false)}
    </span>
  ));
}

/** A value that narrows the selection to itself when clicked. */
export function Narrow({
  clause,
  className = '',
  children,
}: {
  clause?: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  if (!clause) return <span className={className}>{children}</span>;
  return (
    <button type="button" className={`narrow ${className}`} title={`Filter: ${clause}`} onClick={() => narrow(clause)}>
      {children}
    </button>
  );
}

export function ValueChips({ values, whole }: { values: readonly (Amount & Cell)[]; whole: number }): ReactNode {
  return values.map((value) => (
    <Narrow key={value.text} clause={value.clause} className="chip mono">
      <span>
        <CellValue cell={value} />
      </span>{' '}
      <span className="dim">{formatShare(value.weight, whole)}</span>
    </Narrow>
  ));
}

export function Meter({ part, whole }: { part: number; whole: number }): ReactNode {
  return (
    <span className="meter">
      <span className="track">
        <i style={{ width: `${(100 * part) / (whole || 1)}%` }} />
      </span>
      <span className="number">{formatShare(part, whole)}</span>
    </span>
  );
}
