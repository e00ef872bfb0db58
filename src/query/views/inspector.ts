import { abiOf } from '../../arch';
import { partitionPoint } from '../../columns/arrays';
import { ABI_32 } from '../../format/dumpCursor';
import { isKernelMode, MODE_NAMES } from '../../format/recordTypes';
import { baseName } from '../../io/bytes';
import type { Task } from '../../io/task';
import type { Recording } from '../../recording/recording';
import type { RecordGroup } from '../../recording/recordStore';
import { END, STACK_ENDS } from '../../symbols/unwind/stackEnds';
import { hex } from '../../values/words';
import type { Analysis } from '../analysis';
import { type Cell, cellsOf } from '../expression/cells';
import { prepare } from '../expression/evaluate';
import { stackWordBytes } from '../fields/recordFields';
import { branchesOf, countersOf, recordOf, stackCopyOf } from '../fields/sampleParts';
import { Pointers } from '../registers/pointers';
import { type DumpDetail, dumpsOf } from './registerDumps';
import { rowOfKey } from './table';

export interface FrameDetail {
  readonly code: string;
  readonly func: string;
  readonly library: string;
  /** For an unwound caller: the registers that could be recovered for it, by mask bit. */
  readonly recovered?: Map<number, bigint>;
}

export interface SampleDetail {
  readonly key: string;
  readonly code?: string;
  readonly func?: string;
  readonly facts: (Cell & { name: string })[];
  readonly dumps: DumpDetail[];
  readonly frames: FrameDetail[];
  readonly stackEnd?: string;
  readonly counters: ReturnType<typeof countersOf>;
  readonly branches: { from: string; to: string; flags: string }[];
  readonly stackCopy: { wordBytes: number; words: bigint[]; pointers: (string | undefined)[] };
}

const STACK_WORDS_FOLLOWED = 64;

/** The thread's sample before a row's record, or -1. */
function previousOf({ contexts, samples, times }: Recording, row: number): number {
  const { order } = times;
  const thread = contexts.thread(samples.context[row]);
  const isEarlier = (other: number): boolean => (times.elapsed(other) - times.elapsed(row) || other - row) < 0;
  for (let i = partitionPoint(order.length, (k) => isEarlier(order[k])) - 1; i >= 0; i--) {
    const other = order[i];
    if (contexts.thread(samples.context[other]) === thread && samples.position[other] !== samples.position[row])
      return other;
  }
  return -1;
}

async function framesOf(
  analysis: Analysis,
  row: number,
  record: RecordGroup,
  task: Task,
): Promise<Pick<SampleDetail, 'frames' | 'stackEnd'>> {
  const { recording, unwinder, stacks, names, locations } = analysis;
  const leaf = locations.leaf(row);
  for (;;) {
    const states: Map<number, bigint>[] = [];
    const cursor = recording.locate(record, 0);
    const { roles, preserved = [] } = abiOf(analysis.catalog.architecture, (cursor.user.abi & ABI_32) !== 0) ?? {};
    const bits = roles ? [roles.pc, roles.sp, ...preserved] : [];
    const unwound = unwinder.unwind(row, leaf, cursor, (state) => {
      const values = bits.map((bit) => [bit, state.exact(bit)] as const);
      states.push(new Map(values.filter((entry): entry is [number, bigint] => entry[1] !== undefined)));
    });
    if (typeof unwound !== 'number') {
      await unwinder.guides.load(unwound);
      continue;
    }
    const { end } = unwinder;
    const stack = stacks.whole(unwound, leaf);
    await names.update(task);
    const frames = stacks.frames(stack).map((location, i, all): FrameDetail => {
      const state = i - (all.length - states.length);
      const library = baseName(locations.mapping(location)?.library.path ?? '');
      return {
        code: names.describe(location),
        func: names.label(names.functionOf[location]),
        library,
        recovered: state > 0 ? states[state] : undefined,
      };
    });
    return { frames, stackEnd: end === END.complete ? undefined : STACK_ENDS[end] };
  }
}

export async function sampleDetail(
  analysis: Analysis,
  { key }: { key: string },
  task: Task,
): Promise<SampleDetail | undefined> {
  const { recording, names, locations, fields } = analysis;
  const row = rowOfKey(recording, key);
  if (row < 0) return undefined;
  const previous = previousOf(recording, row);
  const [record, previousRecord] = await Promise.all([
    recordOf(recording, row),
    previous < 0 ? undefined : recordOf(recording, previous),
  ]);
  const before = previousRecord && dumpsOf(analysis, previous, recording.locate(previousRecord, 0));
  // The cursor is shared, so all is read from it before the next wait.
  const cursor = recording.locate(record, 0);
  const [dumps, counters, branches, words, wordBytes] = [
    dumpsOf(analysis, row, cursor, before),
    countersOf(recording, cursor),
    branchesOf(cursor),
    stackCopyOf(cursor),
    stackWordBytes(cursor),
  ];

  const sources = [
    'event',
    'time',
    'comm',
    'pid',
    'tid',
    'cpu',
    'period',
    'ip',
    'dso',
    ...[...fields.values()].flatMap((field) => (field.isList ? [] : [field.key])),
  ];
  const only = Uint32Array.of(row);
  const [cells] = await cellsOf(await prepare(analysis, sources, task, { only }), sources, only);
  const spot = recording.samples.spot[row];
  const mode = recording.spots.mode(spot);
  const facts = cells.flatMap((cell, i) => (cell.text === undefined ? [] : [{ ...cell, name: sources[i] }]));
  facts.splice(
    facts.findIndex(({ name }) => name === 'period'),
    0,
    { name: 'mode', text: MODE_NAMES[mode] ?? String(mode), clause: isKernelMode(mode) ? 'kernel' : 'not kernel' },
  );

  const pointers = new Pointers(analysis);
  for (const { registers } of dumps) {
    const stackPointer = registers.find(({ roles }) => roles.includes('sp'))?.value;
    for (const register of registers)
      if (register.kind === 'scalar' && !register.bitFields && !register.copyOf)
        register.pointer = await pointers.describe(row, register.value, stackPointer);
  }
  const describe = async (address: bigint): Promise<string> => (await pointers.describe(row, address)) ?? hex(address);
  const leaf = recording.ownerOf(row).cursor.ipOffset ? locations.leaf(row) : undefined;
  return {
    key,
    ...(leaf !== undefined && { code: names.describe(leaf), func: names.label(names.functionOf[leaf]) }),
    facts,
    dumps,
    ...(await framesOf(analysis, row, record, task)),
    counters,
    branches: await Promise.all(
      branches
        .filter(({ from, to }) => from || to)
        .map(async ({ from, to, flags }) => ({ from: await describe(from), to: await describe(to), flags })),
    ),
    stackCopy: {
      wordBytes,
      words,
      pointers: await Promise.all(words.slice(0, STACK_WORDS_FOLLOWED).map((word) => pointers.describe(row, word))),
    },
  };
}
