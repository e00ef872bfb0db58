import './samples.css';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { Inspector } from '../inspector/Inspector';
import { markPainted } from '../state/session';
import { useSelection, useStore, useSummary, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Failure } from '../widgets/Answered';
import { Split } from '../widgets/Layout';
import { useColumnSources } from './chosenColumns';
import { SampleGrid } from './SampleGrid';
import { useCursor } from './useCursor';
import { ROW_HEIGHT, useRowWindow } from './useRowWindow';

/** Pages start at multiples of this, and reach this far past the screen on both sides. */
const PAGE_STEP = 16;

export function SamplesView({ whenEmpty }: { whenEmpty?: ReactNode }): ReactNode {
  const { isComplete } = useSummary();
  const revision = useStore((state) => state.revision);
  const order = { selection: useSelection(), sort: useView('sort') };
  const sources = useColumnSources();
  const scroller = useRef<HTMLDivElement>(null);
  const [total, setTotal] = useState(0);
  const rowWindow = useRowWindow(scroller, total);
  const start = Math.max(0, (Math.floor(rowWindow.first / PAGE_STEP) - 1) * PAGE_STEP);
  const answer = useAnswer('page', {
    ...order,
    columns: sources,
    start,
    count: (Math.ceil(innerHeight / ROW_HEIGHT / PAGE_STEP) + 3) * PAGE_STEP,
  });
  const page = answer.value;
  const isOfOrder =
    answer.revision === revision &&
    JSON.stringify([answer.asked?.selection, answer.asked?.sort]) === JSON.stringify([order.selection, order.sort]);
  const cursor = useCursor(order, isOfOrder ? page : undefined);
  // Each page repeats the columns; the grid must see a new list only when they change.
  const columnsText = JSON.stringify(page?.columns ?? []);
  const columns = useMemo(() => JSON.parse(columnsText), [columnsText]);
  if (page && page.total !== total) setTotal(page.total);

  useEffect(() => {
    if (page?.rows.length) markPainted('first-rows');
    if (isOfOrder && isComplete) markPainted('ready');
  }, [page, isOfOrder, isComplete]);

  const main = (
    <div className="pane samples" aria-busy={answer.isStale}>
      <SampleGrid
        scroller={scroller}
        columns={columns}
        page={page}
        revision={answer.revision}
        rowWindow={rowWindow}
        cursor={cursor}
      />
      {page?.unknownColumns.length ? (
        <p className="toolbar dim">Not in this recording: {page.unknownColumns.join(', ')}</p>
      ) : null}
      {(answer.error || page?.total === 0) && (
        <div className="over-grid">{answer.error ? <Failure error={answer.error} /> : whenEmpty}</div>
      )}
    </div>
  );
  return <Split main={main} side={<Inspector cursor={cursor} total={answer.error ? 0 : total} />} sideSize="40%" />;
}
