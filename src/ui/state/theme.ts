import { create } from 'zustand';

const STORAGE_KEY = 'perflens.theme';
const system = matchMedia('(prefers-color-scheme: dark)');

function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    // Where cookies are blocked, even the name throws.
    return undefined;
  }
}

const isDarkNow = (): boolean => (storage()?.getItem(STORAGE_KEY) ?? (system.matches ? 'dark' : 'light')) === 'dark';

export const useIsDark = create<boolean>(isDarkNow);

function apply(isDark: boolean): void {
  document.documentElement.style.colorScheme = isDark ? 'dark' : 'light';
  useIsDark.setState(isDark, true);
}

export function followTheme(): void {
  apply(isDarkNow());
  system.addEventListener('change', () => apply(isDarkNow()));
}

/** Choosing the system's own theme goes back to following it. */
export function toggleTheme(): void {
  const isDark = !useIsDark.getState();
  if (isDark === system.matches) storage()?.removeItem(STORAGE_KEY);
  else storage()?.setItem(STORAGE_KEY, isDark ? 'dark' : 'light');
  apply(isDark);
}
