import { type Attr, EVENT_TYPE } from './attr';

const HARDWARE = [
  'cycles',
  'instructions',
  'cache-references',
  'cache-misses',
  'branches',
  'branch-misses',
  'bus-cycles',
  'stalled-cycles-frontend',
  'stalled-cycles-backend',
  'ref-cycles',
];
const SOFTWARE = [
  'cpu-clock',
  'task-clock',
  'page-faults',
  'context-switches',
  'cpu-migrations',
  'minor-faults',
  'major-faults',
  'alignment-faults',
  'emulation-faults',
  'dummy',
  'bpf-output',
  'cgroup-switches',
];
const CACHES = ['L1-dcache', 'L1-icache', 'LLC', 'dTLB', 'iTLB', 'branch', 'node'];
const CACHE_OPERATIONS = ['load', 'store', 'prefetch'];

/** A name for an event that the file does not name. */
export function nameFromAttr({ type, config }: Attr): string {
  const low = Number(config & 0xffffffffn);
  const raw = `0x${config.toString(16)}`;
  const cache = CACHES[low & 255];
  const operation = CACHE_OPERATIONS[(low >> 8) & 255];
  if (type === EVENT_TYPE.hardware && HARDWARE[low]) return HARDWARE[low];
  if (type === EVENT_TYPE.software && SOFTWARE[low]) return SOFTWARE[low];
  if (type === EVENT_TYPE.cache && cache && operation) return `${cache}-${operation}${low >> 16 ? '-misses' : 's'}`;
  if (type === EVENT_TYPE.tracepoint) return `tracepoint ${config}`;
  if (type === EVENT_TYPE.breakpoint) return 'breakpoint';
  return type === EVENT_TYPE.raw ? `raw ${raw}` : `type ${type} config ${raw}`;
}

/** What a share of this event's samples is a share of. */
export type Measure = 'time' | 'calls' | 'events';

export function measureOf({ type, config }: Attr, name: string): Measure {
  if (type === EVENT_TYPE.software && config <= 1n) return 'time';
  if (/cycles/.test(name) && !/stall/.test(name)) return 'time';
  return type === EVENT_TYPE.breakpoint || /^(probe|[uk]probes?)[^:]*:/.test(name) ? 'calls' : 'events';
}

/** The name that the halves of a hybrid CPU share: `cpu_core/cycles/P` and `cpu_atom/cycles/P` give `cycles:P`. */
export function hybridName(name: string): string | undefined {
  const match = /^(?:cpu_(?:core|atom|lowpower)|armv\d_\w+|apple_\w+)\/(.+)\/:?(\w*)$/.exec(name);
  return match ? match[1] + (match[2] && `:${match[2]}`) : undefined;
}
