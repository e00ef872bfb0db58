export const RECORD = {
  MMAP: 1,
  LOST: 2,
  COMM: 3,
  EXIT: 4,
  THROTTLE: 5,
  UNTHROTTLE: 6,
  FORK: 7,
  READ: 8,
  SAMPLE: 9,
  MMAP2: 10,
  AUX: 11,
  ITRACE_START: 12,
  LOST_SAMPLES: 13,
  SWITCH: 14,
  SWITCH_CPU_WIDE: 15,
  NAMESPACES: 16,
  KSYMBOL: 17,
  BPF_EVENT: 18,
  CGROUP: 19,
  TEXT_POKE: 20,
  AUX_OUTPUT_HW_ID: 21,
  CALLCHAIN_DEFERRED: 22,

  ATTR: 64,
  EVENT_TYPE: 65,
  TRACING_DATA: 66,
  BUILD_ID: 67,
  FINISHED_ROUND: 68,
  ID_INDEX: 69,
  AUXTRACE_INFO: 70,
  AUXTRACE: 71,
  AUXTRACE_ERROR: 72,
  THREAD_MAP: 73,
  CPU_MAP: 74,
  STAT_CONFIG: 75,
  STAT: 76,
  STAT_ROUND: 77,
  EVENT_UPDATE: 78,
  TIME_CONV: 79,
  FEATURE: 80,
  COMPRESSED: 81,
  FINISHED_INIT: 82,
  COMPRESSED2: 83,
  BPF_METADATA: 84,
  SCHEDSTAT_CPU: 85,
  SCHEDSTAT_DOMAIN: 86,

  SIMPLEPERF_KERNEL_SYMBOL: 32769,
  SIMPLEPERF_DSO: 32770,
  SIMPLEPERF_SYMBOL: 32771,
  SIMPLEPERF_SPLIT: 32772,
  SIMPLEPERF_SPLIT_END: 32773,
  SIMPLEPERF_EVENT_ID: 32774,
  SIMPLEPERF_CALLCHAIN: 32775,
  SIMPLEPERF_UNWINDING_RESULT: 32776,
  SIMPLEPERF_TRACING_DATA: 32777,
  SIMPLEPERF_DEBUG: 32778,
} as const;

const NAMES = new Map<number, string>(Object.entries(RECORD).map(([name, type]) => [type, name]));

export function recordName(type: number): string | undefined {
  return NAMES.get(type);
}

/** The low three bits of a record's `misc`. */
export const MODE = { unknown: 0, kernel: 1, user: 2, hypervisor: 3, guestKernel: 4, guestUser: 5 } as const;
export const MODE_NAMES = ['unknown', 'kernel', 'user', 'hypervisor', 'guest kernel', 'guest user'];

export const MISC = {
  mode: 7,
  mapsCutShort: 1 << 12,
  data: 1 << 13,
  exec: 1 << 13,
  buildId: 1 << 14,
  idLength: 1 << 15,
} as const;

/** Call chain entries from -4095 up are markers, which set the mode of what follows. */
export const LOWEST_MARKER = -4095;
export const KERNEL_MARKER = -128;
export const USER_MARKER = -512;
export const DEFERRED_MARKER = -640;
export const MARKER_MODES = new Map<number, number>([
  [-32, MODE.hypervisor],
  [KERNEL_MARKER, MODE.kernel],
  [USER_MARKER, MODE.user],
  [-2048, MODE.guestKernel],
  [-2176, MODE.guestKernel],
  [-2560, MODE.guestUser],
]);

export function isKernelMode(mode: number): boolean {
  return mode === MODE.kernel || mode === MODE.guestKernel;
}
