import type { ReactNode } from 'react';
import { roving } from './roving';

interface Props<T extends string> {
  readonly label: string;
  readonly value: T;
  /** Each choice, with its words if they are not the choice itself. */
  readonly choices: readonly (T | readonly [T, string])[];
  readonly onChange: (value: T) => void;
}

export function Segmented<T extends string>({ label, value, choices, onChange }: Props<T>): ReactNode {
  return (
    <fieldset className="segmented" aria-label={label} data-roving>
      {choices.map((choice) => {
        const [key, words] = typeof choice === 'string' ? [choice, choice] : choice;
        return (
          <button
            key={key}
            type="button"
            {...roving(key === value)}
            aria-pressed={key === value}
            onClick={() => onChange(key)}
          >
            {words}
          </button>
        );
      })}
    </fieldset>
  );
}

export function Select<T extends string>({ label, value, choices, onChange }: Props<T>): ReactNode {
  return (
    <select aria-label={label} title={label} value={value} onChange={({ target }) => onChange(target.value as T)}>
      {choices.map((choice) => {
        const [key, words] = typeof choice === 'string' ? [choice, choice] : choice;
        return (
          <option key={key} value={key}>
            {words}
          </option>
        );
      })}
    </select>
  );
}

export function Checkbox({
  label,
  isOn,
  onChange,
}: {
  label: string;
  isOn: boolean;
  onChange: (isOn: boolean) => void;
}): ReactNode {
  return (
    <label className="row checkbox">
      <input type="checkbox" checked={isOn} onChange={({ target }) => onChange(target.checked)} />
      {label}
    </label>
  );
}
