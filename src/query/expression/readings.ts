import { scratchBytes, scratchWords } from '../../columns/scratch';
import { FLOAT_FORMATS, floatOfBits, type LaneType, laneBits } from '../../values/lanes';
import { type FieldColumn, ScalarColumn, type WideColumn } from '../fields/fieldColumns';
import type { FieldPart } from '../fields/registerFields';
import type { Batch } from '../fields/scan';
import { makeNode, type Node, type Traits, type Values } from './node';

const SCRATCH = { batchSlots: scratchWords(), lows: scratchWords(), highs: scratchWords(), present: scratchBytes() };

function traitsOf(type: LaneType): Traits {
  const format = FLOAT_FORMATS[type];
  return format
    ? { kind: 'float', format }
    : {
        kind: 'int',
        signed: type[0] === 'i',
        bits: laneBits(type),
        isNarrow: laneBits(type) <= 32,
        style: type === 'u64' ? 'hex' : 'decimal',
      };
}

/** Turns the low bits of `out.low` and `out.high` into a value of the type. */
function interpret(out: Values, type: LaneType, count: number): void {
  const unused = 32 - laneBits(type);
  if (FLOAT_FORMATS[type]) {
    for (let i = 0; i < count; i++) out.real[i] = floatOfBits(type, out.low[i], out.high[i]);
  } else if (unused >= 0) {
    const signed = type[0] === 'i';
    for (let i = 0; i < count; i++) {
      out.low[i] = signed ? (out.low[i] << unused) >> unused : (out.low[i] << unused) >>> unused;
      out.high[i] = signed ? out.low[i] >> 31 : 0;
    }
  }
}

function readLane(out: Values, batch: Batch, column: FieldColumn, type: LaneType, bit: number): void {
  const { slots, rows } = batch;
  const isStoredFloat = type === 'f32' || type === 'f64';
  if (column instanceof ScalarColumn) readScalars(out, batch, column);
  else if (isStoredFloat) readFloats(out, slots, rows.length, column, bit, type === 'f64');
  else readWords(out, slots, rows.length, column, bit);
  if (!isStoredFloat) interpret(out, type, rows.length);
}

function readScalars({ low, high, has }: Values, { rows, slots, firstSlot }: Batch, column: ScalarColumn): void {
  if (firstSlot !== undefined) {
    low.set(column.low.subarray(firstSlot, firstSlot + rows.length));
    high.set(column.high.subarray(firstSlot, firstSlot + rows.length));
    has.set(column.has.subarray(firstSlot, firstSlot + rows.length));
    return;
  }
  const { batchSlots, lows, highs, present } = SCRATCH;
  const { low: fromLow, high: fromHigh, has: fromHas } = column;
  const count = rows.length;
  batchSlots.set(slots);
  for (let i = 0; i < count; i++) {
    lows[i] = fromLow[batchSlots[i]];
    highs[i] = fromHigh[batchSlots[i]];
    present[i] = fromHas[batchSlots[i]];
  }
  low.set(lows);
  high.set(highs);
  has.set(present);
}

function readFloats(
  { real, has }: Values,
  slots: Uint32Array,
  count: number,
  column: WideColumn,
  bit: number,
  isDouble: boolean,
): void {
  const { have, singles, doubles, stride } = column;
  for (let i = 0; i < count; i++) {
    const word = slots[i] * stride + (bit >> 5);
    has[i] = ((bit >> 6) - have[slots[i]]) >>> 31;
    real[i] = isDouble === true ? doubles[word >> 1] : singles[word];
  }
}

function readWords(
  { low, high, has }: Values,
  slots: Uint32Array,
  count: number,
  column: WideColumn,
  bit: number,
): void {
  const { have, words, stride } = column;
  for (let i = 0; i < count; i++) {
    const word = slots[i] * stride + (bit >> 5);
    const first = words[word];
    const second = words[word | 1];
    const held = have[slots[i]];
    low[i] = first >>> (bit & 31);
    high[i] = second;
    has[i] = ((bit >> 6) - held) >>> 31;
  }
}

/** The lanes of the parts, one part after another. */
export function lanesOf(parts: readonly FieldPart[], type: LaneType, traits: Partial<Traits> = {}): Node {
  const width = laneBits(type);
  const lanes = parts.flatMap(({ field, bits }) =>
    Array.from({ length: Math.floor(bits / width) }, (_, i) => ({ key: field.key, bit: i * width })),
  );
  return makeNode({ ...traitsOf(type), lanes: lanes.length, ...traits }, (out, batch, lane) =>
    readLane(out, batch, batch.columns.get(lanes[lane].key) as FieldColumn, type, lanes[lane].bit),
  );
}

/** The result is the node's own, so two lanes of one node cannot be held at once. */
export function oneLane(node: Node, lane: number): Node {
  return { ...node, lanes: undefined, isWhole: false, evaluate: (batch) => node.evaluate(batch, lane) };
}

/** The low bits of an integer, read as another type. */
export function readAs(node: Node, type: LaneType): Node {
  return makeNode(
    { ...traitsOf(type), lanes: node.lanes, ...(type === 'u64' && { style: 'decimal' }) },
    (out, batch, lane) => {
      const { low, high, has } = node.evaluate(batch, lane);
      out.low.set(low);
      out.high.set(high);
      out.has.set(has);
      interpret(out, type, batch.rows.length);
    },
  );
}
