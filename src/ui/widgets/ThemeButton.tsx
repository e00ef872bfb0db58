import { Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { toggleTheme, useIsDark } from '../state/theme';
import { IconButton } from './IconButton';

export function ThemeButton(): ReactNode {
  const isDark = useIsDark();
  return <IconButton label={isDark ? 'Light theme' : 'Dark theme'} icon={isDark ? Sun : Moon} onClick={toggleTheme} />;
}
