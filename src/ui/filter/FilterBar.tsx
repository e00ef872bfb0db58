import { Funnel, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Summary } from '../../query/views/summary';
import { formatCount, formatDuration, plural } from '../../values/units';
import { setView, useSelection, useStore, useSummary } from '../state/store';
import type { Answer } from '../state/useAnswer';
import { IconButton } from '../widgets/IconButton';
import { ExpressionBox } from './ExpressionBox';

function example({ registers }: Summary): string {
  const vector = registers.find(({ kind }) => kind === 'vector');
  const scalar = registers.find(({ roles }) => roles.includes('arg3')) ?? registers[0];
  return vector
    ? `any(isnan(${vector.source}.f32))`
    : `sym ~ "copy" and ${scalar ? `${scalar.source} >= 4096` : 'not kernel'}`;
}

export function FilterBar({ size }: { size: Answer<'selectionSize'> }): ReactNode {
  const summary = useSummary();
  const { filter, range } = useSelection();
  // A count of the first samples must not pass for a part of the whole.
  const selected = useStore(({ revision }) => revision === size.revision) ? size.value?.samples : undefined;
  return (
    <search className="filter-bar row">
      <Funnel size={15} className="dim" />
      <ExpressionBox
        id="filter"
        label="Filter"
        placeholder={`Filter: click a bar or a register's value, or type ${example(summary)}`}
        value={filter}
        asFilter
        onSubmit={(text) => setView({ filter: text })}
      />
      {filter && <IconButton label="Clear the filter" icon={X} onClick={() => setView({ filter: undefined })} />}
      {range && (
        <button
          type="button"
          className="button"
          title="Clear the time range"
          onClick={() => setView({ range: undefined })}
        >
          {range.map(formatDuration).join(' – ')} <X size={13} />
        </button>
      )}
      <output className="number dim" aria-label="Selected samples">
        {selected !== undefined && selected !== summary.sampleCount && (
          <>
            <strong className="link">{formatCount(selected)}</strong> of{' '}
          </>
        )}
        {plural(summary.sampleCount, 'sample')}
        {!summary.isComplete && ' so far'}
      </output>
    </search>
  );
}
