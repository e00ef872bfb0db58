import { Funnel } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SampleDetail } from '../../query/views/inspector';
import { quoted } from '../../values/clauses';
import { narrow, showDialog } from '../state/store';
import { IconButton } from '../widgets/IconButton';
import { roving } from '../widgets/roving';
import { Section } from './Section';

export function StackFrames({
  sample: { frames, stackEnd },
  chosen,
  onChoose,
}: {
  sample: SampleDetail;
  chosen: number;
  onChoose: (index: number) => void;
}): ReactNode {
  if (frames.length === 0 && !stackEnd) return null;
  return (
    <Section title="Stack">
      <ol className="frames" data-roving={2}>
        {[...frames.entries()].map(([i, { code, func, library, recovered }]) => {
          const showSamples = (): void => narrow(`stack == ${quoted(func)}`);
          return (
            <li key={i} className="row" aria-current={i === chosen}>
              <button
                type="button"
                className="row spacer"
                {...roving(i === 0)}
                title={recovered ? "Show this frame's registers" : `Samples with ${func} on the stack`}
                onClick={recovered ? () => onChoose(i) : showSamples}
              >
                <code className="clip spacer">{code}</code>
                <span className="dim clip">{library}</span>
              </button>
              <IconButton
                {...roving(false)}
                label={`Samples with ${func} on the stack`}
                icon={Funnel}
                onClick={showSamples}
              />
            </li>
          );
        })}
      </ol>
      {stackEnd && (
        <p className="dim">
          The stack ends early: {stackEnd}.{' '}
          {stackEnd === 'binary missing' && (
            <button type="button" className="link" onClick={() => showDialog('symbols')}>
              Add binaries
            </button>
          )}
          {stackEnd === 'stack copy too short' && 'Record with --call-graph dwarf,65528.'}
        </p>
      )}
    </Section>
  );
}
