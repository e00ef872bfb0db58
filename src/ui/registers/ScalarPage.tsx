import { type ReactNode, useMemo, useState } from 'react';
import type { Bar } from '../../query/groups/tally';
import type { Distribution } from '../../query/registers/scalarProfile';
import { withoutDump } from '../../values/clauses';
import { formatCount, plural } from '../../values/units';
import { narrow, setView, useSelection, useSummary, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Answered, Failure } from '../widgets/Answered';
import { ColumnChart } from '../widgets/Bars';
import { Segmented } from '../widgets/Choice';
import { type HeatCell, HeatMap } from '../widgets/HeatMap';
import { Card, Empty, Table } from '../widgets/Layout';
import { Meter, Narrow, ValueChips } from '../widgets/Values';
import { BitCards } from './BitCards';
import { TopValues } from './TopValues';

const sumOf = (bars: readonly Bar[]): number => bars.reduce((sum, { weight }) => sum + weight, 0);

/** A bar's lower bound, short enough for an axis. */
function lowerBound({ label }: Bar): string {
  const [text] = label.split(' ');
  const size = Number(text.replace('-', ''));
  const power = size.toString(2).length - 1 - size.toString(2).lastIndexOf('1');
  const factor = size / 2 ** power;
  return text.length > 6 && factor < 100
    ? `${text[0] === '-' ? '-' : ''}${factor > 1 ? `${factor}×` : ''}2^${power}`
    : text;
}

function OverTime({ distribution: { bars, overTime, span } }: { distribution: Distribution }): ReactNode {
  const rows = bars.length;
  const cellAt = useMemo(() => {
    const tallest = Array.from({ length: overTime.length / rows }, (_, column) =>
      Math.max(...overTime.subarray(column * rows, (column + 1) * rows)),
    );
    return (column: number, row: number): HeatCell | undefined => {
      const count = overTime[(column + 1) * rows - 1 - row];
      return count ? { strength: Math.sqrt(count / tallest[column]) } : undefined;
    };
  }, [overTime, rows]);
  return (
    <HeatMap
      label="Value over time"
      span={span}
      columns={overTime.length / rows}
      rowLabels={bars.map(lowerBound).reverse()}
      cellAt={cellAt}
      describe={(column, row) =>
        `${bars[rows - 1 - row].label}: ${plural(overTime[(column + 1) * rows - 1 - row], 'sample')}`
      }
      onPick={(row) => narrow(bars[rows - 1 - row].clause as string)}
      legend="Deeper colour, more samples"
    />
  );
}

function Breakdown({ source }: { source: string }): ReactNode {
  const { hasStacks } = useSummary();
  const by = useView('breakdown') ?? 'func';
  const answer = useAnswer('breakdown', { selection: useSelection(), source, by });
  const choices = [
    ['func', 'Function'],
    ['code', 'Instruction'],
    ...(hasStacks ? [['caller', 'Caller'] as const] : []),
  ] as const;
  return (
    <Card
      title="Broken down"
      isWide
      tools={
        <Segmented
          label="Break down by"
          value={by}
          choices={choices}
          onChange={(breakdown) => setView({ breakdown })}
        />
      }
    >
      <Answered answer={answer}>
        {({ rows, whole }) => (
          <Table label="Values by place" headings={['Place', 'Share', 'Distinct', 'Top values']} numeric={[2]}>
            {rows.map((row) => (
              <tr key={row.clause}>
                <td>
                  <Narrow clause={row.clause} className="mono clip place">
                    {row.text ?? 'none'}
                  </Narrow>
                </td>
                <td>
                  <Meter part={row.weight} whole={whole} />
                </td>
                <td className="number">{formatCount(row.distinct)}</td>
                <td className="grow">
                  <ValueChips
                    values={row.values.map((value) => ({ ...value, clause: `${row.clause} and ${value.clause}` }))}
                    whole={row.weight}
                  />
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Answered>
    </Card>
  );
}

function DistributionCards({ source }: { source: string }): ReactNode {
  const { hasTimes } = useSummary();
  const [selection, scale = 'log2', isSigned = false] = [useSelection(), useView('scale'), useView('signed')];
  const distribution = useAnswer('distribution', { selection, source, scale: { isLog: scale === 'log2', isSigned } });
  const tools = (
    <>
      <Segmented
        label="Scale"
        value={scale}
        choices={['log2', 'linear']}
        onChange={(next) => setView({ scale: next })}
      />
      <Segmented
        label="Sign"
        value={isSigned ? 'signed' : 'unsigned'}
        choices={['unsigned', 'signed']}
        onChange={(sign) => setView({ signed: sign === 'signed' })}
      />
    </>
  );
  return (
    <>
      <Card title="Histogram" tools={tools}>
        <Answered answer={distribution}>
          {({ bars }) => {
            const every = Math.ceil((bars.length * (Math.max(...bars.map((bar) => lowerBound(bar).length)) + 3)) / 56);
            return (
              <ColumnChart
                bars={bars}
                whole={sumOf(bars)}
                axis={(bar, i) => (i % every === Math.floor(every / 2) ? lowerBound(bar) : '')}
              />
            );
          }}
        </Answered>
      </Card>
      {hasTimes && (
        <Card title="Over time">
          <Answered answer={distribution}>
            {(value) => value.bars.length > 0 && <OverTime distribution={value} />}
          </Answered>
        </Card>
      )}
    </>
  );
}

export function ScalarPage({ source }: { source: string }): ReactNode {
  const [limit, setLimit] = useState(10);
  const top = useAnswer('topValues', { selection: useSelection(), source, limit });
  const checked = useAnswer('check', { sources: [source] }).value?.[0];
  const isBits = useSummary().registers.some((each) => each.hasBitFields && each.source === withoutDump(source));
  const whole = top.value?.present.weight ?? 0;
  if (top.error) return <Failure error={top.error} />;
  if (top.value?.present.samples === 0) return <Empty title={`No selected sample has ${source}`} />;
  const facts =
    top.value &&
    [
      plural(top.value.distinct, 'distinct value'),
      top.value.absentSamples > 0 && `absent in ${plural(top.value.absentSamples, 'sample')}`,
    ]
      .filter(Boolean)
      .join(' · ');
  return (
    <>
      <Card title="Top values" tools={<span className="dim">{facts}</span>}>
        <Answered answer={top}>
          {(value) => (
            <>
              <TopValues top={value} isBits={isBits} />
              {value.distinct > limit && limit < 1000 && (
                <button type="button" className="link" onClick={() => setLimit(10 * limit)}>
                  Show more
                </button>
              )}
            </>
          )}
        </Answered>
      </Card>
      {checked?.kind === 'int' && !checked.lanes && (
        <>
          {isBits && <BitCards source={source} whole={whole} isBits />}
          <DistributionCards source={source} />
          {!isBits && <BitCards source={source} whole={whole} />}
        </>
      )}
      {top.value && !checked?.lanes && <Breakdown source={source} />}
    </>
  );
}
