import { type Architecture, fields, from, type InstructionSet, numbered, range } from './types';

const instructions = (mode: string): InstructionSet => ({
  architecture: 'X86',
  modes: [mode],
  alignment: 1,
  memoryOperand: /(?<![fg]s:)\[(?<terms>[^\]]+)\]/,
  // perf's names for the whole registers.
  registerNames: [[/^([abcd]x|[sd]i|[bs]p)$/, '$1', 16]],
  readsOnly: /^(cmp|test|bt|push|call|j\w+|v?u?comis[sdh]|v?ptest|vtestp[sd]|k(or)?test\w|i?div|mul|nop|prefetch\w*)$/,
  writesOnly:
    /^(mov|lea$|pop|set|cvt|[lt]zcnt|andn$|s[ha][lr]x|rorx|bzhi|pext|pdep|k|pshuf[dlh]|pmov|v(?!fn?m|pternlog|pdp|perm[it]2))/,
  jumps: /^(\w+ )?(j\w+|call|ret|loop\w*)$/,
  laneTypes: [
    [/^v?cvtt?[ps]d2/, 'f64'],
    [/^v?cvtt?[ps]s2/, 'f32'],
    [/^v?cvtu?dq2/, 'i32'],
    [/^v?(p\w*b|movdqu8)$/, 'i8'],
    [/^v?(p\w*w|movdqu16)$/, 'i16'],
    [/^v?(p(?!erm\w*p[sd]|and$)\w*d|movdq[au]32)$/, 'i32'],
    [/^v?(p\w*(?<!ld)q|movdq[au]64)$/, 'i64'],
    [/bf16/, 'bf16'],
    [/^v\w+[ps]h$/, 'f16'],
    [/^(?!v?xorp)\w+[ps]s$/, 'f32'],
    [/^(?!v?xorp)\w+[ps]d$/, 'f64'],
  ],
});

const LOW_NAMES = ['AX', 'BX', 'CX', 'DX', 'SI', 'DI', 'BP', 'SP', 'IP', 'FLAGS', 'CS', 'SS', 'DS', 'ES', 'FS', 'GS'];
const frameRecord = { base: 'fp', next: 0, returnAddress: 1, cfa: 2 } as const;

export const x86: Architecture = {
  name: 'x86',
  machineNames: /^(x86|amd64|i[3-6]86)/,
  elfMachines: [62, 3],
  names: [...LOW_NAMES, ...numbered('R', 8, 8)],
  // Patch revisions up to v4 had SSP at bit 41.
  simdNames: from(24, [...numbered('R', 16, 16), 'SSP', 'SSP']),
  pairedVectorsFrom: 32,
  vectorNames: { 2: 'XMM', 4: 'YMM', 8: 'ZMM' },
  predicateName: 'OPMASK',
  aliases: [
    [/^r([abcd]x|[sd]i|[bsi]p|flags)$/, '$1'],
    [/^e([abcd]x|[sd]i|[bsi]p|flags)$/, '$1', 32],
    [/^([abcd])l$/, '$1x', 8],
    [/^([sd]i|[bs]p)l$/, '$1', 8],
    [/^(r\d+)d$/, '$1', 32],
    [/^(r\d+)w$/, '$1', 16],
    [/^(r\d+)b$/, '$1', 8],
    [/^k([0-7])$/, 'opmask$1'],
  ],
  bitFields: {
    FLAGS: fields(
      'CF:0 PF:2 AF:4 ZF:6 SF:7 TF:8 IF:9 DF:10 OF:11 IOPL:13-12 NT:14 RF:16 VM:17 AC:18 VIF:19 VIP:20 ID:21',
    ),
  },
  unsavedAsOnes: [1, 20, 21, 22, 23],
  abi64: {
    wordBytes: 8,
    roles: { pc: 8, sp: 7, fp: 6, args: [5, 4, 3, 2, 16, 17] },
    preserved: [1, 6, ...range(20, 4)],
    unwind: { bits: [0, 3, 2, 1, 4, 5, 6, 7, ...range(16, 8), 8], frameRecord },
    instructions: instructions('64'),
  },
  abi32: {
    wordBytes: 4,
    roles: { pc: 8, sp: 7, fp: 6, args: [] },
    preserved: [1, 4, 5, 6],
    taskNames: LOW_NAMES.map((name, bit) => (bit < 10 ? `E${name}` : name)),
    unwind: { bits: [0, 2, 3, 1, 7, 6, 4, 5, 8], frameRecord },
    instructions: instructions('32'),
  },
  usualMasks: [0xff0fffn, 0xffffffff00ff0fffn, 0x1ffffff0fffn],
  usualPaths: /x86[-_]64|i[36]86-linux|\[vsyscall\]/,
};
