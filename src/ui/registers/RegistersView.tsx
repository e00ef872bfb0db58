import './registers.css';
import { ArrowLeft, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { withoutDump } from '../../values/clauses';
import { columnOf, useColumnSources, withColumns } from '../samples/chosenColumns';
import { setView, useSummary, useView } from '../state/store';
import { Segmented } from '../widgets/Choice';
import { Empty } from '../widgets/Layout';
import { roving } from '../widgets/roving';
import { scrollIntoView } from '../widgets/scrollIntoView';
import { ExpressionCard } from './ExpressionCard';
import { MaskPage } from './MaskPage';
import { Overview } from './Overview';
import { ScalarPage } from './ScalarPage';
import { VectorPage } from './VectorPage';

const PAGES = { scalar: ScalarPage, vector: VectorPage, mask: MaskPage };

function NoRegisters(): ReactNode {
  const { isFromPerf } = useSummary();
  return (
    <div className="overview">
      <Empty
        title="This recording has no registers"
        command={isFromPerf ? 'perf record -I --user-regs ./app' : undefined}
      >
        {isFromPerf
          ? 'perf stores them only when asked: -I for the state where each sample hit, --user-regs for user mode.'
          : 'simpleperf and hiperf drop them once they have unwound the stack. simpleperf keeps them with --no-unwind.'}
      </Empty>
      <div className="scroll cards on-page">
        <ExpressionCard />
      </div>
    </div>
  );
}

export function RegistersView(): ReactNode {
  const { registers } = useSummary();
  const [source, lanes, columns] = [useView('register'), useView('lanes'), useColumnSources()];
  if (!source) return registers.length > 0 ? <Overview /> : <NoRegisters />;
  const bare = withoutDump(source);
  const register = registers.find((each) => each.source === bare);
  const Page = PAGES[register?.kind ?? 'scalar'];
  const addColumn = (): void =>
    setView({ tab: 'samples', columns: withColumns(columns, [columnOf(source, register?.kind, lanes)]) });
  return (
    <div className="registers">
      <nav aria-label="Registers" data-roving hidden={registers.length === 0}>
        {registers.map(({ name, source: own, roles }, i) => (
          <button
            key={name}
            type="button"
            {...roving(register ? own === bare : i === 0)}
            aria-current={own === bare}
            ref={own === bare ? scrollIntoView : undefined}
            onClick={() => setView({ register: own })}
          >
            <code>{name}</code> <small className="dim">{roles.findLast((role) => role !== name)}</small>
          </button>
        ))}
      </nav>
      <div className="pane on-page">
        <div className="toolbar">
          <button type="button" className="button quiet" onClick={() => setView({ register: undefined })}>
            <ArrowLeft size={15} /> All registers
          </button>
          <h2 className="mono">{register?.name ?? source}</h2>
          {register?.roles
            .filter((role) => role !== register.name)
            .map((role) => (
              <span key={role} className="tag">
                {role}
              </span>
            ))}
          {register && register.dumps.length > 1 && (
            <Segmented
              label="Dump"
              value={source.startsWith('user.') ? 'user' : 'intr'}
              choices={['intr', 'user']}
              onChange={(dump) => setView({ register: dump === 'user' ? `user.${bare}` : bare })}
            />
          )}
          <span className="spacer" />
          <button type="button" className="button quiet" onClick={addColumn}>
            <Plus size={15} /> Show in the table
          </button>
        </div>
        <div className="scroll cards">
          <Page key={source} source={source} />
        </div>
      </div>
    </div>
  );
}
