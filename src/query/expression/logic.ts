import { memoized } from '../../columns/memoized';
import { BATCH_ROWS, scratchBytes, scratchWords } from '../../columns/scratch';
import { DOUBLE, roundToFormat } from '../../values/lanes';
import { popcount32 } from '../../values/words';
import { asBool, asFloat, constantNode, makeNode, markPresent, type Node, type Values } from './node';

const [LESS, EQUAL, GREATER, UNORDERED] = [1, 2, 4, 8];

/** The outcomes for which each comparison is true. */
export const COMPARISONS: Record<string, number | undefined> = {
  '==': EQUAL,
  '!=': LESS | GREATER | UNORDERED,
  '<': LESS,
  '<=': LESS | EQUAL,
  '>': GREATER,
  '>=': GREATER | EQUAL,
};

/** A literal takes the type of the other side where that is the more exact. */
function fitted(node: Node, other: Node): Node {
  const { constant } = node;
  if (typeof constant !== 'number') return node;
  if (other.kind === 'float') return constantNode(roundToFormat(constant, other.format ?? DOUBLE));
  const fits = Number.isInteger(constant) && constant >= -(2 ** 63) && constant < 2 ** 63;
  return fits ? constantNode(BigInt(constant), { signed: constant < 0 }) : node;
}

export function compareNumbers(outcomes: number, leftNode: Node, rightNode: Node): Node {
  const [left, right] = [fitted(leftNode, rightNode), fitted(rightNode, leftNode)];
  const lanes = left.lanes ?? right.lanes;
  const isFloat = left.kind === 'float' || right.kind === 'float';
  const [first, second] = isFloat ? [asFloat(left), asFloat(right)] : [left, right];
  const highFlip = left.signed || right.signed ? TOP_BIT : 0;
  const isOrder = ((outcomes & LESS) !== 0) !== ((outcomes & GREATER) !== 0);
  // Every order is `<` or its negation, once the sides are swapped for `>` and `<=`.
  const isSwapped = outcomes === GREATER || outcomes === (LESS | EQUAL);
  const negation = outcomes & EQUAL ? 1 : 0;
  return makeNode({ kind: 'bool', lanes }, (out, batch, lane) => {
    const [a, b, count] = [first.evaluate(batch, lane), second.evaluate(batch, lane), batch.rows.length];
    if (isFloat) compareFloats(out.low, a, b, outcomes, count);
    else {
      stageIntegers(isSwapped ? b : a, isSwapped ? a : b);
      out.low.set(isOrder ? findLess(highFlip, negation, count) : findUnequal(negation, count));
    }
    markPresent(out, a.has, b.has, lanes, count);
  });
}

function compareFloats(result: Uint32Array, a: Values, b: Values, outcomes: number, count: number): void {
  for (let i = 0; i < count; i++) {
    const x = a.real[i];
    const y = b.real[i];
    result[i] = outcomes & (x < y ? LESS : x > y ? GREATER : x === y ? EQUAL : UNORDERED) ? a.has[i] & b.has[i] : 0;
  }
}

const SCRATCH = {
  aLow: scratchWords(),
  aHigh: scratchWords(),
  bLow: scratchWords(),
  bHigh: scratchWords(),
  aHas: scratchBytes(),
  bHas: scratchBytes(),
};

/** Flipping it makes the signed order of words their unsigned order. */
const TOP_BIT = 1 << 31;

function stageIntegers(a: Values, b: Values): void {
  const { aLow, aHigh, bLow, bHigh, aHas, bHas } = SCRATCH;
  aLow.set(a.low);
  aHigh.set(a.high);
  aHas.set(a.has);
  bLow.set(b.low);
  bHigh.set(b.high);
  bHas.set(b.has);
}

/** The borrow out of an unsigned subtraction. It has no branch, since a processor cannot foresee register values. */
function borrowOf(x: number, y: number, borrow: number): number {
  return ((~x & y) | (~(x ^ y) & (x - y - borrow))) >>> 31;
}

function findLess(highFlip: number, negation: number, count: number): Int32Array {
  const { aLow, aHigh, bLow, bHigh, aHas, bHas } = SCRATCH;
  for (let i = 0; i < count; i++) {
    const isLess = borrowOf(aHigh[i] ^ highFlip, bHigh[i] ^ highFlip, borrowOf(aLow[i], bLow[i], 0));
    aLow[i] = (isLess ^ negation) & aHas[i] & bHas[i];
  }
  return aLow;
}

function findUnequal(negation: number, count: number): Int32Array {
  const { aLow, aHigh, bLow, bHigh, aHas, bHas } = SCRATCH;
  for (let i = 0; i < count; i++)
    aLow[i] = (borrowOf(0, (aLow[i] ^ bLow[i]) | (aHigh[i] ^ bHigh[i]), 0) ^ negation) & aHas[i] & bHas[i];
  return aLow;
}

function textOutcome(a: string, b: string): number {
  return a < b ? LESS : a > b ? GREATER : EQUAL;
}

export function compareTexts(outcomes: number, left: Node, right: Node): Node {
  const { constant } = right;
  if (typeof constant === 'string') return testText(left, (text) => (textOutcome(text, constant) & outcomes) !== 0);
  return makeNode({ kind: 'bool' }, (out, batch) => {
    const [a, b] = [left.evaluate(batch, 0), right.evaluate(batch, 0)];
    for (let i = 0; i < batch.rows.length; i++) {
      out.low[i] =
        a.has[i] & b.has[i] && outcomes & textOutcome(left.strings?.[a.low[i]] ?? '', right.strings?.[b.low[i]] ?? '')
          ? 1
          : 0;
    }
    out.has.fill(1);
  });
}

export function testText(node: Node, test: (text: string) => boolean): Node {
  const passes = memoized((id) => test(node.strings?.[id] ?? ''));
  return makeNode({ kind: 'bool' }, (out, batch) => {
    const { low, has } = node.evaluate(batch, 0);
    for (let i = 0; i < batch.rows.length; i++) out.low[i] = has[i] ? passes(low[i]) : 0;
    out.has.fill(1);
  });
}

export function connect(operator: 'and' | 'or', leftNode: Node, rightNode: Node): Node {
  const [left, right] = [asBool(leftNode), asBool(rightNode)];
  const lanes = left.lanes ?? right.lanes;
  const isAnd = operator === 'and';
  return makeNode({ kind: 'bool', lanes }, (out, batch, lane) => {
    const [a, b] = [left.evaluate(batch, lane), right.evaluate(batch, lane)];
    for (let i = 0; i < batch.rows.length; i++)
      out.low[i] = (isAnd ? a.low[i] & b.low[i] : a.low[i] | b.low[i]) & a.has[i] & b.has[i];
    markPresent(out, a.has, b.has, lanes, batch.rows.length);
  });
}

export function negate(operand: Node): Node {
  const node = asBool(operand);
  return makeNode({ kind: 'bool', lanes: node.lanes }, (out, batch, lane) => {
    const { low, has } = node.evaluate(batch, lane);
    for (let i = 0; i < batch.rows.length; i++) out.low[i] = (low[i] ^ 1) & has[i];
    out.has.set(has);
  });
}

export function isPresent(node: Node): Node {
  return makeNode({ kind: 'bool' }, (out, batch) => {
    out.low.set(node.evaluate(batch, 0).has);
    out.has.fill(1);
  });
}

export function reduceLanes(how: 'any' | 'all' | 'count', operand: Node): Node {
  const node = asBool(operand);
  const present = new Uint32Array(BATCH_ROWS);
  return makeNode(how === 'count' ? { kind: 'int', style: 'decimal' } : { kind: 'bool' }, (out, batch) => {
    const count = batch.rows.length;
    const hits = out.low.fill(0);
    present.fill(0);
    for (let lane = 0; lane < (node.lanes ?? 1); lane++) {
      const { low, has } = node.evaluate(batch, lane);
      if (how === 'any') for (let i = 0; i < count; i++) hits[i] |= low[i];
      else {
        for (let i = 0; i < count; i++) {
          hits[i] += low[i];
          present[i] += has[i];
        }
      }
    }
    for (let i = 0; i < count; i++) {
      if (how === 'all') hits[i] = present[i] > 0 && hits[i] === present[i] ? 1 : 0;
      out.has[i] = how === 'count' && present[i] === 0 ? 0 : 1;
    }
  });
}

export function testFloat(test: 'isnan' | 'isinf' | 'issubnormal', node: Node): Node {
  const { smallestNormal } = node.format ?? DOUBLE;
  return makeNode({ kind: 'bool', lanes: node.lanes }, (out, batch, lane) => {
    const { real, has } = node.evaluate(batch, lane);
    const [result, count] = [out.low, batch.rows.length];
    if (test === 'isnan') for (let i = 0; i < count; i++) result[i] = Number.isNaN(real[i]) ? has[i] : 0;
    else if (test === 'isinf') for (let i = 0; i < count; i++) result[i] = Math.abs(real[i]) === Infinity ? has[i] : 0;
    else for (let i = 0; i < count; i++) result[i] = real[i] !== 0 && Math.abs(real[i]) < smallestNormal ? has[i] : 0;
    markPresent(out, has, has, node.lanes, count);
  });
}

export function popcount(node: Node): Node {
  // A narrow signed value is held with its sign spread over the other bits.
  const { bits = 64 } = node;
  const [lowMask, highMask] = [bits < 32 ? (1 << bits) - 1 : -1, bits > 32 ? -1 : 0];
  return makeNode(
    { kind: 'int', style: 'decimal', lanes: node.isWhole ? undefined : node.lanes },
    (out, batch, lane) => {
      out.low.fill(0);
      for (let qword = node.isWhole ? (node.lanes ?? 1) - 1 : 0; qword >= 0; qword--) {
        const { low, high, has } = node.evaluate(batch, node.isWhole ? qword : lane);
        for (let i = 0; i < batch.rows.length; i++)
          out.low[i] += has[i] * (popcount32(low[i] & lowMask) + popcount32(high[i] & highMask));
        out.has.set(has);
      }
    },
  );
}
