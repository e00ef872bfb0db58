import { useEffect } from 'react';
import { setView, showDialog, useStore } from '../state/store';
import { TABS } from '../state/view';

const ACTIONS: Record<string, () => void> = {
  '?': () => showDialog('help'),
  '/': () => document.getElementById('filter')?.focus(),
  o: () => document.getElementById('open-files')?.click(),
  x: () => setView({ filter: undefined, range: undefined }),
  ...Object.fromEntries(TABS.map((tab, i) => [String(i + 1), () => setView({ tab })])),
};

export function useShortcuts(): void {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const isTyping = (event.target as Element).closest('input:not([type="checkbox"]), select');
      if (
        isTyping ||
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        useStore.getState().dialog ||
        !ACTIONS[event.key]
      )
        return;
      event.preventDefault();
      ACTIONS[event.key]();
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}
