import { type FormEvent, type ReactNode, useState } from 'react';
import type { RegisterOverview } from '../../query/registers/overview';
import { formatCount, formatShare, plural } from '../../values/units';
import { narrow, setView, useSelection, useSummary, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Answered } from '../widgets/Answered';
import { BarList } from '../widgets/Bars';
import { Select } from '../widgets/Choice';
import { Card, Table } from '../widgets/Layout';
import { roving } from '../widgets/roving';
import { Hex } from '../widgets/Values';
import { Arguments } from './Arguments';
import { ExpressionCard } from './ExpressionCard';

function Sparkline({ shape, isVector }: { shape: readonly number[]; isVector: boolean }): ReactNode {
  const [tallest, step] = [Math.max(1, ...shape), 130 / shape.length];
  const bars = shape.map((weight, i) =>
    weight > 0 ? `M${i * step} 16v${-Math.max(1.5, (16 * weight) / tallest)}h${step - (isVector ? 1 : 0.4)}V16z` : '',
  );
  return (
    <svg className="sparkline" width={130} height={17} aria-hidden="true">
      <path d={bars.join('')} />
    </svg>
  );
}

function OverviewRow({
  register,
  counted,
  isFirst,
}: {
  register: RegisterOverview;
  counted: number;
  isFirst: boolean;
}): ReactNode {
  const { name, source, kind, roles, present, distinct, top, shape, looksLike, nan, subnormal, markedType } = register;
  const hasEvents = useSummary().choices.length > 1;
  return (
    <tr className="clickable">
      <td>
        <button
          type="button"
          className="mono"
          {...roving(isFirst)}
          onClick={() => setView({ register: source, ...(markedType && { lanes: markedType }) })}
        >
          {name}
        </button>{' '}
        <small className="dim">{roles.filter((role) => role !== name).join(' ')}</small>
      </td>
      <td className="grow">
        {present === 0 ? (
          <span className="dim">not in these samples{hasEvents && '; try another event'}</span>
        ) : (
          looksLike
        )}
        {present > 0 && present < counted && <span className="dim"> · absent in {formatCount(counted - present)}</span>}
        {nan ? <span className="alert nan">NaN in {formatCount(nan)}</span> : null}
        {subnormal ? <span className="alert subnormal">subnormal in {formatCount(subnormal)}</span> : null}
      </td>
      <td className="number">{distinct !== undefined && formatCount(distinct)}</td>
      <td className="number mono">{top && <Hex text={top.text} />}</td>
      <td className="number dim">{top && formatShare(top.share, 1)}</td>
      <td
        title={
          {
            scalar: 'Values by bit length, 0 to 64',
            mask: 'Values by set bits, 0 to 64',
            vector: 'How much of its width is in use, qword by qword',
          }[kind]
        }
      >
        <Sparkline shape={shape} isVector={kind === 'vector'} />
      </td>
    </tr>
  );
}

function FindValue(): ReactNode {
  const [text, setText] = useState('');
  const selection = useSelection();
  const found = useAnswer('findValue', text ? { selection, text } : undefined);
  const whole = useAnswer('selectionSize', { selection }).value?.samples ?? 0;
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    setText(String(new FormData(event.currentTarget).get('value')).trim());
  };
  return (
    <Card title="Find a value">
      <form className="row" onSubmit={submit}>
        <input
          name="value"
          className="field mono spacer"
          aria-label="Value to find"
          placeholder="0xdeadbeef, -1 or 0.5"
          autoComplete="off"
        />
        <button type="submit" className="button">
          Find
        </button>
      </form>
      <Answered answer={found}>
        {(bars) =>
          bars.length > 0 ? (
            <BarList
              bars={bars}
              whole={whole}
              onPick={({ clause }) => narrow(clause as string, { tab: 'samples', event: selection.event })}
            />
          ) : (
            <p className="dim">No register or lane of the selected samples holds {text}.</p>
          )
        }
      </Answered>
    </Card>
  );
}

function ArgumentsCard(): ReactNode {
  const chosen = useView('func');
  const functions =
    useAnswer('topValues', { selection: useSelection(), source: 'func', limit: 60 }).value?.values.map(
      ({ text }) => text as string,
    ) ?? [];
  const func = chosen ?? functions[0];
  return (
    func && (
      <Arguments
        func={func}
        chooser={
          <Select
            label="Function"
            value={func}
            choices={[...new Set([...functions, func])]}
            onChange={(next) => setView({ func: next })}
          />
        }
      />
    )
  );
}

export function Overview(): ReactNode {
  const selection = useSelection();
  const [exactFor, setExactFor] = useState<unknown>();
  const answer = useAnswer('overview', { selection, isExact: exactFor === selection });
  if (answer.error?.name === 'Cancelled' && !answer.isStale && exactFor === selection) setExactFor(undefined);
  const rank = ({ kind, present, shape }: RegisterOverview): number =>
    present === 0 ? 3 : kind === 'scalar' ? 1 : kind === 'vector' && shape[0] === 0 ? 2 : 0;
  return (
    <div className="overview">
      <div className="pane scroll">
        <Answered answer={answer} hasControls>
          {({ registers, counted, selected }) => (
            <div>
              {counted < selected && (
                <p className="toolbar dim">
                  A first look, from {formatCount(counted)} samples spread over the selection.
                  <button type="button" className="button" onClick={() => setExactFor(selection)}>
                    Count all {plural(selected, 'sample')}
                  </button>
                </p>
              )}
              <Table
                label="Registers"
                headings={['Register', 'Looks like', 'Distinct', 'Top value', 'Its share', 'Spread']}
                numeric={[2, 3, 4]}
              >
                {registers
                  .toSorted((a, b) => rank(a) - rank(b))
                  .map((register, i) => (
                    <OverviewRow key={register.name} register={register} counted={counted} isFirst={i === 0} />
                  ))}
              </Table>
            </div>
          )}
        </Answered>
      </div>
      <div className="scroll cards on-page">
        <FindValue />
        <ExpressionCard />
        <ArgumentsCard />
      </div>
    </div>
  );
}
