import { CircleHelp, Download, Link2, Tags, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatBytes, formatCount, formatDuration, plural } from '../../values/units';
import { cancelQuestions, closeWithUndo, goHome } from '../state/session';
import { setView, showDialog, useStore, useSummary, useView } from '../state/store';
import { Select } from '../widgets/Choice';
import { IconButton } from '../widgets/IconButton';
import { Logo } from '../widgets/Logo';
import { ProgressLine } from '../widgets/ProgressLine';
import { ThemeButton } from '../widgets/ThemeButton';

function Activity(): ReactNode {
  const [loading, busy] = [useStore((state) => state.loading), useStore((state) => state.busy)];
  if (loading) return <ProgressLine progress={loading.progress} onCancel={goHome} />;
  return busy && <ProgressLine progress={busy} onCancel={cancelQuestions} />;
}

const ACTIONS = [
  ['symbols', 'Symbols', Tags],
  ['export', 'Export', Download],
  ['share', 'Share', Link2],
] as const;

export function Header(): ReactNode {
  const { name, machine, sampleCount, duration, hasTimes, bytes, choices, problems, isComplete } = useSummary();
  const event = useView('event') ?? '';
  const warnings = problems.filter(({ severity }) => severity === 'warning').length;
  const facts = isComplete
    ? [machine, plural(sampleCount, 'sample'), hasTimes && formatDuration(duration), formatBytes(bytes)]
    : [machine, formatBytes(bytes), 'first samples'];
  return (
    <header className="header row">
      <button type="button" className="row brand" title="Close this recording" onClick={closeWithUndo}>
        <Logo size={20} />
        Perflens
      </button>
      <h1 className="clip">{name}</h1>
      <span className="dim clip">{facts.filter(Boolean).join(' · ')}</span>
      {choices.length > 1 ? (
        <Select
          label="Event"
          value={event}
          choices={[
            ['', 'All events'],
            ...choices.map(
              ({ label, sampleCount: count, isPart }) =>
                [label, `${isPart ? '– ' : ''}${label} (${formatCount(count)})`] as const,
            ),
          ]}
          onChange={(chosen) => setView({ event: chosen })}
        />
      ) : (
        choices[0] && <code className="chip clip">{choices[0].label}</code>
      )}
      {warnings > 0 && (
        <button
          type="button"
          className="button quiet warnings"
          aria-label={plural(warnings, 'warning')}
          onClick={() => setView({ tab: 'recording' })}
        >
          <TriangleAlert size={15} /> {warnings}
        </button>
      )}
      <span className="spacer" />
      <Activity />
      {ACTIONS.map(([dialog, label, Icon]) => (
        <button
          key={dialog}
          type="button"
          className="button quiet"
          disabled={!isComplete}
          onClick={() => showDialog(dialog)}
        >
          <Icon size={15} /> {label}
        </button>
      ))}
      <ThemeButton />
      <IconButton label="Keys and expressions" icon={CircleHelp} onClick={() => showDialog('help')} />
    </header>
  );
}
