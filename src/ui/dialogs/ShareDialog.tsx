import type { ReactNode } from 'react';
import { plural } from '../../values/units';
import { appHtml } from '../state/appHtml';
import { saveBlob } from '../state/files';
import { call, reportFailure } from '../state/session';
import { showDialog, useStore, useSummary } from '../state/store';
import { encodeLink } from '../state/view';
import { Command } from '../widgets/Command';
import { Facts } from '../widgets/Layout';

const ABSENT = 'not in the file';
const isOnThisMachine = ['', 'localhost', '127.0.0.1', '[::1]'].includes(location.hostname);

export function ShareDialog(): ReactNode {
  const { name, registers, reveals } = useSummary();
  const [view, file] = [useStore((state) => state.view), useStore((state) => state.file)];
  const pack = async (): Promise<void> => {
    showDialog();
    const html = await appHtml(encodeLink({ view }));
    saveBlob(await call((engine, id) => engine.pack(id, html)).result, `${name}-site.zip`);
  };
  return (
    <>
      <h3>A link to this view</h3>
      <Command text={new URL(encodeLink({ view, file }), location.href).href} label="Copy the link" />
      <p className="dim">
        {isOnThisMachine
          ? 'This address works on this machine only. For someone else, save the site below.'
          : 'Whoever can reach this address sees the same view.'}{' '}
        {file && `The link does not hold the recording, so it asks for ${name}.`}
      </p>
      <h3>A site for any static host</h3>
      <p>
        Unzip it on any web server, and it opens on this view. It holds the app, the whole recording and its names, but
        no binaries, and so shows no instructions. Whoever can open it sees:
      </p>
      <Facts
        facts={[
          [
            'Register values',
            registers.length > 0
              ? `${plural(registers.length, 'register')} in each sample, which can hold keys and other data`
              : 'none',
          ],
          [
            'Stack copies',
            reveals.stackBytes > 0 ? `up to ${plural(reveals.stackBytes, 'byte')} of memory in each sample` : 'none',
          ],
          ['Paths', 'of every mapped file, with the names of threads and functions'],
          ['Command line', <code key="command">{reveals.commandLine || ABSENT}</code>],
          ['Host name', reveals.hostName || ABSENT],
        ]}
      />
      <div className="row">
        <span className="spacer" />
        <button type="button" className="button primary" onClick={() => pack().catch(reportFailure)}>
          Save the site as a zip
        </button>
      </div>
    </>
  );
}
