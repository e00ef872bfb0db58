import type { ReactNode } from 'react';
import { formatShare } from '../../values/units';
import { setView, showDialog, useSummary, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Empty } from '../widgets/Layout';

const NEEDS_NAMES = /\b(sym|func|code|offset|stack|caller|under|above)\b/;

export function NoneSelected(): ReactNode {
  const needsNames = NEEDS_NAMES.test(useView('filter') ?? '');
  const { sampleCount } = useSummary();
  const libraries = useAnswer('libraries', needsNames ? {} : undefined).value ?? [];
  const unnamedCount = libraries.reduce((sum, { unnamed }) => sum + unnamed, 0);
  return (
    <Empty title="No sample is in this selection">
      {unnamedCount > 0 && (
        <>
          The filter asks for names, and {formatShare(unnamedCount, sampleCount)} of the samples have none yet.{' '}
          <button type="button" className="link" onClick={() => showDialog('symbols')}>
            Add symbols
          </button>
          <br />
        </>
      )}
      Nothing passes the event, time range and filter together.{' '}
      <button
        type="button"
        className="link"
        onClick={() => setView({ filter: undefined, range: undefined, event: undefined })}
      >
        Select everything
      </button>
    </Empty>
  );
}
