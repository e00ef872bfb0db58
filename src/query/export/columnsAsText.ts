import { json, spreadsheetText } from '../../values/escape';
import { formatFloat } from '../../values/lanes';
import { cellsOfBatch } from '../expression/cells';
import type { Program } from '../expression/evaluate';
import type { Node, Values } from '../expression/node';
import type { Batch } from '../fields/scan';
import { encode, type TextSink } from './textSink';

const COMMA = 0x2c;
const NEWLINE = 0x0a;

function csvField(text: string): string {
  const safe = spreadsheetText(text);
  return /[",;]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

export interface FlatColumn {
  readonly name: string;
  readonly node: Node;
}

/** Writes the cell of row `i` of the batch that it was made for; `has` says whether there is one. */
interface CellWriter {
  readonly has: Uint8Array;
  /** Set for bare hex, the bulk of an export, which the loop writes itself. */
  readonly hex?: Values;
  write(i: number): void;
}

function writerMaker(node: Node, sink: TextSink, isJson: boolean): (batch: Batch) => CellWriter {
  const encoded: Uint8Array[] = [];
  const quote = isJson ? 0x22 : 0;
  const isNumber = node.isNarrow && node.style === 'decimal';
  return (batch) => {
    if (node.isWhole) {
      const cells = cellsOfBatch(node, '', batch);
      return {
        has: Uint8Array.from(cells, ({ text }) => Number(text !== undefined)),
        hex: undefined,
        write: (i) => sink.ascii(isJson ? `"${cells[i].text}"` : (cells[i].text as string)),
      };
    }
    const values = node.evaluate(batch, 0);
    const { low, high, real, has } = values;
    const write = (i: number): void => {
      if (node.kind === 'int') {
        if (quote && !isNumber) sink.byte(quote);
        if ((node.style ?? 'hex') === 'hex') sink.hex(low[i], high[i]);
        else sink.decimal(low[i], high[i], node.signed ?? false);
        if (quote && !isNumber) sink.byte(quote);
      } else if (node.kind === 'text') {
        encoded[low[i]] ??= encode((isJson ? json : csvField)(node.strings?.[low[i]] ?? ''));
        sink.raw(encoded[low[i]]);
      } else if (node.kind === 'bool') {
        sink.ascii(low[i] ? 'true' : 'false');
      } else {
        sink.ascii(
          isJson && !Number.isFinite(real[i]) ? `"${formatFloat(real[i])}"` : formatFloat(real[i], node.format),
        );
      }
    };
    return { has, hex: !isJson && node.kind === 'int' && (node.style ?? 'hex') === 'hex' ? values : undefined, write };
  };
}

function writeCsvRows(sink: TextSink, writers: readonly CellWriter[], count: number): void {
  for (let i = 0; i < count; i++) {
    for (let column = 0; column < writers.length; column++) {
      const { has, hex, write } = writers[column];
      if (has[i] && hex) sink.hex(hex.low[i] | 0, hex.high[i] | 0);
      else if (has[i]) write(i);
      sink.byte(column + 1 < writers.length ? COMMA : NEWLINE);
    }
  }
}

function writeJsonRows(
  sink: TextSink,
  writers: readonly CellWriter[],
  keys: readonly Uint8Array[],
  count: number,
): void {
  for (let i = 0; i < count; i++) {
    let written = 0;
    sink.ascii('{');
    for (let column = 0; column < writers.length; column++) {
      if (!writers[column].has[i]) continue;
      if (written++ > 0) sink.byte(COMMA);
      sink.raw(keys[column]);
      writers[column].write(i);
    }
    sink.ascii('}\n');
  }
}

export async function writeColumnsAsText(
  program: Program,
  columns: readonly FlatColumn[],
  rows: Uint32Array,
  sink: TextSink,
  isJson: boolean,
  onProgress: (done: number) => Promise<void>,
): Promise<void> {
  const makers = columns.map(({ node }) => writerMaker(node, sink, isJson));
  const keys = columns.map(({ name }) => encode(`${json(name)}:`));
  if (!isJson) sink.text(`${columns.map(({ name }) => csvField(name)).join(',')}\n`);
  await program.run(rows, async (batch) => {
    const writers = makers.map((make) => make(batch));
    if (isJson) writeJsonRows(sink, writers, keys, batch.rows.length);
    else writeCsvRows(sink, writers, batch.rows.length);
    await sink.flushIfFull();
    await onProgress(batch.start);
  });
}
