import { type ReactNode, useState } from 'react';
import { quoted } from '../../values/clauses';
import { Arguments } from '../registers/Arguments';
import { narrow, setView, useSelection, useSummary } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Answered } from '../widgets/Answered';
import { BarList } from '../widgets/Bars';
import { Segmented } from '../widgets/Choice';
import { Card } from '../widgets/Layout';
import { Annotation } from './Annotation';

function Relatives({ func }: { func: string }): ReactNode {
  const answer = useAnswer('relatives', { selection: useSelection(), label: func });
  return (
    <Answered answer={answer}>
      {({ callers, callees, total }) =>
        (
          [
            ['Callers', callers, 'No callers were recorded.'],
            ['Callees', callees, 'No callees were recorded.'],
          ] as const
        ).map(([title, bars, none]) => (
          <Card key={title} title={title}>
            {bars.length > 0 ? (
              <BarList bars={bars} whole={total.weight} onPick={({ label }) => setView({ func: label })} />
            ) : (
              <p className="dim">{none}</p>
            )}
          </Card>
        ))
      }
    </Answered>
  );
}

export function FunctionDetail({ func }: { func: string }): ReactNode {
  const { hasStacks, registers } = useSummary();
  const [part, setPart] = useState<'Calls' | 'Annotate'>('Calls');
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
        <Segmented label="Details" value={part} choices={['Calls', 'Annotate']} onChange={setPart} />
      </div>
      {part === 'Annotate' ? (
        <Annotation func={func} />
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
