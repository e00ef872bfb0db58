import { FLOAT_FORMATS, floatOfBits, type LaneType, laneBits } from '../../values/lanes';
import type { RecordField, WordColumn } from '../fieldCopier';
import type { Batch } from '../scan';
import { SPECIAL, specialsIn } from './floatBits';
import { makeNode, type Node, type Traits, type Values } from './node';

/** Some low bits of a field in the file. */
export interface FieldPart {
  readonly field: RecordField;
  readonly bits: number;
}

function traitsOf(type: LaneType): Traits {
  const format = FLOAT_FORMATS[type];
  return format
    ? { kind: 'float', format }
    : {
        kind: 'int',
        signed: type[0] === 'i',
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

function readLane(out: Values, { rows, slots }: Batch, column: WordColumn, type: LaneType, bit: number): void {
  const { words, singles, doubles, have, stride } = column;
  const { low, high, real, has } = out;
  const count = rows.length;
  const word = bit >> 5;
  const qword = bit >> 6;
  if (type === 'f32' || type === 'f64') {
    for (let i = 0; i < count; i++) {
      const slot = slots[i];
      real[i] = type === 'f32' ? singles[slot * stride + word] : doubles[slot * (stride >> 1) + qword];
      has[i] = have[slot] > qword ? 1 : 0;
    }
    return;
  }
  for (let i = 0; i < count; i++) {
    const slot = slots[i];
    low[i] = words[slot * stride + word] >>> (bit & 31);
    high[i] = words[slot * stride + (word | 1)];
    has[i] = have[slot] > qword ? 1 : 0;
  }
  interpret(out, type, count);
}

/** The lanes of the parts, one part after another. */
export function lanesOf(parts: readonly FieldPart[], type: LaneType, traits: Partial<Traits> = {}): Node {
  const width = laneBits(type);
  const lanes = parts.flatMap(({ field, bits }) =>
    Array.from({ length: Math.floor(bits / width) }, (_, i) => ({ key: field.key, bit: i * width })),
  );
  return makeNode({ ...traitsOf(type), lanes: lanes.length, ...traits }, (out, batch, lane) =>
    readLane(out, batch, batch.columns.get(lanes[lane].key) as WordColumn, type, lanes[lane].bit),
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

/** `any(isnan(vec.f32))` and its like. It visits each register once, where the general way takes three loops a lane. */
export function anySpecial(parts: readonly FieldPart[], test: keyof typeof SPECIAL, isDouble: boolean): Node {
  const wanted = SPECIAL[test];
  return makeNode({ kind: 'bool' }, (out, { rows, slots, columns }) => {
    out.low.fill(0);
    out.has.fill(1);
    for (const { field, bits } of parts) {
      const { words, have, stride } = columns.get(field.key) as WordColumn;
      for (let i = 0; i < rows.length; i++) {
        const start = slots[i] * stride;
        if (specialsIn(words, start, start + Math.min(2 * have[slots[i]], bits >> 5), isDouble) & wanted)
          out.low[i] = 1;
      }
    }
  });
}
