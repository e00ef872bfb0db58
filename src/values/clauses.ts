/** A string literal of the expression language. */
export function quoted(text: string): string {
  return JSON.stringify(text);
}

/** A printed float as a literal. Only one with a point is rounded to the lane's type, which matters past 256. */
export function floatLiteral(text: string): string {
  return /^-?\d{3,}$/.test(text) ? `${text}.0` : text;
}

/** An expression, in brackets unless it can stand beside an operator as it is. */
export function asOperand(source: string): string {
  return /^[\w.[\]]+(\([^()]*\))?$/.test(source) ? source : `(${source})`;
}

/** `user.AX` gives `AX`. */
export function withoutDump(source: string): string {
  return source.replace(/^(intr|user)\./, '');
}

const blanked = (text: string): string => '·'.repeat(text.length);

/** An expression of the same length, with its string literals blanked out. */
export function withoutStrings(source: string): string {
  return source.replace(/"(\\.|[^"\\])*"|'[^']*'/g, blanked);
}

/** The parts of a filter that must all hold. */
function termsOf(filter: string): string[] {
  let depth = 0;
  const outline = withoutStrings(filter).replace(/./gs, (character) => {
    depth += Number(character === '(') - Number(character === ')');
    return depth > 0 ? blanked(character) : character;
  });
  if (/\bor\b|\|\|/i.test(outline)) return [`(${filter})`];
  const cuts = [...outline.matchAll(/ and /g)].map(({ index }) => index);
  return [-' and '.length, ...cuts].map((cut, i) => filter.slice(cut + ' and '.length, cuts[i]));
}

/** A filter that passes what both do. */
export function joinClauses(filter: string | undefined, clause: string): string {
  const parts = [filter?.trim() ?? '', clause.trim()].filter(Boolean);
  return parts.length < 2 ? (parts[0] ?? '') : [...new Set(parts.flatMap(termsOf))].join(' and ');
}
