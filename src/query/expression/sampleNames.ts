import type { IdColumn } from '../../columns/ids';
import { Dictionary } from '../../columns/interner';
import { scratchBytes, scratchWords } from '../../columns/scratch';
import type { SampleField } from '../../format/attr';
import { isKernelMode } from '../../format/recordTypes';
import { END, STACK_ENDS } from '../../symbols/unwind/stackEnds';
import type { Analysis } from '../analysis';
import type { CallTree } from '../code/callTree';
import type { LaneTypes } from '../registers/laneTypes';
import { makeNode, type Node, type Traits, type Values } from './node';

/** What an expression needs besides record fields. Each is asked for while it compiles, and is there when it runs. */
export interface Needs {
  leaves?: IdColumn;
  tree?: CallTree;
  laneTypes?: LaneTypes;
}

export interface Context {
  readonly analysis: Analysis;
  need<K extends keyof Needs>(key: K): () => NonNullable<Needs[K]>;
}

interface SampleName {
  readonly about: string;
  /** The `sample_type` bit without which a sample lacks it. */
  readonly field?: SampleField;
  make(context: Context): Node;
}

const SCRATCH = { words: scratchWords(), found: scratchWords(), present: scratchBytes() };

/** `ids` gives 0 for what is not known. */
export function textNode(strings: readonly string[], ids: (out: Uint32Array, rows: Uint32Array) => void): Node {
  return makeNode({ kind: 'text', strings }, (out, { rows }) => {
    ids(out.low, rows);
    markKnown(out, rows.length);
  });
}

function markKnown({ low, has }: Values, count: number): void {
  const { words, present } = SCRATCH;
  words.set(low);
  for (let i = 0; i < count; i++) present[i] = +(words[i] !== 0);
  has.set(present);
}

/** Looks up each row's key in a column, and the key in `ids`, where -1 is not yet worked out. */
function lookUp(
  out: Uint32Array,
  rows: Uint32Array,
  keys: IdColumn,
  ids: Int32Array,
  idOf: (key: number) => number,
): void {
  const { words, found } = SCRATCH;
  const count = rows.length;
  let all = 0;
  words.set(rows);
  for (let i = 0; i < count; i++) {
    words[i] = keys[words[i]];
    found[i] = ids[words[i]];
    all |= found[i];
  }
  for (let i = all < 0 ? 0 : count; i < count; i++) {
    if (ids[words[i]] < 0) ids[words[i]] = idOf(words[i]);
    found[i] = ids[words[i]];
  }
  out.set(found);
}

function indexed(
  about: string,
  field: SampleField | undefined,
  traits: Traits,
  fill: (analysis: Analysis, out: Values, rows: Uint32Array) => void,
): SampleName {
  return {
    about,
    field,
    make: ({ analysis }) => {
      const { contexts, events, samples } = analysis.recording;
      const present = Uint8Array.from({ length: contexts.count }, (_, context) =>
        Number(!field || events[contexts.owner(context)].attr.fields.has(field)),
      );
      return makeNode(traits, (out, { rows }) => {
        fill(analysis, out, rows);
        for (let i = 0; i < rows.length; i++) out.has[i] = present[samples.context[rows[i]]];
      });
    },
  };
}

const ofContext = (about: string, field: SampleField, name: 'pid' | 'tid' | 'cpu'): SampleName =>
  indexed(
    about,
    field,
    { kind: 'int', signed: true, isNarrow: true, style: 'decimal' },
    ({ recording: { contexts, samples } }, out, rows) => {
      for (let i = 0; i < rows.length; i++) {
        out.low[i] = contexts[name](samples.context[rows[i]]);
        out.high[i] = out.low[i] >> 31;
      }
    },
  );

function copyWords(out: Values, rows: Uint32Array, low: Uint32Array, high: Uint32Array): void {
  for (let i = 0; i < rows.length; i++) {
    out.low[i] = low[rows[i]];
    out.high[i] = high[rows[i]];
  }
}

/** A text that depends on the sample's location alone, worked out once for each. */
function ofLocation(
  about: string,
  prepare: (analysis: Analysis) => [strings: readonly string[], idOf: (location: number) => number],
): SampleName {
  return {
    about,
    field: 'IP',
    make: ({ analysis, need }) => {
      const leaves = need('leaves');
      const [strings, idOf] = prepare(analysis);
      let ids: Int32Array | undefined;
      return textNode(strings, (out, rows) => {
        ids ??= new Int32Array(analysis.locations.count).fill(-1);
        lookUp(out, rows, leaves(), ids, idOf);
      });
    },
  };
}

function ofStack(
  about: string,
  prepare: (analysis: Analysis) => [strings: readonly string[], idOf: (tree: CallTree, row: number) => number],
): SampleName {
  return {
    about,
    make: ({ analysis, need }) => {
      const tree = need('tree');
      const [strings, idOf] = prepare(analysis);
      return textNode(strings, (out, rows) => {
        for (let i = 0; i < rows.length; i++) out[i] = idOf(tree(), rows[i]);
      });
    },
  };
}

/** The names whose values come from the index. */
export const SAMPLE_NAMES = new Map<string, SampleName>(
  Object.entries<SampleName>({
    time: indexed(
      'nanoseconds, as recorded',
      'TIME',
      { kind: 'int', style: 'time' },
      ({ recording: { samples } }, out, rows) => copyWords(out, rows, samples.timeLow, samples.timeHigh),
    ),
    elapsed: indexed('seconds since the first sample', 'TIME', { kind: 'float' }, ({ recording }, out, rows) => {
      for (let i = 0; i < rows.length; i++) out.real[i] = recording.times.elapsed(rows[i]) / 1e9;
    }),
    event: {
      about: 'event name',
      make: ({ analysis: { recording } }) => {
        const names = new Dictionary();
        const ids = recording.events.map(({ name }) => names.intern(name));
        return textNode(names.strings, (out, rows) => {
          for (let i = 0; i < rows.length; i++) out[i] = ids[recording.eventOf(rows[i]).index];
        });
      },
    },
    comm: {
      about: 'thread name',
      field: 'TID',
      make: ({ analysis: { recording } }) =>
        textNode(recording.threadNames.names.strings, (out, rows) => {
          for (let i = 0; i < rows.length; i++) out[i] = recording.comm(rows[i]);
        }),
    },
    pid: ofContext('process id', 'TID', 'pid'),
    tid: ofContext('thread id', 'TID', 'tid'),
    cpu: ofContext('CPU number', 'CPU', 'cpu'),
    period: indexed(
      'events that the sample stands for',
      undefined,
      { kind: 'int', style: 'decimal' },
      ({ recording: { samples } }, out, rows) => copyWords(out, rows, samples.periodLow, samples.periodHigh),
    ),
    ip: indexed('sampled address', 'IP', { kind: 'int' }, ({ recording: { samples, spots } }, out, rows) => {
      for (let i = 0; i < rows.length; i++) {
        out.low[i] = spots.ipLow(samples.spot[rows[i]]);
        out.high[i] = spots.ipHigh(samples.spot[rows[i]]);
      }
    }),
    kernel: indexed(
      'true in kernel mode',
      undefined,
      { kind: 'bool' },
      ({ recording: { samples, spots } }, out, rows) => {
        for (let i = 0; i < rows.length; i++) out.low[i] = +isKernelMode(spots.mode(samples.spot[rows[i]]));
      },
    ),
    dso: ofLocation('path of the library', ({ names }) => [
      names.paths.strings,
      (location) => names.pathId(names.functionOf[location]),
    ]),
    sym: ofLocation('function name', ({ names }) => [
      names.labels.strings,
      (location) => (names.offsetOf[location] < 0 ? 0 : names.labelId(names.functionOf[location])),
    ]),
    func: ofLocation('function, or block of unnamed code', ({ names }) => [
      names.labels.strings,
      (location) => names.labelId(names.functionOf[location]),
    ]),
    code: ofLocation('instruction, as function+offset', ({ names }) => {
      const texts = new Dictionary();
      return [texts.strings, (location) => texts.intern(names.describe(location))];
    }),
    offset: {
      about: 'bytes into the function',
      field: 'IP',
      make: ({ analysis: { names }, need }) => {
        const leaves = need('leaves');
        return makeNode({ kind: 'int' }, (out, { rows }) => {
          const column = leaves();
          for (let i = 0; i < rows.length; i++) {
            const offset = names.offsetOf[column[rows[i]]];
            out.low[i] = offset;
            out.has[i] = offset < 0 ? 0 : 1;
          }
        });
      },
    },
    caller: ofStack('the calling function', ({ names }) => [
      names.labels.strings,
      (tree, row) => tree.labelId(tree.parent(tree.nodeOfRow[row])),
    ]),
    stack: ofStack('any frame of the call stack', () => {
      const texts = new Dictionary();
      const ids = new Map<number, number>();
      return [
        texts.strings,
        (tree, row) => {
          const node = tree.nodeOfRow[row];
          if (!ids.has(node)) ids.set(node, texts.intern(tree.path(node).join(';')));
          return ids.get(node) as number;
        },
      ];
    }),
    stack_end: ofStack('why unwinding stopped', () => [
      ['', ...STACK_ENDS],
      (tree, row) => 1 + (tree.stacks.ends?.[row] ?? END.complete),
    ]),
  }),
);
