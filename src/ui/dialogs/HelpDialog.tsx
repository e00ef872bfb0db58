import type { ReactNode } from 'react';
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
    ['Enter, Esc', 'Zoom in and out; Esc also clears the time range'],
    ['S', 'Show the frame’s samples'],
  ],
};

const EXAMPLES = [
  ['sym == "memcpy" and DX >= 4096', 'Compare; exact on 64 bits'],
  ['comm ~ "^work" or stack ~ "parse"', 'Regular expressions'],
  ['DI & 63 != 0', 'Arithmetic and bit operators'],
  ['AX.i32 < 0 and FLAGS.ZF', 'A reading, a bit field'],
  ['user.SP - intr.SP, arg3', 'A dump, an argument register'],
  ['any(isnan(YMM0.f32))', 'Over lanes; also all and count'],
  ['popcount(OPMASK1) < 4', 'Set bits'],
  ['offset == 0 and not kernel', 'At function entry, in user mode'],
];

export function HelpDialog(): ReactNode {
  return (
    <>
      {Object.entries(KEYS).map(([title, keys]) => (
        <section key={title} className="help">
          <h3>{title}</h3>
          <Facts facts={keys.map(([key, does]) => [key, does])} />
        </section>
      ))}
      <section className="help mono-terms">
        <h3>Expressions</h3>
        <Facts facts={EXAMPLES.map(([example, meaning]) => [example, meaning])} />
      </section>
    </>
  );
}
