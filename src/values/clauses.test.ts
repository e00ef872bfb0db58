import { expect, test } from 'vitest';
import { joinClauses } from './clauses';

test.each([
  [undefined, 'a or b', 'a or b'],
  ['a and b', 'b', 'a and b'],
  ['a or b', 'b', '(a or b) and b'],
  ['a', 'a and b', 'a and b'],
  ['not (a and b and c)', 'b', 'not (a and b and c) and b'],
  ["x ~ '\\(' or x ~ '\\)'", 'b', "(x ~ '\\(' or x ~ '\\)') and b"],
  ['x == "a and b or c"', 'b', 'x == "a and b or c" and b'],
])('%s joined with %s', (filter, clause, joined) => {
  expect(joinClauses(filter, clause)).toBe(joined);
});
