import type { Task } from '../../io/task';
import type { Analysis } from '../analysis';
import type { Batch } from '../fields/scan';
import { compilerFor } from './compile';
import type { Node, Values } from './node';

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
