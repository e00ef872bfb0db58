import { type ReactNode, useMemo } from 'react';
import type { Occurrences, VectorProfile } from '../../query/registers/vectorProfile';
import {
  ANOMALIES,
  FLOAT_FORMATS,
  formatFloat,
  isLaneType,
  LANE_TYPES,
  LANE_WORDS,
  shortLane,
} from '../../values/lanes';
import { formatCount, formatDuration, formatShare, plural } from '../../values/units';
import { narrow, setView, useSelection, useSummary, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Answered } from '../widgets/Answered';
import { BarList } from '../widgets/Bars';
import { Checkbox, Select } from '../widgets/Choice';
import { type HeatCell, HeatMap } from '../widgets/HeatMap';
import { Card, Empty, Table } from '../widgets/Layout';
import { Narrow } from '../widgets/Values';

const short = (value: number, isFloat = true): string =>
  Number.isFinite(value) ? shortLane(formatFloat(value), isFloat) : '–';

function LanesOverTime({ profile: { heat, lanes } }: { profile: VectorProfile }): ReactNode {
  const cellAt = useMemo(() => {
    // Shades go by rank, since lanes span many orders of magnitude.
    const ranks = new Map([...new Set(heat.means.filter(Number.isFinite).sort())].map((mean, rank) => [mean, rank]));
    return (column: number, lane: number): HeatCell | undefined => {
      const [mean, anomalies] = [
        heat.means[column * lanes.length + lane],
        heat.anomalies[column * lanes.length + lane],
      ];
      if (anomalies)
        return { strength: 1, alert: anomalies === 1 << ANOMALIES.indexOf('subnormal') ? 'caution' : 'alarm' };
      return Number.isNaN(mean) ? undefined : { strength: (ranks.get(mean) ?? 0) / Math.max(1, ranks.size - 1) };
    };
  }, [heat, lanes.length]);
  const describe = (column: number, lane: number): string => {
    const at = column * lanes.length + lane;
    return `Lane ${lane}: ${[`mean ${short(heat.means[at])}`, ...ANOMALIES.filter((_, bit) => (heat.anomalies[at] >> bit) & 1).map((kind) => LANE_WORDS[kind])].join(', ')}`;
  };
  const pick = (index: number): void => {
    const { clauses, ...counts } = lanes[index];
    const kind = [...ANOMALIES, 'zero' as const].find((each) => counts[each] > 0);
    if (kind) narrow(clauses[kind]);
  };
  const legend = (
    <>
      Deeper colour, larger mean <span className="alert nan">▮ NaN or infinite</span>{' '}
      <span className="alert subnormal">▬ subnormal</span>
    </>
  );
  return (
    <HeatMap
      label="Lanes over time"
      span={heat.span}
      columns={heat.means.length / lanes.length}
      rowLabels={lanes.map((_, lane) => `lane ${lane}`)}
      cellAt={cellAt}
      describe={describe}
      onPick={pick}
      legend={legend}
    />
  );
}

function LaneTable({ profile: { lanes, type } }: { profile: VectorProfile }): ReactNode {
  const kinds = FLOAT_FORMATS[type] ? (['zero', ...ANOMALIES] as const) : (['zero'] as const);
  const headings = ['Lane', 'Min', 'Max', 'Mean', ...['Zero', 'NaN', 'Infinite', 'Subnormal'].slice(0, kinds.length)];
  return (
    <Table label="Lanes" headings={headings} numeric={[...headings.keys()]}>
      {[...lanes.entries()].map(([index, lane]) => (
        <tr key={index}>
          <td className="number dim">{index}</td>
          {(['min', 'max', 'mean'] as const).map((key) => (
            <td key={key} className="number mono" title={String(lane[key])}>
              {key === 'mean' ? short(Number(lane.mean.toPrecision(6))) : short(lane[key], type in FLOAT_FORMATS)}
            </td>
          ))}
          {kinds.map((kind) => (
            <td key={kind} className="number">
              {lane[kind] === 0 ? (
                <span className="faint">–</span>
              ) : (
                <Narrow clause={lane.clauses[kind]} className={kind === 'zero' ? '' : `alert ${kind}`}>
                  {formatCount(lane[kind])} <small>({formatShare(lane[kind], lane.present)})</small>
                </Narrow>
              )}
            </td>
          ))}
        </tr>
      ))}
    </Table>
  );
}

function OccurrenceCard({
  found: { kind, samples, clause, first, functions, instructions },
  lanes,
}: {
  found: Occurrences;
  lanes: VectorProfile['lanes'];
}): ReactNode {
  const affected = [...lanes.keys()].filter((lane) => lanes[lane][kind] > 0);
  const tools = (
    <button
      type="button"
      className="button"
      title={first.code}
      onClick={() => narrow(clause, { tab: 'samples', sample: first.sample, sort: undefined })}
    >
      First sample, at {formatDuration(first.elapsed)}
    </button>
  );
  return (
    <Card
      title={`${LANE_WORDS[kind]?.replace(/^./, (letter) => letter.toUpperCase())} in ${plural(samples, 'sample')}`}
      tools={tools}
    >
      <p className="dim">
        {affected.length === lanes.length
          ? 'In every lane'
          : `In ${affected.length > 1 ? 'lanes' : 'lane'} ${affected.join(', ')}`}
      </p>
      <BarList bars={functions} whole={samples} />
      <small className="dim">By instruction</small>
      <BarList bars={instructions} whole={samples} />
    </Card>
  );
}

const isHeld = ({ held, type }: VectorProfile): boolean => held.some((each) => each.type === type);

export function VectorPage({ source }: { source: string }): ReactNode {
  const { hasTimes } = useSummary();
  const [lanes = '', readsAll = false] = [useView('lanes'), useView('anyType')];
  const type = isLaneType(lanes) ? lanes : undefined;
  const answer = useAnswer('vectorProfile', { selection: useSelection(), source, type, readsAll });
  return (
    <Answered answer={answer} hasControls>
      {(profile) =>
        profile.counted === 0 ? (
          <Empty title={`No selected sample has ${source}`} />
        ) : (
          <>
            <div className="card wide">
              <div className="row wrap">
                <Select
                  label="Lane type"
                  value={type ?? ''}
                  choices={[['', `Suggested: ${profile.held[0]?.type ?? 'u64'}`], ...LANE_TYPES]}
                  onChange={(next) => setView({ lanes: next || undefined })}
                />
                <span className="dim">It holds</span>
                {profile.held.map((held) => (
                  <button
                    key={held.type}
                    type="button"
                    className="button"
                    aria-pressed={held.type === profile.type}
                    onClick={() => setView({ lanes: held.type })}
                  >
                    <code>{held.type}</code> <span className="dim">in {formatCount(held.samples)}</span>
                  </button>
                ))}
                {profile.held.length === 0 && <span className="dim">only zeros</span>}
                <span className="spacer" />
                {profile.held.length > 1 && isHeld(profile) && (
                  <Checkbox
                    label={`Read every sample as ${profile.type}`}
                    isOn={readsAll}
                    onChange={(anyType) => setView({ anyType })}
                  />
                )}
              </div>
              <p className="dim">
                {plural(profile.counted, 'sample')} counted.
                {profile.otherType > 0 &&
                  ` ${formatCount(profile.otherType)} in which it holds something else are left out${FLOAT_FORMATS[profile.type] ? ', since integers would pass for NaNs and subnormals' : ''}.`}
                {profile.held.length > 0 &&
                  !isHeld(profile) &&
                  ` None looks like ${profile.type}, so all are read as that, and other data can pass for NaNs and subnormals.`}
                {profile.absent > 0 && ` ${formatCount(profile.absent)} lack the register.`}
              </p>
            </div>
            {profile.occurrences.map((found) => (
              <OccurrenceCard key={found.kind} found={found} lanes={profile.lanes} />
            ))}
            {hasTimes && (
              <Card title="Lanes over time" isWide>
                <LanesOverTime profile={profile} />
              </Card>
            )}
            <Card title="Each lane" isWide>
              <LaneTable profile={profile} />
            </Card>
            <Card title="Width in use">
              <BarList bars={profile.widths} whole={profile.counted} />
            </Card>
          </>
        )
      }
    </Answered>
  );
}
