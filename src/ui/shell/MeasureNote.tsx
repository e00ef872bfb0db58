import { createContext, type ReactNode } from 'react';
import type { SelectionSize } from '../../query/views/selectionSize';
import { plural } from '../../values/units';

export const SelectionContext = createContext<SelectionSize | undefined>(undefined);

const MEANINGS = { time: 'time, not of calls', calls: 'calls', events: 'its occurrences' };

/** Says what the shares of the weighted views are shares of. */
export function MeasureNote({ size }: { size?: SelectionSize }): ReactNode {
  if (!size?.measure) return null;
  return (
    <span className="dim clip">
      <code>{size.event}</code>: shares are of {MEANINGS[size.measure]}
      {size.leftOut > 0 && `. ${plural(size.leftOut, 'sample')} of other events are left out here.`}
    </span>
  );
}
