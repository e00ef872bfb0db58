import { asOperand, floatLiteral, quoted } from '../../values/clauses';
import { classOfFloat, DOUBLE, formatFloat, type LaneClass } from '../../values/lanes';
import { decimalOfWords, hexOfWords } from '../../values/words';
import type { Batch } from '../fields/scan';
import type { Program } from './evaluate';
import type { Node, Values } from './node';

function formatValue(node: Node, { low, high, real }: Values, i: number): string {
  if (node.kind === 'text') return node.strings?.[low[i]] ?? '';
  if (node.kind === 'bool') return low[i] ? 'true' : 'false';
  if (node.kind === 'float') return formatFloat(real[i], node.format);
  return (node.style ?? 'hex') === 'hex'
    ? hexOfWords(low[i], high[i])
    : decimalOfWords(low[i], high[i], node.signed ?? false);
}

/** A value as it is shown. It has no text where it is absent. */
export interface Cell {
  text?: string;
  /** The filter that selects this value. */
  clause?: string;
  hasFloats?: boolean;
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

export function cellsOfBatch(node: Node, source: string, batch: Batch): Cell[] {
  const cells = Array.from(batch.rows, (): Cell => ({}));
  for (let lane = 0; lane < (node.lanes ?? 1); lane++) {
    const values = node.evaluate(batch, lane);
    cells.forEach((cell, i) => {
      const text = values.has[i] ? formatValue(node, values, i) : undefined;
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
    if (cell.lanes)
      Object.assign(cell, { text: cell.lanes.map(({ text }) => text).join(' '), hasFloats: node.kind === 'float' });
    else if (node.isWhole && cell.text) cell.text = `0x${cell.text.replace(/^0+(?=.)/, '')}`;
  }
  return cells;
}

/** The cells of a few rows, row by row. */
export async function cellsOf(program: Program, sources: readonly string[], rows: Uint32Array): Promise<Cell[][]> {
  const table = Array.from(rows, (): Cell[] => []);
  await program.run(rows, (batch) => {
    program.nodes.forEach((node, column) => {
      for (const [i, cell] of cellsOfBatch(node, sources[column], batch).entries()) table[batch.start + i].push(cell);
    });
  });
  return table;
}
