import type { ReactNode } from 'react';
import type { Utilisation } from '../../query/registers/maskProfile';
import { formatCount, formatShare, plural } from '../../values/units';
import { narrow, setView, useSelection, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Answered } from '../widgets/Answered';
import { ColumnChart } from '../widgets/Bars';
import { Select } from '../widgets/Choice';
import { Card, Table } from '../widgets/Layout';
import { roving } from '../widgets/roving';
import { Meter } from '../widgets/Values';

function UtilisationCard({
  title,
  place,
  rows,
  whole,
}: {
  title: string;
  place: string;
  rows: readonly Utilisation[];
  whole: number;
}): ReactNode {
  return (
    <Card title={title} isWide tools={<span className="dim">Most time on idle lanes first</span>}>
      <Table label={title} headings={[place, 'Lanes on', 'Of', 'Share', 'Samples']} numeric={[2, 3, 4]}>
        {rows.map((row, i) => (
          <tr key={row.label} className="clickable">
            <td className="grow mono">
              <button
                type="button"
                {...roving(i === 0)}
                title={`Filter: ${row.clause}`}
                onClick={() => narrow(row.clause as string)}
              >
                {row.label}
              </button>{' '}
              <span className="dim">{row.instruction}</span>
              {row.isUnused && <span className="tag">only held, not used</span>}
            </td>
            <td className="wide-meter">
              <Meter part={row.filled} whole={1} />
            </td>
            <td className="number">{row.lanes ?? 'mixed'}</td>
            <td className="number">{formatShare(row.weight, whole)}</td>
            <td className="number dim">{formatCount(row.samples)}</td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

export function MaskPage({ source }: { source: string }): ReactNode {
  const chosen = useView('maskLanes');
  const answer = useAnswer('maskProfile', { selection: useSelection(), source, lanes: chosen });
  return (
    <Answered answer={answer} hasControls>
      {({ lanes, present, absent, filled, setBits, perLane, functions, instructions }) => {
        const axis = (_: unknown, i: number): string => (i % Math.ceil(lanes / 16) === 0 ? String(i) : '');
        const holders = functions.filter(({ isUnused }) => isUnused);
        const holding = holders.reduce((sum, { samples }) => sum + samples, 0);
        return (
          <>
            <div className="card wide">
              <div className="row wrap">
                <strong>
                  {Number.isNaN(filled) ? 'No sampled function uses it' : `${formatShare(filled, 1)} of lanes are on`}
                </strong>
                <Select
                  label="Lane count"
                  value={String(chosen ?? '')}
                  choices={[
                    ['', 'Lanes: by instruction'],
                    ...[2, 4, 8, 16, 32, 64].map((count) => [String(count), `${count} lanes`] as const),
                  ]}
                  onChange={(count) => setView({ maskLanes: Number(count) || undefined })}
                />
                <span className="dim">
                  {holding > 0 &&
                    holding < present.samples &&
                    `In ${formatCount(present.samples - holding)} of the charted `}
                  {plural(present.samples, 'sample')}
                  {absent > 0 && `, and ${formatCount(absent)} without it`}.{' '}
                  {!chosen && 'Where no instruction gives the lane count, the highest bit set does. '}A mask may be held
                  where it is not used.
                </span>
                {holders.length > 0 && !Number.isNaN(filled) && (
                  <button
                    type="button"
                    className="link"
                    onClick={() => narrow(holders.map(({ clause }) => `not ${clause}`).join(' and '))}
                  >
                    Leave out the {plural(holding, 'sample')} that only hold it
                  </button>
                )}
              </div>
            </div>
            <Card title={`Set bits, of ${lanes} lanes`}>
              <ColumnChart bars={setBits} whole={present.weight} unit="set bits " axis={axis} />
            </Card>
            <Card title="How often each lane is on">
              <ColumnChart bars={perLane} whole={present.weight} unit="lane " isAbsolute axis={axis} />
            </Card>
            <UtilisationCard title="Use by function" place="Function" rows={functions} whole={present.weight} />
            <UtilisationCard
              title="Use by instruction"
              place="Instruction"
              rows={instructions}
              whole={present.weight}
            />
          </>
        );
      }}
    </Answered>
  );
}
