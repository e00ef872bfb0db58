import { useMemo } from 'react';
import { create } from 'zustand';
import type { Progress } from '../../io/task';
import type { Selection } from '../../query/selection/selector';
import type { Summary } from '../../query/views/summary';
import { joinClauses } from '../../values/clauses';
import { SAVED_VIEW } from './appHtml';
import { decodeLink, encodeLink, type Link, type View } from './view';

export type DialogName = 'columns' | 'symbols' | 'export' | 'share' | 'help';

export interface Notice {
  readonly text: string;
  readonly action?: { readonly label: string; readonly run: () => void };
}

export interface State {
  readonly view: View;
  /** The local file that is open, or that the address asks for. */
  readonly file?: Link['file'];
  readonly summary?: Summary;
  /** Rises whenever the same question may have a new answer. */
  readonly revision: number;
  readonly loading?: { readonly name: string; readonly progress?: Progress };
  /** Of the longest-running question. */
  readonly busy?: Progress;
  /** The one event that the view shows, where it leaves others out. */
  readonly weighedEvent?: string;
  readonly notices: readonly Notice[];
  readonly dialog?: DialogName;
  /** The recording that the user has just closed. */
  readonly closed?: { readonly name: string; readonly undo: () => void };
  /** Of the files that were last added, for as long as the dialog is open. */
  readonly symbolFaults?: readonly string[];
}

export const useStore = create<State>(() => ({
  ...decodeLink(location.hash || SAVED_VIEW || ''),
  revision: 0,
  notices: [],
}));

/** Changes to these are steps that Back undoes. */
const STEPS: readonly (keyof View)[] = ['tab', 'event', 'range', 'filter', 'register', 'zoom', 'sort'];
/** Browsers refuse more than a few history changes a second, and an arrow key makes thirty. */
const ADDRESS_DELAY_MS = 150;
let addressTimer: ReturnType<typeof setTimeout> | undefined;

export function writeAddress(): void {
  clearTimeout(addressTimer);
  const address = encodeLink(useStore.getState());
  // Each write costs the browser more than a frame.
  if (address !== location.hash) history.replaceState(null, '', address);
}

export function setView(change: View): void {
  const { view } = useStore.getState();
  const isStep = STEPS.some(
    (key) => key in change && JSON.stringify(change[key] || '') !== JSON.stringify(view[key] || ''),
  );
  if (isStep) writeAddress();
  useStore.setState({ view: { ...view, ...change } });
  clearTimeout(addressTimer);
  if (isStep) history.pushState(null, '', encodeLink(useStore.getState()));
  else addressTimer = setTimeout(writeAddress, ADDRESS_DELAY_MS);
}

export function followAddress(): void {
  clearTimeout(addressTimer);
  const { view, file } = decodeLink(location.hash);
  const state = useStore.getState();
  // An entry from before this recording was opened is the view of another file.
  if (state.summary && file && file.fingerprint !== state.summary.fingerprint) {
    notify({
      text: `That link was made from another file, ${file.name}. Open that file to see its view.`,
    });
    writeAddress();
  } else {
    useStore.setState(state.summary ? { view } : { view, file });
  }
}

/** Adds a clause to the filter. On the way to the table it keeps to the event whose samples were counted. */
export function narrow(clause: string, more: View = {}): void {
  const { view, weighedEvent } = useStore.getState();
  const event = (more.tab === 'samples' && weighedEvent) || view.event;
  setView({ filter: joinClauses(view.filter, clause), event, ...more });
}

export function notify(notice: Notice): void {
  useStore.setState(({ notices }) => ({
    notices: [...notices.filter(({ text }) => text !== notice.text), notice].slice(-5),
  }));
}

export function dismiss(notice: Notice): void {
  useStore.setState(({ notices }) => ({ notices: notices.filter((each) => each !== notice) }));
}

export function showDialog(dialog?: DialogName): void {
  useStore.setState({ dialog, symbolFaults: undefined });
}

export function useView<Key extends keyof View>(key: Key): View[Key] {
  return useStore(({ view }) => view[key]);
}

/** For views that are shown only with a recording. */
export function useSummary(): Summary {
  return useStore(({ summary }) => summary) as Summary;
}

export function useSelection(): Selection {
  const [event = '', filter = '', range] = [useView('event'), useView('filter'), useView('range')];
  return useMemo(() => ({ event, filter, range }), [event, filter, range]);
}
