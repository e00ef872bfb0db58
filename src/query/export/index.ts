import { spelling } from '../../arch';
import type { Task } from '../../io/task';
import { asOperand } from '../../values/clauses';
import { printable } from '../../values/escape';
import type { Analysis } from '../analysis';
import { compilerFor } from '../expression/compile';
import { prepare } from '../expression/evaluate';
import { vocabulary } from '../expression/vocabulary';
import type { Selection } from '../selection/selector';
import type { Order } from '../views/table';
import { weigh } from '../views/weighing';
import { writeColumnsAsText } from './columnsAsText';
import { writeSamplesAsJson } from './samplesAsJson';
import { TextSink, type Write } from './textSink';

export const EXPORT_FORMATS = ['jsonl', 'csv', 'parquet', 'folded'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export interface ExportRequest extends Order {
  readonly format: ExportFormat;
  /** Every field and register, if not given. */
  readonly columns?: readonly string[];
}

function everyColumn(analysis: Analysis): string[] {
  const known = new Set(vocabulary(analysis).map(({ name }) => name));
  return [
    ...['event', 'time', 'comm', 'pid', 'tid', 'cpu', 'period', 'ip', 'dso', 'sym'].filter((name) => known.has(name)),
    ...[...analysis.fields.values()].flatMap(({ key, isList }) => (isList ? [] : [key])),
    ...(['intr', 'user'] as const).flatMap((dump) =>
      analysis.catalog.all.flatMap(({ name, dumps }) => (dumps.has(dump) ? [`${dump}.${spelling(name)}`] : [])),
    ),
  ];
}

/** An expression with lanes becomes one column for each. */
async function flatten(analysis: Analysis, sources: readonly string[]): Promise<string[]> {
  const compiler = await compilerFor(analysis, sources);
  return [...new Set(sources)].flatMap((source) => {
    const { lanes, isWhole } = compiler.value(source);
    return lanes === undefined || isWhole
      ? [source]
      : Array.from({ length: lanes }, (_, lane) => `${asOperand(source)}[${lane}]`);
  });
}

async function writeFolded(analysis: Analysis, selection: Selection, sink: TextSink, task: Task): Promise<void> {
  const { tree, self } = await weigh(analysis, selection, task);
  // Functions of one name in different libraries fold into one line.
  const lines = new Map<string, number>();
  for (let node = 1; node < tree.count; node++) {
    if (self.samples[node] === 0) continue;
    const path = tree
      .path(node)
      .map((label) => label.replaceAll(';', ':'))
      .join(';');
    lines.set(path, (lines.get(path) ?? 0) + self.weights[node]);
  }
  for (const path of [...lines.keys()].sort()) {
    sink.text(`${printable(path)} ${BigInt(lines.get(path) as number)}\n`);
    await sink.flushIfFull();
  }
}

export async function exportSamples(
  analysis: Analysis,
  { selection, sort, format, columns }: ExportRequest,
  write: Write,
  task: Task,
): Promise<void> {
  const sink = new TextSink(write);
  if (format === 'folded') {
    await writeFolded(analysis, selection, sink, task);
    return sink.flush();
  }
  const sources = await flatten(analysis, columns ?? (format === 'jsonl' ? [] : everyColumn(analysis)));
  const rows = await analysis.selector.ordered(selection, sort, task);
  if (sources.length === 0) {
    await writeSamplesAsJson(analysis, rows, sink, task);
    return sink.flush();
  }
  const program = await prepare(analysis, sources, task);
  const flat = program.nodes.map((node, i) => ({ name: sources[i], node }));
  const onProgress = (done: number): Promise<void> => task.step('Exporting', done, rows.length);
  if (format === 'parquet')
    return (await import('./columnsAsParquet')).writeColumnsAsParquet(program, flat, rows, write, onProgress);
  await writeColumnsAsText(program, flat, rows, sink, format === 'jsonl', onProgress);
  return sink.flush();
}
