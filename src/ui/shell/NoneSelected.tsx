import type { ReactNode } from 'react';
import { formatShare } from '../../values/units';
import { setView, showDialog, useView } from '../state/store';
import { useUnnamedShare } from '../state/useUnnamedShare';
import { Empty } from '../widgets/Layout';

const NEEDS_NAMES = /\b(sym|func|code|offset|stack|caller|under|above)\b/;

export function NoneSelected(): ReactNode {
  const needsNames = NEEDS_NAMES.test(useView('filter') ?? '');
  const unnamedShare = useUnnamedShare(needsNames);
  return (
    <Empty title="No sample is in this selection">
      {unnamedShare > 0 && (
        <>
          The filter asks for names, and {formatShare(unnamedShare, 1)} of the samples have none yet.{' '}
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
