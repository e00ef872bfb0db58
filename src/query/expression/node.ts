import { TWO_32 } from '../../columns/arrays';
import { BATCH_ROWS } from '../../columns/scratch';
import type { FloatFormat } from '../../values/lanes';
import { splitWords } from '../../values/words';
import type { Batch } from '../fields/scan';

/** One value for each row of a batch. Where `has` is 0 the value is absent, and a truth value is false. */
export class Values {
  /** An integer's words; a truth value, 0 or 1; or the index of a text. */
  readonly low = new Uint32Array(BATCH_ROWS);
  readonly high = new Uint32Array(BATCH_ROWS);
  readonly real = new Float64Array(BATCH_ROWS);
  readonly has = new Uint8Array(BATCH_ROWS);
}

export interface Traits {
  readonly kind: 'int' | 'float' | 'text' | 'bool';
  readonly signed?: boolean;
  /** It fits 32 bits, so JSON can hold it as a number. */
  readonly isNarrow?: boolean;
  /** Of the integer type that it was read as. */
  readonly bits?: number;
  /** How an integer prints; hex if not given. */
  readonly style?: 'hex' | 'decimal' | 'time';
  readonly format?: FloatFormat;
  readonly strings?: readonly string[];
  /** Set where the node has a value in each of several lanes. */
  readonly lanes?: number;
  /** The lanes are the qwords of one register, which has not been given a lane type. */
  readonly isWhole?: boolean;
  readonly constant?: bigint | number | string;
}

/** A compiled expression. Its result holds until it is evaluated again. */
export interface Node extends Traits {
  evaluate(batch: Batch, lane: number): Values;
}

export function makeNode(traits: Traits, fill: (out: Values, batch: Batch, lane: number) => void): Node {
  // Many nodes are made only to check an expression.
  let out: Values | undefined;
  return {
    ...traits,
    evaluate: (batch, lane) => {
      out ??= new Values();
      fill(out, batch, lane);
      return out;
    },
  };
}

export function constantNode(constant: bigint | number | string, traits: Partial<Traits> = {}): Node {
  const values = new Values();
  values.has.fill(1);
  const evaluate = (): Values => values;
  if (typeof constant === 'string') {
    values.low.fill(1);
    return { kind: 'text', strings: ['', constant], constant, evaluate };
  }
  if (typeof constant === 'number') {
    values.real.fill(constant);
    return { kind: 'float', ...traits, constant, evaluate };
  }
  const [low, high] = splitWords(constant);
  values.low.fill(low);
  values.high.fill(high);
  return { kind: 'int', ...traits, constant, evaluate };
}

export function asFloat(node: Node): Node {
  if (node.kind === 'float') return node;
  const { signed, lanes, constant } = node;
  if (typeof constant === 'bigint') return constantNode(Number(signed ? BigInt.asIntN(64, constant) : constant));
  return makeNode({ kind: 'float', lanes }, (out, batch, lane) => {
    const { low, high, has } = node.evaluate(batch, lane);
    for (let i = 0; i < batch.rows.length; i++) out.real[i] = (signed ? high[i] | 0 : high[i]) * TWO_32 + low[i];
    out.has.set(has);
  });
}

/** True where the value is there and not zero. */
export function asBool(node: Node): Node {
  if (node.kind === 'bool') return node;
  return makeNode({ kind: 'bool', lanes: node.lanes }, (out, batch, lane) => {
    const { low, high, real, has } = node.evaluate(batch, lane);
    for (let i = 0; i < batch.rows.length; i++)
      out.low[i] = has[i] && (node.kind === 'float' ? real[i] !== 0 : low[i] | high[i]) ? 1 : 0;
    markPresent(out, has, has, node.lanes, batch.rows.length);
  });
}

/** A truth value is never absent, except in a lane that the sample lacks, which `all` must leave out. */
export function markPresent(
  out: Values,
  left: Uint8Array,
  right: Uint8Array,
  lanes: number | undefined,
  count: number,
): void {
  if (lanes === undefined) out.has.fill(1);
  else if (left === right) out.has.set(left);
  else for (let i = 0; i < count; i++) out.has[i] = left[i] & right[i];
}
