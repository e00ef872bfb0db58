import type { ReactNode } from 'react';
import type { Summary } from '../../query/views/summary';
import { useSummary } from '../state/store';
import { Facts } from '../widgets/Layout';

const KEYS: Record<string, [keys: string, does: string][]> = {
  Anywhere: [
    ['1 – 5', 'Go to a view'],
    ['/', 'Edit the filter'],
    ['X', 'Clear the filter and the time range'],
    ['Alt ←', 'Undo a step (the browser’s Back)'],
    ['O', 'Open another file'],
    ['?', 'This list'],
    ['Tab, arrows', 'Move between lists and charts, and within one'],
  ],
  'Sample table': [
    ['Arrows, PgUp, PgDn, Home, End', 'Move'],
    ['Enter', 'Filter by the cell (or double-click it)'],
    ['S', 'Sort by the column'],
    ['Shift ← →', 'Resize the column'],
    ['C, Ctrl C', 'Copy the cell, or the row'],
  ],
  'Flame graph and timeline': [
    ['Arrows', 'Move between frames, or move the time range'],
    ['Shift ← →', 'Resize the time range'],
    ['Enter, Esc', 'Zoom in and out; a further Esc clears the time range'],
    ['S', 'Show the frame’s samples'],
  ],
};

/** In the names of the open recording, leaving out what it lacks. */
function examplesFor({ registers }: Summary): string[][] {
  const scalars = registers.filter(({ kind }) => kind === 'scalar');
  const inRole = (role: string): string | undefined => scalars.find(({ roles }) => roles.includes(role))?.source;
  const [first = scalars[0]?.source, third = first] = [inRole('arg1'), inRole('arg3')];
  const [vector, mask] = ['vector', 'mask'].map((kind) => registers.find((each) => each.kind === kind)?.source);
  const inBoth = scalars.find(({ dumps }) => dumps.length > 1)?.source;
  return [
    [`sym == "memcpy" and ${third ?? 'period'} >= 4096`, 'Compare; exact on 64 bits'],
    ['comm ~ "^work" or stack ~ "parse"', 'Regular expressions'],
    [`${first ?? 'ip'} & 63 != 0`, 'Arithmetic and bit operators'],
    first && [`${first}.i32 < 0`, 'The low bits, read as another type'],
    inRole('arg1') && ['arg1 == 0', 'An argument register'],
    inBoth && [`user.${inBoth} != intr.${inBoth}`, 'A register of one dump'],
    vector && [`any(isnan(${vector}.f32))`, 'Over lanes; also all and count'],
    mask && [`popcount(${mask}) < 4`, 'Set bits'],
    ['offset == 0 and not kernel', 'At function entry, in user mode'],
  ].filter((example) => Array.isArray(example));
}

export function HelpDialog(): ReactNode {
  return (
    <>
      {Object.entries(KEYS).map(([title, keys]) => (
        <section key={title} className="help">
          <h3>{title}</h3>
          <Facts facts={keys} />
        </section>
      ))}
      <section className="help mono-terms">
        <h3>Expressions</h3>
        <Facts facts={examplesFor(useSummary()).map(([example, meaning]) => [example, meaning])} />
      </section>
    </>
  );
}
