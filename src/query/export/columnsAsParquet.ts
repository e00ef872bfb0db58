import { ByteWriter, ParquetWriter } from 'hyparquet-writer';
import { joinWords } from '../../values/words';
import { cellsOfBatch } from '../expression/cells';
import type { Program } from '../expression/evaluate';
import type { Node } from '../expression/node';
import type { Batch } from '../fields/scan';
import type { FlatColumn } from './columnsAsText';
import type { Write } from './textSink';

type Schema = ConstructorParameters<typeof ParquetWriter>[0]['schema'];
type Value = string | number | bigint | boolean | null;

/** Bounds the values that are held at once. */
const CELLS_PER_GROUP = 2 ** 20;

function typeOf({ kind, isWhole, signed, isNarrow }: Node): Pick<Schema[number], 'type' | 'converted_type'> {
  if (kind === 'text' || isWhole) return { type: 'BYTE_ARRAY', converted_type: 'UTF8' };
  if (kind === 'int')
    return signed ? { type: isNarrow ? 'INT32' : 'INT64' } : { type: 'INT64', converted_type: 'UINT_64' };
  return { type: kind === 'bool' ? 'BOOLEAN' : 'DOUBLE' };
}

function append(values: Value[], node: Node, batch: Batch): void {
  if (node.isWhole) {
    for (const { text } of cellsOfBatch(node, '', batch)) values.push(text ?? null);
    return;
  }
  const { low, high, real, has } = node.evaluate(batch, 0);
  for (let i = 0; i < batch.rows.length; i++) {
    if (!has[i]) values.push(null);
    else if (node.kind === 'int')
      values.push(
        !node.signed
          ? joinWords(low[i], high[i])
          : node.isNarrow
            ? low[i] | 0
            : BigInt.asIntN(64, joinWords(low[i], high[i])),
      );
    else
      values.push(
        node.kind === 'text' ? (node.strings?.[low[i]] ?? null) : node.kind === 'bool' ? low[i] === 1 : real[i],
      );
  }
}

export async function writeColumnsAsParquet(
  program: Program,
  columns: readonly FlatColumn[],
  rows: Uint32Array,
  write: Write,
  onProgress: (done: number) => Promise<void>,
): Promise<void> {
  const schema: Schema = [
    { name: 'root', num_children: columns.length },
    ...columns.map(({ name, node }) => ({ name, repetition_type: 'OPTIONAL' as const, ...typeOf(node) })),
  ];
  const bytes = new ByteWriter();
  const parquet = new ParquetWriter({ writer: bytes, schema });
  const columnData = columns.map(({ name }) => ({ name, data: [] as Value[] }));
  // The writer counts its file offset apart from its buffer, which can so be emptied.
  const drain = (): Promise<void> => {
    const chunk = new Uint8Array(bytes.getBuffer());
    bytes.index = 0;
    return write(chunk);
  };
  const writeGroup = async (): Promise<void> => {
    await parquet.write({ columnData, rowGroupSize: columnData[0].data.length });
    for (const column of columnData) column.data = [];
    await drain();
  };
  await program.run(rows, async (batch) => {
    for (const [i, { node }] of columns.entries()) append(columnData[i].data, node, batch);
    if (columnData[0].data.length * columns.length >= CELLS_PER_GROUP) await writeGroup();
    await onProgress(batch.start);
  });
  if (columnData[0].data.length > 0) await writeGroup();
  await parquet.finish();
  await drain();
}
