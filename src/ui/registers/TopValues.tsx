import type { ReactNode } from 'react';
import type { Bar } from '../../query/groups/tally';
import type { TopValues as Answer } from '../../query/registers/scalarProfile';
import { decimalOf } from '../../values/readings';
import { BarList } from '../widgets/Bars';

function inDecimal(text = ''): string | undefined {
  const decimal = decimalOf(text);
  return decimal && decimal.length > 1 ? `= ${decimal}` : undefined;
}

export function TopValues({
  top: { values, present },
  isBits,
  onPick,
}: {
  top: Answer;
  /** If so, the values mean nothing as numbers. */
  isBits?: boolean;
  onPick?: (bar: Bar) => void;
}): ReactNode {
  const bars = values.map((value) => ({
    ...value,
    label: value.text ?? '',
    note: isBits ? undefined : value.pointer ? `→ ${value.pointer}` : inDecimal(value.text),
  }));
  return <BarList bars={bars} whole={present.weight} onPick={onPick} />;
}
