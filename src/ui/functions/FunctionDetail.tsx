import type { ReactNode } from 'react';
import type { Bar } from '../../query/groups/tally';
import { quoted } from '../../values/clauses';
import { Arguments } from '../registers/Arguments';
import { narrow, setView, useSelection, useSummary, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Answered } from '../widgets/Answered';
import { BarList } from '../widgets/Bars';
import { Segmented } from '../widgets/Choice';
import { Card } from '../widgets/Layout';
import { Annotation } from './Annotation';

function Relatives({ func }: { func: string }): ReactNode {
  const answer = useAnswer('relatives', { selection: useSelection(), label: func });
  const { lacksUserCallers } = useSummary();
  const show = ({ label }: Bar): void => setView({ func: label });
  return (
    <Answered answer={answer}>
      {({ callers, callees, total }) => (
        <>
          <Card title="Callers">
            {callers.length > 0 ? (
              <BarList bars={callers} whole={total.weight} onPick={show} />
            ) : (
              <p className="dim">
                No callers were recorded.{' '}
                {lacksUserCallers && 'Code without frame pointers needs perf record --call-graph dwarf.'}
              </p>
            )}
          </Card>
          {callees.length > 0 && (
            <Card title="Callees">
              <BarList bars={callees} whole={total.weight} onPick={show} />
            </Card>
          )}
        </>
      )}
    </Answered>
  );
}

export function FunctionDetail({ func }: { func: string }): ReactNode {
  const { hasStacks, registers } = useSummary();
  const annotates = useView('annotate');
  const show = (tab: 'samples' | 'registers', clause = `func == ${quoted(func)}`): void =>
    narrow(clause, { tab, register: undefined, func });
  return (
    <section className="pane" aria-label="Function">
      <div className="toolbar">
        <h2 className="mono clip spacer function-name" title={func}>
          {func}
        </h2>
        <button type="button" className="button" onClick={() => show('samples')}>
          Its samples
        </button>
        {registers.length > 0 && (
          <button type="button" className="button" onClick={() => show('registers')}>
            Its registers
          </button>
        )}
        <Segmented
          label="Details"
          value={annotates ? 'Annotate' : 'Calls'}
          choices={['Calls', 'Annotate']}
          onChange={(part) => setView({ annotate: part === 'Annotate' })}
        />
      </div>
      {annotates ? (
        <Annotation key={func} func={func} />
      ) : (
        <div className="scroll cards on-page">
          {hasStacks && <Relatives func={func} />}
          <Arguments func={func} />
          {!hasStacks && (
            <Card title="Callers and callees">
              <p className="dim">
                This recording has no call stacks. Record with perf record -g, or --call-graph dwarf.
              </p>
            </Card>
          )}
        </div>
      )}
    </section>
  );
}
