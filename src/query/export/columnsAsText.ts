import { printable } from '../../values/format';
import { formatFloat } from '../../values/lanes';
import { cellsOfBatch, type Program } from '../evaluate';
import type { Node } from '../expression/node';
import type { Batch } from '../scan';
import { json } from './samplesAsJson';
import { encode, type TextSink } from './textSink';

/** A spreadsheet runs a cell that starts with one of these as a formula; an apostrophe in front keeps it text. */
export function csvField(text: string): string {
  const safe = printable(text).replace(/^\s*[=+\-@＝＋－＠]/, "'$&");
  return /[",;]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

export interface FlatColumn {
  readonly name: string;
  readonly node: Node;
}

/** Writes the cell of row `i` of the batch that it was made for; `has` says whether there is one. */
interface CellWriter {
  readonly has: Uint8Array;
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
        write: (i) => sink.ascii(isJson ? `"${cells[i].text}"` : (cells[i].text as string)),
      };
    }
    const { low, high, real, has } = node.evaluate(batch, 0);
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
    return { has, write };
  };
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
    for (let i = 0; i < batch.rows.length; i++) {
      let isFirst = true;
      if (isJson) sink.byte(0x7b);
      for (let column = 0; column < writers.length; column++) {
        const isPresent = writers[column].has[i] === 1;
        if (isJson && !isPresent) continue;
        if (!isFirst) sink.byte(0x2c);
        isFirst = false;
        if (isJson) sink.raw(keys[column]);
        if (isPresent) writers[column].write(i);
      }
      if (isJson) sink.byte(0x7d);
      sink.byte(0x0a);
    }
    await sink.flushIfFull();
    await onProgress(batch.start);
  });
}
