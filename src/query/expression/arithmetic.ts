import { TWO_32 } from '../../columns/arrays';
import { joinWords, splitWords } from '../../values/words';
import { asFloat, makeNode, type Node, type Values } from './node';

/** `out.has` comes filled; a loop clears it where there is no result. */
type Loop = (out: Values, a: Values, b: Values, count: number, signed: boolean) => void;

/** The high word of the 64-bit product of two unsigned words. */
function productHigh(a: number, b: number): number {
  return Math.floor(((a >>> 16) * b + Math.floor(((a & 0xffff) * b) / 0x10000)) / 0x10000);
}

const division =
  (wantsRemainder: boolean): Loop =>
  (out, a, b, count, signed) => {
    for (let i = 0; i < count; i++) {
      if ((b.low[i] | b.high[i]) === 0) out.has[i] = 0;
      else if ((a.high[i] | b.high[i]) >>> 21 === 0) {
        const dividend = a.high[i] * TWO_32 + a.low[i];
        const divisor = b.high[i] * TWO_32 + b.low[i];
        const remainder = dividend % divisor;
        const result = wantsRemainder ? remainder : (dividend - remainder) / divisor;
        out.low[i] = result;
        out.high[i] = result / TWO_32;
      } else {
        const [dividend, divisor] = [a, b].map(({ low, high }) =>
          BigInt.asIntN(signed ? 64 : 65, joinWords(low[i], high[i])),
        );
        [out.low[i], out.high[i]] = splitWords(wantsRemainder ? dividend % divisor : dividend / divisor);
      }
    }
  };

const INTEGER_LOOPS: Record<string, Loop> = {
  '+': (out, a, b, count) => {
    for (let i = 0; i < count; i++) {
      out.low[i] = a.low[i] + b.low[i];
      out.high[i] = a.high[i] + b.high[i] + (out.low[i] < a.low[i] ? 1 : 0);
    }
  },
  '-': (out, a, b, count) => {
    for (let i = 0; i < count; i++) {
      out.low[i] = a.low[i] - b.low[i];
      out.high[i] = a.high[i] - b.high[i] - (a.low[i] < b.low[i] ? 1 : 0);
    }
  },
  '*': (out, a, b, count) => {
    for (let i = 0; i < count; i++) {
      out.low[i] = Math.imul(a.low[i], b.low[i]);
      out.high[i] = productHigh(a.low[i], b.low[i]) + Math.imul(a.low[i], b.high[i]) + Math.imul(a.high[i], b.low[i]);
    }
  },
  '/': division(false),
  '%': division(true),
  '&': (out, a, b, count) => {
    for (let i = 0; i < count; i++) {
      out.low[i] = a.low[i] & b.low[i];
      out.high[i] = a.high[i] & b.high[i];
    }
  },
  '|': (out, a, b, count) => {
    for (let i = 0; i < count; i++) {
      out.low[i] = a.low[i] | b.low[i];
      out.high[i] = a.high[i] | b.high[i];
    }
  },
  '^': (out, a, b, count) => {
    for (let i = 0; i < count; i++) {
      out.low[i] = a.low[i] ^ b.low[i];
      out.high[i] = a.high[i] ^ b.high[i];
    }
  },
  '<<': (out, a, b, count) => {
    for (let i = 0; i < count; i++) {
      const by = b.high[i] ? 64 : b.low[i];
      out.low[i] = by < 32 ? a.low[i] << by : 0;
      out.high[i] =
        by === 0
          ? a.high[i]
          : by < 32
            ? (a.high[i] << by) | (a.low[i] >>> (32 - by))
            : by < 64
              ? a.low[i] << (by - 32)
              : 0;
    }
  },
  '>>': (out, a, b, count, signed) => {
    for (let i = 0; i < count; i++) {
      const by = b.high[i] ? 64 : b.low[i];
      const fill = signed ? a.high[i] >> 31 : 0;
      const low = by < 32 ? a.low[i] : by < 64 ? a.high[i] : fill;
      const high = by < 32 ? a.high[i] : fill;
      const rest = by & 31;
      out.low[i] = rest === 0 ? low : (low >>> rest) | (high << (32 - rest));
      out.high[i] = rest === 0 ? high : (high >>> rest) | (fill << (32 - rest));
    }
  },
};

const FLOAT_OPERATIONS: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
};

export function worksOnFloats(operator: string): boolean {
  return operator in FLOAT_OPERATIONS;
}

export function arithmetic(operator: string, left: Node, right: Node): Node {
  const lanes = left.lanes ?? right.lanes;
  if (left.kind === 'float' || right.kind === 'float') {
    const [first, second, operate, divides] = [
      asFloat(left),
      asFloat(right),
      FLOAT_OPERATIONS[operator],
      '/%'.includes(operator),
    ];
    return makeNode({ kind: 'float', lanes }, (out, batch, lane) => {
      const [a, b] = [first.evaluate(batch, lane), second.evaluate(batch, lane)];
      for (let i = 0; i < batch.rows.length; i++) {
        out.real[i] = operate(a.real[i], b.real[i]);
        out.has[i] = divides && b.real[i] === 0 ? 0 : a.has[i] & b.has[i];
      }
    });
  }
  const isShift = operator === '<<' || operator === '>>';
  const signed = Boolean(left.signed || (right.signed && !isShift));
  const style =
    signed ||
    [left, right].every(
      (node) => node.constant !== undefined || node.kind === 'bool' || (node.style ?? 'hex') !== 'hex',
    )
      ? 'decimal'
      : 'hex';
  const loop = INTEGER_LOOPS[operator];
  return makeNode({ kind: 'int', signed, style, lanes }, (out, batch, lane) => {
    const [a, b] = [left.evaluate(batch, lane), right.evaluate(batch, lane)];
    for (let i = 0; i < batch.rows.length; i++) out.has[i] = a.has[i] & b.has[i];
    loop(out, a, b, batch.rows.length, signed);
  });
}
