import { spelling } from '../../arch';
import type { Fact } from '../../format/features';
import { MODE, recordName } from '../../format/recordTypes';
import { readUpTo } from '../../io/source';
import type { Recording } from '../../recording/recording';
import type { RegisterKind } from '../../recording/registers';
import { hasStackCopies } from '../../recording/unwinder';
import type { Analysis } from '../analysis';
import { vocabulary, type Word } from '../expression/vocabulary';
import type { EventChoice } from '../selection/selector';
import { describeEvent, type EventSummary } from './eventSummary';
import { type Remarks, remarksOn } from './remarks';

export interface Summary extends Remarks {
  readonly name: string;
  readonly bytes: number;
  /** Tells whether a file is the one that a link was made from. */
  readonly fingerprint: string;
  readonly isComplete: boolean;
  readonly isFromPerf: boolean;
  readonly little: boolean;
  /** The machine's own word for it, such as `x86_64`, or the chosen table's name. */
  readonly machine?: string;
  readonly sampleCount: number;
  readonly duration: number;
  readonly hasTimes: boolean;
  readonly hasStacks: boolean;
  /** It has call chains and samples in user code, but no such sample has a caller. */
  readonly lacksUserCallers: boolean;
  readonly choices: readonly EventChoice[];
  readonly events: EventSummary[];
  readonly facts: Fact[];
  /** What a shared recording gives away, beside its registers and paths. */
  readonly reveals: { readonly hostName: string; readonly commandLine: string; readonly stackBytes: number };
  readonly recordCounts: [name: string, count: number][];
  readonly buildIds: [path: string, buildId: string][];
  readonly registers: {
    name: string;
    source: string;
    kind: RegisterKind;
    qwords: number;
    roles: string[];
    hasBitFields: boolean;
    dumps: string[];
  }[];
  /** The filter for samples at a function's first instruction. */
  readonly entryClause: string;
  readonly words: Word[];
  readonly defaultColumns: string[];
}

function defaultColumns({ recording, catalog, selector, fields }: Analysis): string[] {
  const sampled = recording.events.filter(({ sampleCount }) => sampleCount > 0);
  const has = (field: 'TIME' | 'TID' | 'CPU' | 'IP'): boolean => sampled.some(({ attr }) => attr.fields.has(field));
  const scalars = catalog.all.filter(
    (register) => register.kind === 'scalar' && !catalog.rolesOf(register).includes('pc'),
  );
  const registers = scalars.slice(0, 40).map(({ name }) => spelling(name));
  const others = fields
    .values()
    .filter(({ isList }) => !isList)
    .take(12)
    .map(({ key }) => key);
  const columns = [
    has('TIME') && 'time',
    selector.choices.length > 1 && 'event',
    has('TID') && 'comm',
    has('TID') && 'tid',
    has('CPU') && 'cpu',
    has('IP') && 'code',
    // With stack copies perf asks for `addr` and `data_src` by itself, and they are mostly empty.
    ...(hasStackCopies(recording) ? [...registers, ...others] : [...others, ...registers]),
    ...(catalog.all.length === 0 ? [has('IP') && 'dso', 'period'] : []),
  ];
  return columns.filter((column) => column !== false);
}

/** In words. */
const MARKER_AND_IP = 4;

function lacksUserCallers({ chains, spots }: Recording): boolean {
  for (let id = 1; id < chains.count; id++)
    if (chains.mode(id) === MODE.user && chains.entries(id).length > (chains.startsAtIp(id) ? 0 : MARKER_AND_IP))
      return false;
  for (let id = 0; id < spots.count; id++) if (spots.mode(id) === MODE.user) return true;
  return false;
}

async function fingerprintOf({ parts: { sources } }: Recording): Promise<string> {
  let hash = 0x811c9dc5;
  const { size } = sources[0];
  // Links store this, so it must never change.
  for (const at of [0, Math.floor(size / 2)])
    hash = (await readUpTo(sources[0], at, 2 ** 16)).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), hash);
  return `${size.toString(36)}-${(hash >>> 0).toString(36)}`;
}

export async function summary(analysis: Analysis): Promise<Summary> {
  const { recording, catalog, selector, options } = analysis;
  const { name, header, features, sources, isComplete } = recording.parts;
  const hasChains = recording.events.some(({ attr }) => attr.fields.has('CALLCHAIN'));
  const writer = features.isSimpleperf ? ', by simpleperf' : features.isHiperf ? ', by hiperf' : '';
  const format = `${header.isPipe ? 'pipe' : sources.length > 1 ? 'folder' : 'file'}, ${header.little ? 'little' : 'big'}-endian${writer}`;
  return {
    name,
    bytes: sources.reduce((sum, { size }) => sum + size, 0),
    fingerprint: await fingerprintOf(recording),
    isFromPerf: features.isFromPerf,
    isComplete,
    little: header.little,
    machine: options.architecture?.name ?? features.archName ?? recording.architecture?.name,
    sampleCount: recording.count,
    duration: recording.times.duration,
    hasTimes: recording.hasTimes,
    hasStacks: hasChains || hasStackCopies(recording),
    lacksUserCallers: hasChains && !hasStackCopies(recording) && lacksUserCallers(recording),
    reveals: {
      hostName: features.hostName,
      commandLine: features.commandLine,
      stackBytes: recording.events.reduce(
        (most, { attr }) => Math.max(most, attr.fields.has('STACK_USER') ? attr.stackBytes : 0),
        0,
      ),
    },
    choices: selector.choices,
    events: recording.events.map((event) => describeEvent(analysis, event)),
    facts: [{ group: 'Recording', label: 'Format', value: format }, ...features.facts],
    ...remarksOn(analysis),
    recordCounts: [...recording.recordCounts]
      .map(([type, count]): [string, number] => [recordName(type) ?? `type ${type}`, count])
      .sort((a, b) => b[1] - a[1]),
    buildIds: recording.sideband.libraries.flatMap(({ path, buildId }): [string, string][] =>
      buildId ? [[path, buildId]] : [],
    ),
    registers: catalog.all.map((register) => ({
      name: register.name,
      source: spelling(register.name),
      kind: register.kind,
      qwords: register.qwords,
      roles: catalog.rolesOf(register),
      hasBitFields: catalog.architecture?.bitFields[register.name] !== undefined,
      dumps: [...register.dumps],
    })),
    entryClause: catalog.abi?.localEntry ? `(offset == 0 or offset == ${catalog.abi.localEntry})` : 'offset == 0',
    words: vocabulary(analysis),
    defaultColumns: defaultColumns(analysis),
  };
}
