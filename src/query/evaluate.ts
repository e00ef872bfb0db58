import type { Task } from '../io/task';
import { asOperand, floatLiteral, quoted } from '../values/clauses';
import { decimalOfWords, hexOfWords } from '../values/format';
import { classOfFloat, DOUBLE, formatFloat, type LaneClass } from '../values/lanes';
import type { Analysis } from './analysis';
import { compilerFor } from './expression/compile';
import type { Node, Values } from './expression/node';
import type { Batch } from './scan';

/** Compiled expressions, with all that they need loaded. */
export interface Program {
  readonly nodes: Node[];
  run(rows: Uint32Array, visit: (batch: Batch) => Promise<void> | void): Promise<void>;
}

interface PrepareOptions {
  readonly asFilter?: boolean;
  /** The few rows that it will run on, so that the code of the others need not be found. */
  readonly only?: Uint32Array;
}

export async function prepare(
  analysis: Analysis,
  sources: readonly string[],
  task: Task,
  { asFilter, only }: PrepareOptions = {},
): Promise<Program> {
  const compiler = await compilerFor(analysis, sources);
  const nodes = sources.map((source) => (asFilter ? compiler.condition(source) : compiler.value(source)));
  const { wanted, needs } = compiler;
  if (wanted.has('leaves')) needs.leaves = await analysis.leaves(task, only);
  if (wanted.has('tree')) needs.tree = await analysis.callTree(task);
  if (wanted.has('laneTypes')) needs.laneTypes = await analysis.laneTypes(task);
  return { nodes, run: (rows, visit) => analysis.scanner.scan(rows, [...compiler.fields.values()], task, visit) };
}

const scratch = new Float64Array(1);
const scratchWords = new Uint32Array(scratch.buffer);

/** Puts a float's bits in `low` and `high`, so that every kind of value can be grouped and sorted by its words. */
export function wordsOf(node: Node, batch: Batch, lane = 0): Values {
  const values = node.evaluate(batch, lane);
  if (node.kind !== 'float') return values;
  for (let i = 0; i < batch.rows.length; i++) {
    const isNan = Number.isNaN(values.real[i]);
    scratch[0] = values.real[i];
    values.low[i] = isNan ? 0 : scratchWords[0];
    values.high[i] = isNan ? 0x7ff80000 : scratchWords[1];
  }
  return values;
}

/** An expression's value for each of some rows, in their order. */
export interface ValueColumn {
  readonly node: Node;
  readonly low: Uint32Array;
  readonly high: Uint32Array;
  readonly has: Uint8Array;
}

export async function evaluateColumns(
  analysis: Analysis,
  rows: Uint32Array,
  sources: readonly string[],
  task: Task,
): Promise<ValueColumn[]> {
  const program = await prepare(analysis, sources, task);
  const columns = program.nodes.map((node) => ({
    node,
    low: new Uint32Array(rows.length),
    high: new Uint32Array(rows.length),
    has: new Uint8Array(rows.length),
  }));
  await program.run(rows, (batch) => {
    for (const column of columns) {
      const values = wordsOf(column.node, batch);
      for (const key of ['low', 'high', 'has'] as const)
        column[key].set(values[key].subarray(0, batch.rows.length), batch.start);
    }
  });
  return columns;
}

export async function evaluateColumn(
  analysis: Analysis,
  rows: Uint32Array,
  source: string,
  task: Task,
): Promise<ValueColumn> {
  return (await evaluateColumns(analysis, rows, [source], task))[0];
}

function formatValue(node: Node, { low, high, real }: Values, i: number, asHex = false): string {
  if (node.kind === 'text') return node.strings?.[low[i]] ?? '';
  if (node.kind === 'bool') return low[i] ? 'true' : 'false';
  if (node.kind === 'float') return formatFloat(real[i], node.format);
  return asHex || (node.style ?? 'hex') === 'hex'
    ? hexOfWords(low[i], high[i])
    : decimalOfWords(low[i], high[i], node.signed ?? false);
}

/** A value as it is shown. It has no text where it is absent. */
export interface Cell {
  text?: string;
  /** The filter that selects this value. */
  clause?: string;
  lanes?: { text: string; kind: LaneClass }[];
}

function clauseOf(source: string, node: Node, text: string | undefined): string {
  if (text === undefined) return `not has(${source})`;
  if (node.kind === 'bool') return text === 'true' ? asOperand(source) : `not ${asOperand(source)}`;
  if (node.kind === 'text')
    return source === 'stack'
      ? `under(${text.split(';').map(quoted).join(', ')})`
      : `${asOperand(source)} == ${quoted(text)}`;
  return text === 'NaN'
    ? `isnan(${source})`
    : `${asOperand(source)} == ${node.kind === 'float' ? floatLiteral(text) : text}`;
}

export function cellsOfBatch(node: Node, source: string, batch: Batch, asHex = false): Cell[] {
  const cells = Array.from(batch.rows, (): Cell => ({}));
  for (let lane = 0; lane < (node.lanes ?? 1); lane++) {
    const values = node.evaluate(batch, lane);
    cells.forEach((cell, i) => {
      const text = values.has[i] ? formatValue(node, values, i, asHex) : undefined;
      if (node.lanes === undefined) Object.assign(cell, { text, clause: clauseOf(source, node, text) });
      else if (text === undefined) return;
      else if (node.isWhole) cell.text = text.slice(2).padStart(16, '0') + (cell.text ?? '');
      else {
        cell.lanes ??= [];
        cell.lanes.push({
          text,
          kind:
            node.kind === 'float'
              ? classOfFloat(values.real[i], node.format ?? DOUBLE)
              : /^0(x0)?$/.test(text)
                ? 'zero'
                : 'normal',
        });
      }
    });
  }
  for (const cell of cells) {
    if (cell.lanes) cell.text = cell.lanes.map(({ text }) => text).join(' ');
    else if (node.isWhole && cell.text) cell.text = `0x${cell.text.replace(/^0+(?=.)/, '')}`;
  }
  return cells;
}

/** The cells of a few rows, row by row. */
export async function cellsOf(
  program: Program,
  sources: readonly string[],
  rows: Uint32Array,
  asHex = false,
): Promise<Cell[][]> {
  const table = Array.from(rows, (): Cell[] => []);
  await program.run(rows, (batch) => {
    program.nodes.forEach((node, column) => {
      for (const [i, cell] of cellsOfBatch(node, sources[column], batch, asHex).entries())
        table[batch.start + i].push(cell);
    });
  });
  return table;
}
