import { Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount, plural } from '../../values/units';
import { ArchitectureSelect } from '../shell/Banners';
import { useSummary } from '../state/store';
import { Card, Facts } from '../widgets/Layout';

const EVENTS_SHOWN = 200;

export function RecordingView(): ReactNode {
  const { facts, events, problems, recordCounts, buildIds, unnamed, whyEmpty } = useSummary();
  const factCard = (group: string, tools?: ReactNode): ReactNode => {
    const own = facts.filter((fact) => fact.group === group);
    return (
      (own.length > 0 || group === 'Machine') && (
        <Card title={group} tools={tools}>
          {own.length > 0 ? (
            <Facts
              facts={own.map(({ label, value }) => [
                label,
                label === 'Command line' ? <code key={label}>{value}</code> : value,
              ])}
            />
          ) : (
            <p className="dim">The file does not describe its machine.</p>
          )}
        </Card>
      )
    );
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls and holds nothing else that takes the focus
    <div className="scroll cards" tabIndex={0}>
      {(problems.length > 0 || whyEmpty) && (
        <Card title="Problems" isWide>
          {whyEmpty && <p>{whyEmpty}</p>}
          {problems.map(({ severity, message, count, offset }) => (
            <p key={message} className="row">
              {severity === 'warning' ? (
                <TriangleAlert size={15} color="var(--caution)" aria-label="Warning" />
              ) : (
                <Info size={15} className="dim" aria-label="Note" />
              )}
              <span className="spacer">{message}</span>
              <span className="dim number">
                {[count > 1 && plural(count, 'time'), offset !== undefined && `first at byte ${formatCount(offset)}`]
                  .filter(Boolean)
                  .join(', ')}
              </span>
            </p>
          ))}
        </Card>
      )}
      {factCard('Machine', unnamed && <ArchitectureSelect />)}
      {factCard('Recording')}
      {[...events.entries()]
        .sort((a, b) => Math.sign(b[1].sampleCount) - Math.sign(a[1].sampleCount))
        .slice(0, EVENTS_SHOWN)
        .map(([index, { name, sampleCount, settings }]) => (
          <Card
            key={index}
            title={`Event ${name}`}
            tools={<span className="dim">{plural(sampleCount, 'sample')}</span>}
          >
            <Facts facts={settings} />
          </Card>
        ))}
      {events.length > EVENTS_SHOWN && (
        <p className="dim">{plural(events.length - EVENTS_SHOWN, 'more event')} are listed by perflens info.</p>
      )}
      <Card
        title="Records"
        tools={problems.length === 0 && <span className="dim">No problems; nothing lost or throttled</span>}
      >
        <Facts facts={recordCounts.map(([name, count]) => [name, formatCount(count)])} />
      </Card>
      {factCard('Topology')}
      {factCard('PMUs')}
      {buildIds.length > 0 && (
        <Card title="Build ids" isWide>
          <Facts facts={buildIds.map(([path, buildId]) => [path, <code key={path}>{buildId}</code>])} />
        </Card>
      )}
    </div>
  );
}
