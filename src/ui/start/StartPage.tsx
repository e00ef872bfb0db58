import { FileUp, Lock, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { IS_SINGLE_FILE } from '../state/appHtml';
import { goHome, openFiles } from '../state/session';
import { useStore } from '../state/store';
import { encodeLink } from '../state/view';
import { Command } from '../widgets/Command';
import { FilePicker } from '../widgets/FilePicker';
import { Logo } from '../widgets/Logo';
import { Notices } from '../widgets/Notices';
import { ProgressLine } from '../widgets/ProgressLine';
import { ThemeButton } from '../widgets/ThemeButton';
import { DEMOS } from './demos';
import './start.css';

const RECIPES = [
  ['Registers at each sample', 'perf record -g -I --user-regs ./app'],
  ['Whole stacks without frame pointers', 'perf record --call-graph dwarf ./app'],
  ['Vectors and masks (Linux 7.4, Intel)', 'perf record -e cycles -Iax,zmm,opmask ./app'],
];

function DropZone(): ReactNode {
  const [loading, file] = [useStore((state) => state.loading), useStore((state) => state.file)];
  const closed = useStore((state) => state.closed);
  if (loading) {
    return (
      <section className="drop-zone" aria-label="Opening">
        <strong className="clip">Opening {loading.name}</strong>
        <ProgressLine progress={loading.progress} onCancel={goHome} />
      </section>
    );
  }
  return (
    <section className="drop-zone" aria-label="Open a recording">
      <FileUp size={28} strokeWidth={1.5} className="dim" />
      <strong>
        {file ? `This link shows a view of ${file.name}. Drop that file here.` : 'Drop a perf.data file anywhere'}
      </strong>
      <div className="row">
        <button type="button" className="button primary" onClick={() => document.getElementById('open-files')?.click()}>
          Choose files
        </button>
        <FilePicker label="Choose a folder" isFolder onPick={openFiles} />
        {closed && (
          <button type="button" className="button reopen" onClick={closed.undo}>
            <Undo2 size={15} /> <span className="clip">Back to {closed.name}</span>
          </button>
        )}
        {file && (
          <button type="button" className="button" onClick={goHome}>
            Start afresh
          </button>
        )}
      </div>
      <span className="dim">Compressed or archived is fine. Add binaries or kallsyms for names.</span>
    </section>
  );
}

export function StartPage(): ReactNode {
  return (
    <main className="start">
      <header className="row">
        <Logo size={30} />
        <h1>Perflens</h1>
        <span className="spacer" />
        <ThemeButton />
      </header>
      <p className="lead">
        Read, filter and chart every register in a Linux perf recording.{' '}
        <span className="dim">
          <Lock size={14} /> The file stays on this machine.
        </span>
      </p>
      <Notices />
      <DropZone />
      {!IS_SINGLE_FILE && (
        <section>
          <h2>Or try a demo</h2>
          <div className="demos">
            {DEMOS.map(({ file, title, about, origin, tab }) => (
              <a key={file} className="demo" href={`?url=demos/${file}.zip${tab ? encodeLink({ view: { tab } }) : ''}`}>
                <strong>{title}</strong>
                <span>{about}</span>
                <small className="dim">{origin}</small>
              </a>
            ))}
          </div>
        </section>
      )}
      <section>
        <h2>Record registers</h2>
        <div className="recipes">
          {RECIPES.map(([purpose, command]) => (
            <div key={command}>
              <span className="dim">{purpose}</span>
              <Command text={command} />
            </div>
          ))}
        </div>
      </section>
    </main>
  );
}
