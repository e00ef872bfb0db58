import type { KeyboardEvent } from 'react';

const STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowUp: -1,
  ArrowRight: 1,
  ArrowDown: 1,
  Home: -Infinity,
  End: Infinity,
  PageUp: -10,
  PageDown: 10,
};

/**
 * The props of a button in a list that is one stop for Tab, and within which the arrow keys move.
 * The list is the nearest element marked `data-roving`; in one of several columns, that gives their number.
 */
export function roving(isFirst: boolean): {
  tabIndex: number;
  'data-item': true;
  onKeyDown: (event: KeyboardEvent<HTMLElement>) => void;
} {
  return { tabIndex: isFirst ? 0 : -1, 'data-item': true, onKeyDown: moveFocus };
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const list = event.currentTarget.closest<HTMLElement>('[data-roving]');
  if (!list || !(event.key in STEPS) || event.altKey) return;
  const items = [...list.querySelectorAll<HTMLElement>('[data-item]')];
  const step = STEPS[event.key] * (/Up|Down/.test(event.key) ? Number(list.dataset.roving) || 1 : 1);
  items[Math.max(0, Math.min(items.length - 1, items.indexOf(event.currentTarget) + step))].focus();
  event.preventDefault();
}
