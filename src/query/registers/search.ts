import { spelling } from '../../arch';
import type { Task } from '../../io/task';
import type { Analysis } from '../analysis';
import { prepare } from '../evaluate';
import { ExpressionError, parse } from '../expression/parse';
import type { Selection } from '../selection';
import type { Bar } from './histogram';

/** The readings in which a number can hide. */
function clausesFor({ catalog }: Analysis, text: string): { label: string; clause: string }[] {
  const syntax = parse(text.replace(/^-/, ''));
  if (syntax.type !== 'literal' || typeof syntax.value === 'string')
    throw new ExpressionError('Give a number, such as 0xdeadbeef, -1 or 0.5.', syntax);
  const isFloat = typeof syntax.value === 'number';
  const isNarrow = syntax.value < 2 ** 32;
  const sign = text.startsWith('-') ? 'i' : 'u';
  const laneTypes = isFloat ? ['f32', 'f64'] : [`${sign}64`, ...(isNarrow ? [`${sign}32`] : [])];
  const scalarTypes = isFloat ? ['.f32', '.f64'] : sign === 'i' && isNarrow ? ['', '.i32'] : [''];
  return catalog.all.flatMap(({ name, kind, qwords, dumps }) =>
    [...dumps].flatMap((dump) => {
      const source = (dumps.size > 1 ? `${dump}.` : '') + spelling(name);
      return kind === 'vector' || qwords > 1
        ? laneTypes.map((type) => ({ label: `${source}.${type}`, clause: `any(${source}.${type} == ${text})` }))
        : scalarTypes.map((type) => ({ label: source + type, clause: `${source}${type} == ${text}` }));
    }),
  );
}

/** The registers and lanes that hold a value, with the number of selected samples in which they do. */
export async function findValue(
  analysis: Analysis,
  { selection, text }: { selection: Selection; text: string },
  task: Task,
): Promise<Bar[]> {
  const places = clausesFor(analysis, text.trim());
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
  return places
    .map((place, i) => ({ ...place, samples: counts[i], weight: counts[i] }))
    .filter(({ samples }) => samples > 0)
    .sort((a, b) => b.samples - a.samples);
}
