import type { Remote } from 'comlink';
import type { SymbolReport } from '../../query/opening/open';
import type { Summary } from '../../query/views/summary';
import { plural } from '../../values/units';
import type { Engine, Loaded, OpenRequest, PickedFile } from '../../worker/engine';
import { type Call, Connection } from './connection';
import { pickFiles } from './picker';
import { notify, showDialog, useStore, writeAddress } from './store';
import { decodeLink } from './view';

let current: Connection | undefined;
let spare: Connection | undefined;
let opened: { request: OpenRequest; name: string };
const marked = new Set<string>();

export const loadWorkspace = (): Promise<typeof import('../shell/Workspace')> => import('../shell/Workspace');

/** Fetches the rest of the app and starts a worker, so that both are there when a file arrives. */
export function warmUp(): void {
  spare ??= new Connection();
  loadWorkspace();
}

export function call<T>(start: (engine: Remote<Engine>, call: number) => Promise<T>): Call<T> {
  return (current as Connection).call(start);
}

export function cancelQuestions(): void {
  current?.cancelAll();
}

/** Records a `performance.mark` once for each file, when the next frame has been painted. */
export function markPainted(name: 'first-rows' | 'ready'): void {
  if (marked.has(name)) return;
  marked.add(name);
  requestAnimationFrame(() => setTimeout(() => performance.mark(`perflens:${name}`)));
}

function closeRecording(): void {
  current?.close();
  current = undefined;
  useStore.setState({
    summary: undefined,
    loading: undefined,
    busy: undefined,
    notices: [],
    dialog: undefined,
    closed: undefined,
  });
}

/** Closes the recording, and leaves nothing of it in the address. */
export function goHome(): void {
  closeRecording();
  useStore.setState({ view: {}, file: undefined });
  history.replaceState(null, '', location.pathname);
}

/** As `goHome`, but the start page offers the way back, since a click on the logo may be a slip. */
export function closeWithUndo(): void {
  writeAddress();
  const [{ view, file }, { href }] = [useStore.getState(), location];
  const undo = (): void => {
    history.replaceState(null, '', href);
    useStore.setState({ view, file });
    open(opened.request, opened.name, true);
  };
  const name = useStore.getState().summary?.name ?? opened.name;
  goHome();
  useStore.setState({ closed: { name, undo } });
}

function show(summary: Summary): void {
  useStore.setState(({ revision }) => ({ summary, revision: revision + 1 }));
}

/** A link from a local file holds only for that file. */
function checkLink(summary: Summary, isLocal: boolean, keepsView: boolean): void {
  const { file, view } = useStore.getState();
  const isOther = file !== undefined && file.fingerprint !== summary.fingerprint && !keepsView;
  useStore.setState({
    view: isOther ? {} : view,
    file: isLocal ? { name: summary.name, fingerprint: summary.fingerprint } : undefined,
  });
  if (isOther) {
    const apply = (): void => {
      useStore.setState({ view: { ...view, sample: undefined } });
      writeAddress();
    };
    notify({
      text: `This is not the file that the link was made from (${file.name}), so its view was not restored.`,
      action: { label: 'Use the view anyway', run: apply },
    });
  }
  writeAddress();
}

function firstFaults({ faults }: SymbolReport): string[] {
  return faults.length > 3
    ? [...faults.slice(0, 3), `${plural(faults.length - 3, 'more file')} could not be used.`]
    : faults;
}

export async function open(request: OpenRequest, name: string, keepsView = false): Promise<void> {
  performance.mark('perflens:open');
  marked.clear();
  closeRecording();
  warmUp();
  const connection = spare as Connection;
  [current, spare] = [connection, undefined];
  opened = { request, name };
  const arrive = (summary: Summary): void => {
    if (!useStore.getState().summary) checkLink(summary, request.files !== undefined, keepsView);
    show(summary);
  };
  connection.listener = {
    onFirstSamples: arrive,
    onProgress: (progress) =>
      useStore.setState(({ loading }) =>
        loading ? { loading: { name, progress: progress ?? loading.progress } } : { busy: progress },
      ),
  };
  const { arch, tab = 'samples' } = useStore.getState().view;
  useStore.setState({ loading: { name } });
  try {
    const loaded = await connection.call((engine, id) =>
      engine.open(id, { ...request, architecture: arch, wantsFirstSamples: tab === 'samples' }),
    ).result;
    if (current !== connection) return;
    useStore.setState({ loading: undefined });
    if (loaded) arrive(loaded.summary);
    if (loaded?.symbols) for (const text of firstFaults(loaded.symbols)) notify({ text });
  } catch (error) {
    if (current !== connection) return;
    closeRecording();
    notify({ text: (error as Error).message });
  }
}

function manifestUrl(): string | undefined {
  const path = document.querySelector<HTMLMetaElement>('meta[name="perflens-manifest"]')?.content;
  return path && new URL(path, location.href).href;
}

export function openFiles(files: readonly PickedFile[], keepsView = false): void {
  if (files.length === 0) return;
  if (!keepsView && (useStore.getState().summary || location.search)) goHome();
  open({ files }, files[0].name, keepsView);
}

/** Opens what the address names: `?url=`, or the manifest of a packed folder or the local server. */
export function openFromAddress(): void {
  const query = new URLSearchParams(location.search);
  const given = [query.getAll('url'), query.getAll('symbols')].map((urls) =>
    urls.map((url) => URL.parse(url, location.href)),
  );
  if (given.flat().some((url) => !url || !/^https?:$/.test(url.protocol))) {
    notify({ text: 'The link names a file by something other than an http or https address.' });
    return;
  }
  const [urls, symbolUrls] = given.map((list) => list.map(String));
  const isNewer = decodeLink(location.hash).isNewer;
  if (urls.length > 0) open({ urls, symbolUrls }, query.get('url') as string);
  else if (manifestUrl() && !useStore.getState().file) open({ manifestUrl: manifestUrl() }, 'the recording');
  if (isNewer) notify({ text: 'This link was made by a newer Perflens, so part of its view may be missing.' });
}

export function reportFailure(error: Error): void {
  if (error.name === 'Cancelled') return;
  const openAgain = (): void => {
    useStore.setState(({ view }) => ({ view: { ...view, sample: undefined, range: undefined } }));
    if (opened.request.files) pickFiles((files) => openFiles(files, true));
    else open(opened.request, opened.name, true);
  };
  notify({
    text: error.message,
    action: error.name === 'FileChangedError' ? { label: 'Open it again', run: openAgain } : undefined,
  });
}

async function reload(loading: Promise<Loaded>): Promise<SymbolReport | undefined> {
  const connection = current;
  const loaded = await loading.catch(reportFailure);
  if (!loaded || current !== connection) return undefined;
  show(loaded.summary);
  return loaded.symbols;
}

export async function addSymbols(files: readonly PickedFile[]): Promise<void> {
  const report = await reload(call<Loaded>((engine, id) => engine.addSymbols(id, files)).result);
  if (report?.added)
    opened.request = { ...opened.request, symbolFiles: [...(opened.request.symbolFiles ?? []), ...files] };
  // The panel says what each file was matched with, or why it was refused.
  showDialog(report && 'symbols');
  useStore.setState({ symbolFaults: report && firstFaults(report) });
}

export function applyArchitecture(name: string | undefined): void {
  reload(call<Loaded>((engine) => engine.setArchitecture(name)).result);
}

export function verifyFile(): void {
  if (useStore.getState().summary?.isComplete) current?.engine.verify().catch(reportFailure);
}
