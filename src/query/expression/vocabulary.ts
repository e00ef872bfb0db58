import { closest, distance } from 'fastest-levenshtein';
import { spelling } from '../../arch';
import type { Analysis } from '../analysis';
import { SAMPLE_NAMES } from './sampleNames';

export const FUNCTIONS: Record<string, string> = {
  any: 'true in some lane',
  all: 'true in every lane',
  count: 'lanes in which it is true',
  isnan: 'is NaN',
  isinf: 'is infinite',
  issubnormal: 'is subnormal',
  popcount: 'set bits',
  has: 'the sample has the value',
  lanetype: 'what a vector holds at this instruction',
  region: 'what a value points into',
  under: 'the stack starts with these functions',
  above: 'the stack ends with these functions, innermost first',
};

/** What `perf record` needs for a name to have values. */
export const RECORD_OPTIONS = new Map([
  ['addr', '-d'],
  ['phys_addr', '--phys-data'],
  ['weight', '-W'],
  ['cpu', '--sample-cpu'],
  ['caller', '-g'],
]);

export interface Word {
  readonly name: string;
  readonly about: string;
  readonly group: 'sample' | 'register' | 'alias' | 'function';
}

/** The names that mean something in this recording. */
export function vocabulary({ recording, catalog, fields }: Analysis): Word[] {
  const has = (kind: string): boolean => catalog.all.some((register) => register.kind === kind);
  const word = (group: Word['group'], name: string, about: string): Word => ({ group, name, about });
  return [
    ...[...SAMPLE_NAMES]
      .filter(([, { field }]) => !field || recording.events.some(({ attr }) => attr.fields.has(field)))
      .map(([name, { about }]) => word('sample', name, about)),
    ...[...fields.keys()].map((name) =>
      word('sample', name, name.startsWith('field.') ? 'tracepoint field' : 'sample field'),
    ),
    ...catalog.all.map((register) =>
      word('register', spelling(register.name), catalog.rolesOf(register).join(', ') || `${register.kind} register`),
    ),
    ...catalog.all.flatMap((register) =>
      catalog
        .rolesOf(register)
        .filter((role) => role.startsWith('arg'))
        .map((role) => word('alias', role, register.name)),
    ),
    ...(has('scalar') ? [word('alias', 'reg', 'every scalar register')] : []),
    ...(has('vector') ? [word('alias', 'vec', 'every vector register')] : []),
    ...Object.entries(FUNCTIONS).map(([name, about]) => word('function', name, about)),
  ];
}

export function nearest(name: string, candidates: readonly string[]): string | undefined {
  const lower = candidates.map((candidate) => candidate.toLowerCase());
  const typed = name.toLowerCase().slice(0, 64);
  const best = lower.find((each) => each.length > 2 && typed.startsWith(each)) ?? closest(typed, lower) ?? '';
  return typed.startsWith(best) || distance(typed, best) <= Math.max(1, typed.length / 3 + 0.5)
    ? candidates[lower.indexOf(best)]
    : undefined;
}
