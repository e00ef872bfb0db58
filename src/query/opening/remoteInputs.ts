import { baseName } from '../../io/bytes';
import { InputError } from '../../io/errors';
import { localServerSource } from '../../io/localServerSource';
import { download } from '../../io/remote';
import type { InputFile } from '../../io/source';
import type { Spill } from '../../io/spill';
import type { Task } from '../../io/task';
import { plainFile } from '../../io/unwrap';
import type { Located, Locator } from '../../symbols/binder';
import { MANIFEST_VERSION, type Manifest, type ManifestFile } from './manifest';

export interface RemoteInputs {
  readonly inputs: InputFile[];
  readonly symbols: InputFile[];
  readonly architecture?: string;
  readonly locator?: Locator;
}

export async function fetchFile(url: string, spill: Spill, task: Task): Promise<InputFile> {
  return {
    name:
      baseName(new URL(url).pathname).replace(
        /(%[\da-f]{2})+/gi,
        (bytes) => new URLSearchParams(`a=${bytes}`).get('a') as string,
      ) || 'perf.data',
    source: await download(url, spill, task),
  };
}

/** What the manifest of a packed folder or of the local server lists. */
export async function fetchManifest(url: string, spill: Spill, task: Task): Promise<RemoteInputs> {
  if (url.startsWith('file:'))
    throw new InputError(
      'Drop this folder here to open it, or put it on a web server. A page on a disk may not read the files beside it.',
    );
  const response = await fetch(url, { cache: 'no-store' });
  if (!response.ok)
    throw new InputError(
      response.status === 412 ? await response.text() : `${url} could not be read (status ${response.status}).`,
    );
  const manifest: Manifest = await response.json();
  if (manifest.perflens > MANIFEST_VERSION) throw new InputError('This folder was packed by a newer Perflens.');
  const open = async ({ url: path, name, size }: ManifestFile): Promise<InputFile> => {
    const { href } = new URL(path, url);
    return {
      name,
      source: size === undefined ? await download(href, spill, task) : localServerSource(href, name, size),
    };
  };
  const locator: Locator = async ({ path, kind, buildId = '', inode = '', is32Bit, host }) => {
    const query = new URLSearchParams({ path, kind, buildId, inode: String(inode), is32Bit: String(is32Bit), host });
    const answer = await fetch(new URL(`${manifest.locator}?${query}`, url)).catch(() => undefined);
    const { files, refusal }: Located<ManifestFile> = answer?.ok ? await answer.json() : { files: [] };
    return {
      files: await Promise.all(files.map((file) => open(file).then(({ name, source }) => plainFile(name, source)))),
      refusal,
    };
  };
  const remote: RemoteInputs = {
    inputs: [],
    symbols: [],
    architecture: manifest.architecture,
    locator: manifest.locator ? locator : undefined,
  };
  for (const file of manifest.files) (file.isForSymbols ? remote.symbols : remote.inputs).push(await open(file));
  return remote;
}
