import type { ReactNode } from 'react';
import { setView, useView } from '../state/store';

export function SearchBox({ label }: { label: string }): ReactNode {
  const search = useView('search') ?? '';
  return (
    <input
      type="search"
      className="field search"
      aria-label={label}
      placeholder={label}
      value={search}
      onKeyDown={({ key, currentTarget }) =>
        key === 'ArrowDown' && currentTarget.closest('.pane')?.querySelector<HTMLElement>('tbody [data-item]')?.focus()
      }
      onChange={({ target }) => setView({ search: target.value })}
    />
  );
}
