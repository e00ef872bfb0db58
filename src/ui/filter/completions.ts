import { ARCHITECTURES } from '../../arch';
import type { Summary } from '../../query/views/summary';
import { withoutStrings } from '../../values/clauses';
import { LANE_TYPES } from '../../values/lanes';

export interface Completion {
  readonly name: string;
  readonly about: string;
  /** The whole text once it is taken, and where the caret then stands. */
  readonly text: string;
  readonly caret: number;
}

const SHOWN = 8;

function candidatesAfter(owner: string | undefined, { words, registers }: Summary): { name: string; about: string }[] {
  if (owner === undefined) {
    const dumps = [...new Set(registers.flatMap((register) => register.dumps))].map((dump) => ({
      name: `${dump}.`,
      about: 'a register of this dump',
    }));
    return [...words.map((word) => (word.group === 'function' ? { ...word, name: `${word.name}(` } : word)), ...dumps];
  }
  if (owner === 'field')
    return words.flatMap(({ name, about }) =>
      name.startsWith('field.') ? [{ name: name.slice('field.'.length), about }] : [],
    );
  if (owner === 'intr' || owner === 'user')
    return registers
      .filter(({ dumps }) => dumps.includes(owner))
      .map(({ source, roles }) => ({ name: source, about: roles.join(', ') }));
  const name = registers.find(({ source }) => source.toLowerCase() === owner.toLowerCase())?.name ?? '';
  const bitFields = ARCHITECTURES.flatMap((architecture) => architecture.bitFields[name] ?? []);
  return [
    ...bitFields.map((field) => ({ name: field.name, about: `bit ${field.shift}` })),
    ...LANE_TYPES.map((type) => ({ name: type, about: 'read as this type' })),
  ];
}

/** The names of this recording that the word before the caret could become. */
export function completionsAt(text: string, caret: number, summary: Summary): Completion[] {
  const before = text.slice(0, caret);
  const [, owner, typed = ''] = /(?:^|[^\w.])(?:(?:\w+\.)*?([a-z]\w*)\.)?([a-z_]\w*)?$/i.exec(before.slice(-200)) ?? [];
  const isInText = /["']/.test(withoutStrings(before));
  if (isInText || (!typed && !owner) || /^(and|or|not)$/i.test(typed)) return [];
  const start = caret - typed.length;
  const found = candidatesAfter(owner, summary).filter(({ name }) =>
    name.toLowerCase().startsWith(typed.toLowerCase()),
  );
  if (found.length === 1 && found[0].name.length === typed.length) return [];
  return found.slice(0, owner ? 2 * SHOWN : SHOWN).map(({ name, about }) => ({
    name,
    about,
    text: text.slice(0, start) + name + text.slice(caret).replace(/^\w+/, ''),
    caret: start + name.length,
  }));
}
