import { type ReactNode, use, useDeferredValue } from 'react';
import type { TopValues as Top } from '../../query/registers/scalarProfile';
import type { Selection } from '../../query/selection/selector';
import { joinClauses, quoted } from '../../values/clauses';
import { shellWord } from '../../values/escape';
import { formatCount, plural } from '../../values/units';
import { SelectionContext } from '../shell/MeasureNote';
import { narrow, setView, useSelection, useSummary, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Answered } from '../widgets/Answered';
import { Checkbox } from '../widgets/Choice';
import { Command } from '../widgets/Command';
import { Card } from '../widgets/Layout';
import { TopValues } from './TopValues';

const VALUES_SHOWN = 8;

const NOTABLE_SHARE = 0.04;

/** A list of pointers that each occur once would push the next argument out of sight. */
function withoutRare(top: Top): Top {
  return {
    ...top,
    values: top.values.filter(({ weight }, i) => i < 2 || weight >= NOTABLE_SHARE * top.present.weight),
  };
}

function Argument({
  role,
  name,
  source,
  selection,
  clause,
}: {
  role: string;
  name: string;
  source: string;
  selection: Selection;
  clause: string;
}): ReactNode {
  const answer = useAnswer('topValues', { selection, source, limit: VALUES_SHOWN });
  return (
    <section aria-label={role} className="argument">
      <header className="row">
        <strong>{role}</strong>
        <button
          type="button"
          className="link mono"
          title={`All values of ${name} in this function`}
          onClick={() => narrow(clause, { tab: 'registers', register: source })}
        >
          {name}
        </button>
        <span className="dim">{answer.value && plural(answer.value.distinct, 'distinct value')}</span>
      </header>
      <Answered answer={answer}>
        {(top) => <TopValues top={withoutRare(top)} onPick={(bar) => narrow(`${clause} and ${bar.clause}`)} />}
      </Answered>
    </section>
  );
}

function ProbeRecipe({
  func,
  measure,
  selection,
}: {
  func: string;
  measure?: string;
  selection: Selection;
}): ReactNode {
  const library = useAnswer('topValues', { selection, source: 'dso', limit: 1 }).value?.values[0]?.text;
  if (!library) return null;
  const canProbe = !/0x|^\[/.test(func);
  const target = library.startsWith('/') && !library.includes('.ko') ? `-x ${shellWord(library)} ` : '';
  return (
    <>
      <p className="dim">
        These are shares of {measure}, not of calls. {canProbe && 'For true figures per call:'}
      </p>
      {canProbe && (
        <Command
          text={`perf probe ${target}${shellWord(`perflens:call=${func}`)} && perf record -e perflens:call ${target ? '--user-regs' : '-I'} ./app`}
        />
      )}
    </>
  );
}

/** The argument registers of one function, by the architecture's calling convention. */
export function Arguments({ func, chooser }: { func: string; chooser?: ReactNode }): ReactNode {
  const { registers, entryClause, unnamed } = useSummary();
  // So that the view beside this card is asked first.
  const whole = useDeferredValue(useSelection());
  const [atEntry = false, measure] = [useView('atEntry'), use(SelectionContext)?.measure];
  const named = `func == ${quoted(func)}`;
  // In the kernel, the user dump is the state before the system call.
  const hasIntr = registers.some(({ dumps }) => dumps.includes('intr'));
  const inFunction = hasIntr ? named : `${named} and not kernel`;
  const atItsEntry = `${inFunction} and ${entryClause}`;
  const clause = atEntry ? atItsEntry : inFunction;
  const selection = { ...whole, filter: joinClauses(whole.filter, clause) };
  const count = useAnswer('selectionSize', { selection }).value?.samples;
  const entryFilter = joinClauses(whole.filter, atItsEntry);
  const entered = useAnswer('selectionSize', { selection: { ...whole, filter: entryFilter } }).value?.samples;
  const inKernel = useAnswer(
    'selectionSize',
    hasIntr ? undefined : { selection: { ...whole, filter: joinClauses(whole.filter, `${named} and kernel`) } },
  ).value?.samples;
  const args = registers
    .flatMap((register) =>
      register.roles.filter((role) => role.startsWith('arg')).map((role) => ({ ...register, role })),
    )
    .sort((a, b) => a.role.localeCompare(b.role));
  if (registers.length === 0) return null;
  return (
    <Card title="Arguments" isWide tools={chooser}>
      {args.length === 0 ? (
        <p className="dim">
          {unnamed && !registers.some(({ roles }) => roles.length > 0)
            ? 'Choose the architecture first: it decides which registers hold arguments.'
            : 'No register of this recording holds an argument: none was sampled, or the architecture passes them on the stack.'}
        </p>
      ) : inKernel && count === 0 ? (
        <p className="dim">
          This is kernel code, and the recording has only the registers of user mode. Record with perf record -I.
        </p>
      ) : (
        <>
          <div className="row wrap">
            <Checkbox label="At function entry only" isOn={atEntry} onChange={(isOn) => setView({ atEntry: isOn })} />
            <span className="dim">{count !== undefined && plural(count, 'sample')}</span>
          </div>
          {count !== undefined && entered !== undefined && entered < count && (
            <p className="caution-text">
              {entered === 0 ? 'None' : formatCount(entered)} known to be at the entry. Past it, a register may no
              longer hold its argument.
            </p>
          )}
          {count === 0 ? (
            <p className="dim">
              No selected sample was taken {atEntry ? 'at the first instruction of' : 'in'} this function.
            </p>
          ) : (
            <div className="arguments">
              {args.map(({ role, name, source }) => (
                <Argument key={role} role={role} name={name} source={source} selection={selection} clause={clause} />
              ))}
            </div>
          )}
          {measure === 'calls' ? (
            <p className="dim">Each sample of this event is one call, so these are shares of calls.</p>
          ) : (
            <ProbeRecipe func={func} measure={measure} selection={{ event: whole.event, filter: inFunction }} />
          )}
        </>
      )}
    </Card>
  );
}
