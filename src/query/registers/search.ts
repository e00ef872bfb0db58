import { spelling } from '../../arch';
import type { Task } from '../../io/task';
import type { LaneType } from '../../values/lanes';
import type { Analysis } from '../analysis';
import { prepare } from '../expression/evaluate';
import { ExpressionError, parse } from '../expression/parse';
import type { Bar } from '../groups/tally';
import type { Selection } from '../selection/selector';

interface Place {
  readonly source: string;
  readonly type: string;
  readonly label: string;
  readonly clause: string;
}

/** The types that can hold a number exactly, the widest integer first. */
function typesFor(text: string): LaneType[] {
  const syntax = parse(text.replace(/^-/, ''));
  if (syntax.type !== 'literal' || typeof syntax.value === 'string')
    throw new ExpressionError('Give a number, such as 0xdeadbeef, -1 or 0.5.', syntax);
  const { value } = syntax;
  if (typeof value === 'number') return ['f32', 'f64'];
  const isNegative = text.startsWith('-');
  const fits = (bits: number): boolean => (isNegative ? value <= 2 ** (bits - 1) : value < 2 ** bits);
  const integers = [64, ...[32, 16, 8].filter(fits)].map((bits) => `${isNegative ? 'i' : 'u'}${bits}` as LaneType);
  // A zero has the same bits in every type, and hex stands for bits.
  if (!/^-?[1-9][\d_]*$/.test(text) || !Number.isSafeInteger(Number(value))) return integers;
  return [...integers, ...(Math.fround(Number(value)) === Number(value) ? (['f32'] as const) : []), 'f64'];
}

function placesFor({ catalog }: Analysis, text: string): Place[] {
  const types = typesFor(text);
  // A scalar is one number, or a float or a negative int in its low bits.
  const scalarTypes = types.filter((type) => /^f|64|i32/.test(type));
  return catalog.all.flatMap(({ name, kind, qwords, dumps }) =>
    [...dumps].flatMap((dump) => {
      const source = (dumps.size > 1 ? `${dump}.` : '') + spelling(name);
      const hasLanes = kind === 'vector' || qwords > 1;
      return (hasLanes ? types : scalarTypes).map((type) => {
        const label = hasLanes || !/[iu]64/.test(type) ? `${source}.${type}` : source;
        return { source, type, label, clause: hasLanes ? `any(${label} == ${text})` : `${label} == ${text}` };
      });
    }),
  );
}

/** The registers and lanes that hold a value, with the number of selected samples in which they do. */
export async function findValue(
  analysis: Analysis,
  { selection, text }: { selection: Selection; text: string },
  task: Task,
): Promise<Bar[]> {
  const places = placesFor(analysis, text.trim());
  const program = await prepare(
    analysis,
    places.map(({ clause }) => clause),
    task,
  );
  const counts = new Float64Array(places.length);
  await program.run(await analysis.selector.rows(selection, task), (batch) => {
    program.nodes.forEach((node, place) => {
      const { low } = node.evaluate(batch, 0);
      for (let i = 0; i < batch.rows.length; i++) counts[place] += low[i];
    });
  });
  // Where a wide integer holds the value, so does its narrow low part, which tells nothing more.
  const isImplied = (i: number): boolean =>
    places[i].type[0] !== 'f' && places[i - 1]?.source === places[i].source && counts[i - 1] === counts[i];
  return places
    .map(({ label, clause }, i) => ({ label, clause, samples: counts[i], weight: counts[i] }))
    .filter(({ samples }, i) => samples > 0 && !isImplied(i))
    .sort((a, b) => b.samples - a.samples);
}
