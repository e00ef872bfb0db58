const TAB_LOCK = 'perflens-tab';

/**
 * Makes the hosted app work offline. A new release waits until a page starts as the only tab, since an open tab
 * still loads its parts from the old release's cache.
 */
export async function keepOffline(): Promise<void> {
  navigator.locks.request(TAB_LOCK, { mode: 'shared' }, () => new Promise(() => {}));
  const registration = await navigator.serviceWorker.register('sw.js');
  const { held = [] } = await navigator.locks.query();
  if (!registration.waiting || held.filter(({ name }) => name === TAB_LOCK).length > 1) return;
  navigator.serviceWorker.addEventListener('controllerchange', () => location.reload());
  registration.waiting.postMessage({ type: 'SKIP_WAITING' });
}
