import { partitionPoint } from '../../columns/arrays';
import type { Task } from '../../io/task';
import type { Recording } from '../../recording/recording';
import type { Analysis } from '../analysis';
import { type Cell, cellsOf } from '../expression/cells';
import { prepare } from '../expression/evaluate';
import type { Selection, Sort } from '../selection/selector';
import type { Checked } from './check';
import { check } from './check';

/** Names a sample by its record's position, which no sort or filter changes. A group's record has several rows. */
export function sampleKey({ samples: { position } }: Recording, row: number): string {
  let member = 0;
  while (position[row - member - 1] === position[row]) member++;
  return member ? `${position[row]}.${member}` : String(position[row]);
}

/** -1 if the recording has no such sample. */
export function rowOfKey({ samples, count }: Recording, key: string): number {
  const [position, member = 0] = key.split('.').map(Number);
  // Positions ascend, unless plain samples lie among compressed or joined ones.
  const likely = partitionPoint(count, (row) => samples.position[row] < position);
  const first = samples.position[likely] === position ? likely : samples.position.indexOf(position);
  return first >= 0 && first + member < count && samples.position[first + member] === position ? first + member : -1;
}

export interface Order {
  readonly selection: Selection;
  readonly sort?: Sort;
}

export interface Page {
  readonly total: number;
  readonly start: number;
  readonly columns: readonly Checked[];
  /** Asked for, as by a link from another file, and left out. */
  readonly unknownColumns: readonly string[];
  readonly rows: { readonly key: string; readonly cells: Cell[] }[];
}

export async function page(
  analysis: Analysis,
  question: Order & { columns: readonly string[]; start: number; count: number },
  task: Task,
): Promise<Page> {
  const { recording } = analysis;
  const { start } = question;
  const checked = await check(analysis, { sources: [...new Set(question.columns)] });
  const columns = checked.flatMap(({ source, error }) => (error ? [] : [source]));
  const ordered = await analysis.selector.first(start + question.count, question.selection, question.sort, task);
  const rows = ordered.subarray(start, start + question.count);
  const table = await cellsOf(await prepare(analysis, columns, task, { only: rows }), columns, rows);
  const time = columns.indexOf('time');
  table.forEach((cells, i) => {
    if (cells[time]?.text) cells[time].text = (recording.times.elapsed(rows[i]) / 1e9).toFixed(6);
  });
  return {
    total: (await analysis.selector.set(question.selection, task)).size,
    start,
    columns: checked.filter(({ error }) => !error),
    unknownColumns: question.columns.filter((source) => !columns.includes(source)),
    rows: table.map((cells, i) => ({ key: sampleKey(recording, rows[i]), cells })),
  };
}

/** The place of a sample in the table, or -1. */
export async function indexOfSample(
  analysis: Analysis,
  { selection, sort, key }: Order & { key: string },
  task: Task,
): Promise<number> {
  return (await analysis.selector.ordered(selection, sort, task)).indexOf(rowOfKey(analysis.recording, key));
}
