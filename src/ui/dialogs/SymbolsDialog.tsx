import type { ReactNode } from 'react';
import type { LibraryStatus } from '../../query/views/libraries';
import { shellWord } from '../../values/escape';
import { formatShare, plural } from '../../values/units';
import { addSymbols } from '../state/session';
import { useStore, useSummary } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Answered } from '../widgets/Answered';
import { Command } from '../widgets/Command';
import { FilePicker } from '../widgets/FilePicker';

const LIBRARIES_SHOWN = 100;
const NO_LIBRARY = '[unknown]';

function Library({
  library: { path, samples, unnamed, origin, isByName, refusal, command },
  total,
}: {
  library: LibraryStatus;
  total: number;
}): ReactNode {
  return (
    <section className="card" aria-label={path ?? NO_LIBRARY}>
      <div className="row">
        <code className="clip spacer" title={path}>
          {path ?? NO_LIBRARY}
        </code>
        <span className="number">
          {unnamed > 0
            ? `${formatShare(unnamed, total)} of samples unnamed`
            : samples > 0
              ? `${plural(samples, 'sample')}, all named`
              : 'in stacks only'}
        </span>
      </div>
      {!path && <p className="dim">The recording maps no code at these addresses, so no file can name them.</p>}
      {origin && (
        <p className="dim">
          From {origin}
          {isByName && '. There is no build id to check it by, so it was matched by name'}.
        </p>
      )}
      {refusal && (
        <p className="nan" role="alert">
          {refusal}
        </p>
      )}
      {(unnamed > 0 || !origin) && command && <Command text={command} />}
    </section>
  );
}

export function SymbolsDialog(): ReactNode {
  const { sampleCount, name, isFromPerf, buildIds } = useSummary();
  const faults = useStore(({ symbolFaults }) => symbolFaults);
  const canArchive = isFromPerf && buildIds.length > 0;
  const answer = useAnswer('libraries', {});
  return (
    <>
      <p>
        Drop binaries, debug files, vmlinux, kallsyms, perf-PID.map, a perf archive or a folder of them. They are read
        here and go nowhere. {canArchive && 'On the recording machine, this collects them all:'}
      </p>
      {canArchive && <Command text={`perf archive ${shellWord(name)}`} />}
      <div className="row">
        <FilePicker label="Add files" onPick={addSymbols} />
        <FilePicker label="Add a folder" isFolder onPick={addSymbols} />
      </div>
      {faults?.map((fault) => (
        <p key={fault} className="nan" role="alert">
          {fault}
        </p>
      ))}
      <Answered answer={answer}>
        {(libraries) => (
          <>
            {[...libraries.slice(0, LIBRARIES_SHOWN).entries()].map(([place, library]) => (
              <Library key={place} library={library} total={sampleCount} />
            ))}
            {libraries.length === 0 && (
              <p className="dim">No sample lies in a mapping that the recording lists, so there is nothing to name.</p>
            )}
          </>
        )}
      </Answered>
    </>
  );
}
