import { useStore } from './store';

const TAB_LOCK = 'perflens-tab';
/** If the old release is asked for an icon or a font while it steps down, Chromium keeps it on for a long while. */
const QUIET_AFTER_MS = 700;

/** A reload would close it. */
function hasLocalFile(): boolean {
  const { summary, loading } = useStore.getState();
  return (summary ?? loading) !== undefined && !location.search;
}

/**
 * Makes the hosted app work offline. A new release waits until a page starts as the only tab, since an open tab
 * still loads its parts from the old release's cache.
 */
export async function keepOffline(): Promise<void> {
  navigator.locks.request(TAB_LOCK, { mode: 'shared' }, () => new Promise(() => {}));
  const { waiting } = await navigator.serviceWorker.register('sw.js');
  if (!waiting) return;
  await new Promise((resolve) => setTimeout(resolve, QUIET_AFTER_MS));
  const { held = [] } = await navigator.locks.query();
  if (hasLocalFile() || held.filter(({ name }) => name === TAB_LOCK).length > 1) return;
  navigator.serviceWorker.addEventListener('controllerchange', () => hasLocalFile() || location.reload());
  waiting.postMessage({ type: 'SKIP_WAITING' });
}
