// The packed sample fields, in words.

const bitsOf = (value: bigint, from: number, width: number): number =>
  Number(BigInt.asUintN(width, value >> BigInt(from)));
const flagsOf = (value: bigint, from: number, names: readonly string[]): string[] =>
  names.filter((_, bit) => bitsOf(value, from + bit, 1));

const OLD_LEVELS = [
  'L1',
  'fill buffer',
  'L2',
  'L3',
  'local RAM',
  'remote RAM (1 hop)',
  'remote RAM (2 hops)',
  'remote cache (1 hop)',
  'remote cache (2 hops)',
  'I/O',
  'uncached',
];
const LEVELS = [
  '',
  'L1',
  'L2',
  'L3',
  'L4',
  'L2 miss buffer',
  'memory-side cache',
  'L0',
  'uncached',
  'CXL',
  'I/O',
  'any cache',
  'fill buffer',
  'RAM',
  'persistent memory',
  '',
];

export function dataSourceWords(value: bigint): string {
  const labelled = (label: string, words: string[]): string => (words.length > 0 ? `${label} ${words.join(' ')}` : '');
  const level = LEVELS[bitsOf(value, 33, 4)] || flagsOf(value, 8, OLD_LEVELS).join(' or ');
  const parts = [
    flagsOf(value, 1, ['load', 'store', 'prefetch', 'execute']).join(' '),
    [...flagsOf(value, 37, ['remote']), level, ...flagsOf(value, 6, ['hit', 'miss'])].filter(Boolean).join(' '),
    labelled('snoop', [
      ...flagsOf(value, 20, ['none', 'hit', 'miss', 'hit modified']),
      ...flagsOf(value, 38, ['forwarded', 'peer']),
    ]),
    labelled('TLB', [
      ...flagsOf(value, 29, ['L1', 'L2', 'walker', 'fault handler']),
      ...flagsOf(value, 27, ['hit', 'miss']),
    ]),
    ...flagsOf(value, 25, ['locked']),
    labelled('blocked by', flagsOf(value, 41, ['data', 'address'])),
  ];
  return parts.filter(Boolean).join(', ') || 'n/a';
}

export function transactionWords(value: bigint): string {
  const names = [
    'elision',
    'transaction',
    'synchronous',
    'asynchronous',
    'retry',
    'conflict',
    'write capacity',
    'read capacity',
  ];
  const code = bitsOf(value, 32, 32);
  return [...flagsOf(value, 0, names), ...(code ? [`abort code ${code}`] : [])].join(', ') || 'none';
}

const BRANCH_TYPES = [
  '',
  'conditional',
  'unconditional',
  'indirect',
  'call',
  'indirect call',
  'return',
  'syscall',
  'syscall return',
  'conditional call',
  'conditional return',
  'exception return',
  'interrupt',
  'system error',
  'not in a transaction',
  'extended',
];

export function branchWords(flags: bigint, little: boolean): string {
  // A big-endian compiler allots bit fields from the top.
  const field = (from: number, width: number): number => bitsOf(flags, little ? from : 64 - from - width, width);
  const marks = ['mispredicted', 'predicted', 'in transaction', 'abort'].filter((_, bit) => field(bit, 1));
  const speculation = ['', 'wrong path', 'not speculative', 'speculative'][field(24, 2)];
  return [BRANCH_TYPES[field(20, 4)], ...marks, speculation, field(4, 16) && `${field(4, 16)} cycles`]
    .filter(Boolean)
    .join(', ');
}
