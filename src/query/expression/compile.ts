import type { RE2JS } from 're2js';
import type { Dump } from '../../format/attr';
import { messageOf } from '../../io/errors';
import type { Register } from '../../recording/registers';
import { isLaneType, LANE_TYPES, type LaneType } from '../../values/lanes';
import type { Analysis } from '../analysis';
import type { RecordField } from '../fields/fieldCopier';
import { SPECIALS } from '../fields/floatBits';
import { type FieldPart, registerField, specialField } from '../fields/registerFields';
import { INFERRED_TYPES } from '../registers/laneTypes';
import { Pointers, stackPointerAt } from '../registers/pointers';
import { arithmetic, worksOnFloats } from './arithmetic';
import {
  COMPARISONS,
  compareNumbers,
  compareTexts,
  connect,
  isPresent,
  negate,
  popcount,
  reduceLanes,
  testFloat,
  testText,
} from './logic';
import { asBool, constantNode, makeNode, type Node, type Traits } from './node';
import { ExpressionError, parse, type Syntax } from './parse';
import { lanesOf, oneLane, readAs } from './readings';
import { type Context, type Needs, SAMPLE_NAMES, textNode } from './sampleNames';
import { above, anyFrame, under } from './stackTests';
import { FUNCTIONS, nearest, RECORD_OPTIONS, vocabulary } from './vocabulary';

/** One register, or all of a kind, before a lane type or bit field is chosen. */
interface Registers {
  readonly parts: FieldPart[];
  readonly only?: Register;
  readonly isScalar: boolean;
}

const ALL_ONES = 2n ** 64n - 1n;
const MAX_PATTERN = 1000;
const CONSTANTS = new Map<string, Node>([
  ['inf', constantNode(Infinity)],
  ['true', constantNode(1n, { kind: 'bool' })],
  ['false', constantNode(0n, { kind: 'bool' })],
]);

/** Compiles the expressions of one question, and collects what they need from the file. */
class Compiler implements Context {
  readonly fields = new Map<string, RecordField>();
  readonly wanted = new Set<keyof Needs>();
  readonly needs: Needs = {};

  constructor(
    readonly analysis: Analysis,
    private readonly regex?: typeof RE2JS,
  ) {}

  readonly need = <K extends keyof Needs>(key: K): (() => NonNullable<Needs[K]>) => {
    this.wanted.add(key);
    return () => this.needs[key] as NonNullable<Needs[K]>;
  };

  value(source: string): Node {
    return this.node(parse(source));
  }

  condition(source: string): Node {
    const syntax = parse(source);
    const node = this.number(syntax);
    if (node.lanes !== undefined)
      throw new ExpressionError(
        'This has a value in each lane.',
        syntax,
        `any(${source.slice(syntax.from, syntax.to)})`,
      );
    return asBool(node);
  }

  private node(syntax: Syntax): Node {
    const registers = this.registers(syntax);
    if (registers) return this.wholeRegisters(registers, syntax);
    switch (syntax.type) {
      case 'literal':
        return constantNode(syntax.value, { style: syntax.isHex ? 'hex' : 'decimal' });
      case 'name':
        return this.named(syntax.name, syntax);
      case 'member':
        return this.member(syntax);
      case 'call':
        return this.call(syntax);
      case 'unary':
        return this.unary(syntax);
      case 'binary':
        return this.binary(syntax);
      case 'lane': {
        const node = this.operand(syntax.object);
        if (node.lanes === undefined) throw new ExpressionError('This has no lanes.', syntax.object);
        if (syntax.index >= node.lanes)
          throw new ExpressionError(`The lanes are numbered 0 to ${node.lanes - 1}.`, syntax);
        return oneLane(node, syntax.index);
      }
    }
  }

  private operand(syntax: Syntax): Node {
    const node = this.node(syntax);
    if (node.isWhole) throw new ExpressionError('A vector needs a lane type after it, such as .f32 or .u64.', syntax);
    return node;
  }

  private number(syntax: Syntax, node = this.operand(syntax)): Node {
    if (node.kind === 'text') throw new ExpressionError('This is text. Compare it with == or ~.', syntax);
    return node;
  }

  private integer(syntax: Syntax, node = this.number(syntax)): Node {
    if (node.kind === 'float' || node.kind === 'text') throw new ExpressionError('This needs an integer.', syntax);
    return node;
  }

  private lanes(parts: readonly FieldPart[], type: LaneType, traits?: Partial<Traits>): Node {
    for (const { field } of parts) if (!this.fields.has(field.key)) this.fields.set(field.key, field);
    return lanesOf(parts, type, traits);
  }

  private registers(syntax: Syntax): Registers | undefined {
    const { catalog, fields } = this.analysis;
    const prefix =
      syntax.type === 'member' && syntax.object.type === 'name' ? syntax.object.name.toLowerCase() : undefined;
    const dump = prefix === 'intr' || prefix === 'user' ? (prefix as Dump) : undefined;
    if (
      !(syntax.type === 'name' && !SAMPLE_NAMES.has(syntax.name) && !fields.has(syntax.name)) &&
      !(syntax.type === 'member' && dump)
    )
      return undefined;
    const part = (register: Register, bits = 64 * register.qwords): FieldPart => ({
      field: registerField(catalog, register, dump),
      bits,
    });
    const kind = new Map([
      ['reg', 'scalar'],
      ['vec', 'vector'],
    ]).get(syntax.name.toLowerCase());
    if (kind) {
      const all = catalog.all.filter((register) => register.kind === kind && (!dump || register.dumps.has(dump)));
      if (all.length === 0)
        throw new ExpressionError(
          `This recording has no ${kind} registers${dump ? ` in its ${dump} dump` : ''}.`,
          syntax,
        );
      return { parts: all.map((register) => part(register)), isScalar: kind === 'scalar' };
    }
    const found = catalog.named(syntax.name);
    if (!found) {
      if (dump) throw this.unknown(syntax.name, { from: syntax.to - syntax.name.length, to: syntax.to });
      return undefined;
    }
    const { register, bits } = found;
    if (dump && !register.dumps.has(dump)) {
      throw new ExpressionError(
        `${register.name} was not sampled in the ${dump} dump.`,
        syntax,
        `${dump === 'intr' ? 'user' : 'intr'}.${syntax.name}`,
      );
    }
    return {
      parts: [part(register, bits)],
      only: register,
      isScalar: register.kind !== 'vector' && register.qwords === 1,
    };
  }

  private wholeRegisters({ parts, only, isScalar }: Registers, syntax: Syntax): Node {
    if (!isScalar && !only) throw new ExpressionError('This needs a lane type.', syntax, 'vec.f32');
    if (!isScalar) return this.lanes(parts, 'u64', { isWhole: true });
    return only
      ? oneLane(this.lanes(parts, `u${parts[0].bits}` as LaneType, { style: 'hex' }), 0)
      : this.lanes(parts, 'u64');
  }

  private named(name: string, syntax: Syntax): Node {
    const field = this.analysis.fields.get(name);
    if (field) {
      const { style, dictionary, isList, qwords } = field;
      const traits = dictionary
        ? ({ kind: 'text', strings: dictionary.strings } as const)
        : ({ signed: style === 'signed', style: style === 'hex' ? 'hex' : 'decimal' } as const);
      const node = this.lanes([{ field, bits: 64 * qwords }], 'u64', traits);
      return isList ? node : oneLane(node, 0);
    }
    const node = SAMPLE_NAMES.get(name)?.make(this) ?? CONSTANTS.get(name);
    if (!node) throw this.unknown(name, syntax);
    return node;
  }

  private unknown(name: string, span: Pick<Syntax, 'from' | 'to'>): ExpressionError {
    const { architecture } = this.analysis.catalog;
    const isRegister =
      Object.values(architecture?.names ?? {}).some((each) => each.toLowerCase() === name.toLowerCase()) ||
      /^arg\d$/i.test(name);
    if (isRegister)
      return new ExpressionError(
        `This recording has no ${name}. perf record -I --user-regs samples every register that the machine offers.`,
        span,
      );
    const option = RECORD_OPTIONS.get(name);
    if (option)
      return new ExpressionError(`This recording has no ${name}. Record it with perf record ${option}.`, span);
    const names = vocabulary(this.analysis).map((word) => word.name);
    return new ExpressionError(`This recording has nothing named ${name}.`, span, nearest(name, names));
  }

  private member(syntax: Syntax & { type: 'member' }): Node {
    const { object, name } = syntax;
    if (object.type === 'name' && object.name === 'field') return this.named(`field.${name}`, syntax);
    const registers = this.registers(object);
    const type = name.toLowerCase();
    if (isLaneType(type))
      return registers && !registers.isScalar ? this.lanes(registers.parts, type) : readAs(this.integer(object), type);
    const bitFields = (registers?.only && this.analysis.catalog.architecture?.bitFields[registers.only.name]) || [];
    const field = bitFields.find((each) => each.name.toLowerCase() === type);
    if (!field) {
      this.node(object);
      const span = { from: syntax.to - name.length, to: syntax.to };
      throw new ExpressionError(
        `${name} is not a type or a bit field of this.`,
        span,
        nearest(name, [...LANE_TYPES, ...bitFields.map((each) => each.name)]),
      );
    }
    const shifted = arithmetic('>>', this.node(object), constantNode(BigInt(field.shift)));
    return { ...arithmetic('&', shifted, constantNode(2n ** BigInt(field.width) - 1n)), style: 'decimal' };
  }

  private call(syntax: Syntax & { type: 'call' }): Node {
    const name = syntax.name.toLowerCase();
    const [argument, extra] = syntax.args;
    if (name === 'under' || name === 'above')
      return { under, above }[name](
        this,
        syntax.args.map((each) => this.text(each)),
      );
    if (extra && Object.hasOwn(FUNCTIONS, name)) throw new ExpressionError(`${name} takes one value.`, extra);
    switch (name) {
      case 'any':
        return this.anySpecial(argument) ?? reduceLanes(name, this.number(argument));
      case 'all':
      case 'count':
        return reduceLanes(name, this.number(argument));
      case 'has':
        return isPresent(this.node(argument));
      case 'popcount':
        return popcount(this.integer(argument, this.node(argument)));
      case 'lanetype':
        return this.laneType(argument);
      case 'region':
        return this.region(argument);
      case 'isnan':
      case 'isinf':
      case 'issubnormal': {
        const node = this.number(argument);
        if (node.kind !== 'float')
          throw new ExpressionError(`${name} needs a float: put .f32 or .f64 after the register.`, argument);
        return testFloat(name, node);
      }
      default:
        throw new ExpressionError(
          `There is no function named ${syntax.name}.`,
          { from: syntax.from, to: syntax.from + name.length },
          nearest(name, Object.keys(FUNCTIONS)),
        );
    }
  }

  /** `any(isnan(vec.f32))` and its like visit each record once, where the general way takes three loops a lane. */
  private anySpecial(syntax: Syntax): Node | undefined {
    if (syntax.type !== 'call' || syntax.args.length > 1) return undefined;
    const kind = SPECIALS.find((name) => name === syntax.name);
    const [lanes] = syntax.args;
    if (!kind || lanes.type !== 'member' || !['f32', 'f64'].includes(lanes.name)) return undefined;
    const registers = this.registers(lanes.object);
    if (!registers || registers.isScalar) return undefined;
    const field = specialField(registers.parts, kind, lanes.name === 'f64');
    return asBool(oneLane(this.lanes([{ field, bits: 64 }], 'u64'), 0));
  }

  private laneType(argument: Syntax): Node {
    const register = this.registers(argument)?.only;
    if (register?.kind !== 'vector') throw new ExpressionError('lanetype needs a vector register.', argument);
    const [leaves, types] = [this.need('leaves'), this.need('laneTypes')];
    return textNode(INFERRED_TYPES, (out, rows) => {
      const [column, ofLocation] = [leaves(), types().of(register)];
      for (let i = 0; i < rows.length; i++) out[i] = ofLocation[column[rows[i]]];
    });
  }

  private region(argument: Syntax): Node {
    const value = this.integer(argument);
    if (value.lanes !== undefined) throw new ExpressionError('region needs one value.', argument);
    const stackPointer = this.analysis.catalog.named('sp') && this.value('sp');
    const pointers = new Pointers(this.analysis);
    this.need('leaves');
    return makeNode({ kind: 'text', strings: pointers.regions.strings }, (out, batch) => {
      const [{ low, high, has }, stack] = [value.evaluate(batch, 0), stackPointer?.evaluate(batch, 0)];
      batch.rows.forEach((row, i) => {
        out.low[i] = has[i] && pointers.regionOf(row, low[i], high[i], stackPointerAt(stack, i));
        out.has[i] = Math.sign(out.low[i]);
      });
    });
  }

  private text(syntax: Syntax): string {
    if (syntax.type === 'literal' && typeof syntax.value === 'string') return syntax.value;
    throw new ExpressionError(
      'This needs text in quotes.',
      syntax,
      syntax.type === 'name' ? `"${syntax.name}"` : undefined,
    );
  }

  private unary({ operator, operand }: Syntax & { type: 'unary' }): Node {
    const node = this.number(operand);
    if (operator === 'not') return negate(node);
    if (operator === '~') return arithmetic('^', this.integer(operand, node), constantNode(ALL_ONES));
    if (typeof node.constant === 'number') return constantNode(-node.constant);
    if (typeof node.constant === 'bigint')
      return constantNode(BigInt.asUintN(64, -node.constant), { signed: true, style: 'decimal' });
    return arithmetic('*', node, constantNode(ALL_ONES, { signed: true }));
  }

  private binary(syntax: Syntax & { type: 'binary' }): Node {
    const { operator } = syntax;
    const outcomes = COMPARISONS[operator];
    const isMatch = operator.endsWith('~');
    if (
      syntax.left.type === 'name' &&
      syntax.left.name === 'stack' &&
      (isMatch || operator === '==' || operator === '!=')
    ) {
      const wanted = this.text(syntax.right);
      const found = anyFrame(this, isMatch ? this.matcher(syntax.right) : (label) => label === wanted);
      return operator[0] === '!' ? negate(found) : found;
    }
    const left = isMatch || outcomes ? this.operand(syntax.left) : this.number(syntax.left);
    if (isMatch) {
      if (left.kind !== 'text') throw new ExpressionError(`${operator} works on text.`, syntax.left);
      const matches = this.matcher(syntax.right);
      return testText(left, (text) => matches(text) === (operator === '~'));
    }
    if (outcomes && left.kind === 'text') {
      const isBareWord = syntax.right.type === 'name' && !SAMPLE_NAMES.has(syntax.right.name);
      const right = isBareWord ? undefined : this.operand(syntax.right);
      return compareTexts(outcomes, left, right?.kind === 'text' ? right : constantNode(this.text(syntax.right)));
    }
    const other = this.operand(syntax.right);
    if (outcomes && other.kind === 'text')
      throw new ExpressionError('This is text, and the other side is a number.', syntax.right);
    const right = this.number(syntax.right, other);
    if (left.lanes !== undefined && right.lanes !== undefined && left.lanes !== right.lanes) {
      throw new ExpressionError(`One side has ${left.lanes} lanes, and the other ${right.lanes}.`, syntax);
    }
    if (operator === 'and' || operator === 'or') return connect(operator, left, right);
    if (outcomes) return compareNumbers(outcomes, left, right);
    return worksOnFloats(operator)
      ? arithmetic(operator, left, right)
      : arithmetic(operator, this.integer(syntax.left, left), this.integer(syntax.right, right));
  }

  private matcher(syntax: Syntax): (text: string) => boolean {
    const pattern = this.text(syntax);
    try {
      if (pattern.length > MAX_PATTERN) throw new Error(`it is longer than the limit of ${MAX_PATTERN} characters`);
      const compiled = (this.regex as typeof RE2JS).compile(pattern);
      return (text) => compiled.test(text);
    } catch (error) {
      throw new ExpressionError(
        `This is not a usable regular expression: ${messageOf(error).replace('error parsing regexp: ', '')}.`,
        syntax,
      );
    }
  }
}

/** The regular expression engine is large, and is loaded only for an expression that may use it. */
export async function compilerFor(analysis: Analysis, sources: readonly string[]): Promise<Compiler> {
  return new Compiler(
    analysis,
    sources.some((source) => source.includes('~')) ? (await import('re2js')).RE2JS : undefined,
  );
}
