import { type Abi, type Architecture, fields, numbered, range } from './types';

const each = (count: number, describe: (n: number) => string): string => range(0, count).map(describe).join(' ');

const abi = (wordBytes: 4 | 8): Abi => ({
  wordBytes,
  roles: { pc: 32, sp: 1, fp: 31, lr: 36, args: range(3, 8) },
  preserved: range(13, 19),
  localEntry: wordBytes === 8 ? 8 : undefined,
  unwind: {
    // The link register is 65 in .eh_frame and 108 in .debug_frame; signal frames keep the pc in 67.
    bits: { ...range(0, 32), 65: 36, 66: 35, 67: 32, 108: 36 },
    linkInChains: wordBytes === 8 ? 'always' : undefined,
    frameRecord: { base: 'sp', next: 0, returnAddress: wordBytes === 8 ? 2 : 1, cfa: 0 },
  },
  instructions: {
    architecture: 'PPC',
    modes: [String(8 * wordBytes)],
    alignment: 4,
    memoryOperand: /(?<offset>-?\w+)\((?<terms>r\d+)\)|^(l|st)\w+x\.? \w+, (?<terms>\w+, r\d+)$/,
    readsOnly: /^(st|cmp|mt|b|t[wd]|dcb)/,
    writesOnly: /^(?!rl[wd]imi)/,
    writesBack: /^(l|st)\w+ux? /,
    jumps: /^b(?!cd|perm|r[dhw])/,
  },
});

export const powerpc: Architecture = {
  name: 'powerpc',
  machineNames: /^(ppc|powerpc)/,
  elfMachines: [21, 20],
  names: [
    ...numbered('r', 0, 32),
    'nip',
    'msr',
    'orig_r3',
    'ctr',
    'link',
    'xer',
    'ccr',
    'softe',
    'trap',
    'dar',
    'dsisr',
    'sier',
    'mmcra',
    ...numbered('mmcr', 0, 4),
    'sier2',
    'sier3',
    ...numbered('pmc', 1, 6),
    'sdar',
    'siar',
  ],
  aliases: [
    [/^cr$/, 'ccr'],
    [/^toc$/, 'r2'],
  ],
  bitFields: {
    msr: fields(
      'SF:63 HV:60 TS_T:34 TS_S:33 TM:32 VEC:25 VSX:23 S:22 EE:15 PR:14 FP:13 ME:12 FE0:11 SE:10 BE:9 FE1:8 IR:5 DR:4 PMM:2 RI:1 LE:0',
    ),
    ccr: fields(
      each(8, (n) => ['LT', 'GT', 'EQ', 'SO'].map((name, i) => `CR${n}_${name}:${31 - 4 * n - i}`).join(' ')),
    ),
    xer: fields('SO:31 OV:30 CA:29 OV32:19 CA32:18'),
    mmcr0: fields(
      'FC:31 FCS:30 FCP:29 FCM1:28 FCM0:27 PMXE:26 FCECE:25 TBEE:22 BHRBA:21 EBE:20 PMCC:19-18 PMC1CE:15 PMCjCE:14 ' +
        'TRIGGER:13 PMAO_SYNC:11 PMCCEXT:9 C56RUN:8 PMAO:7 FC56:4 FCWAIT:1 FCHV:0',
    ),
    mmcr1: fields(
      `${each(4, (n) => `PMC${n + 1}UNIT:${63 - 4 * n}-${60 - 4 * n} PMC${n + 1}COMB:${39 - 2 * n}-${38 - 2 * n} PMC${n + 1}SEL:${31 - 8 * n}-${24 - 8 * n}`)} CACHE:47-46`,
    ),
    mmcr2: fields(
      each(
        6,
        (n) =>
          `FC${n + 1}S:${63 - 9 * n} FC${n + 1}P:${62 - 9 * n} FC${n + 1}WAIT:${58 - 9 * n} FC${n + 1}H:${57 - 9 * n}`,
      ),
    ),
    mmcra: fields(
      'SDAR_MODE:43-42 BHRB_OFF:37 IFM:31-30 THRESH_EXP:29-27 THRESH_MANT:26-19 THRESH_EVENT:18-16 THRESH_CTL:15-8 ' +
        'ELIGIBILITY:6-4 SAMPLE_MODE:2-1 SAMPLE_ENABLE:0',
    ),
    sier: fields('SOURCE_DETAIL:55-53 SIPR:25 SIHV:24 SIAR_VALID:22 SDAR_VALID:21 TYPE:17-15 SOURCE:3-1'),
    sier2: fields('DISPATCH_CYCLES:60-50 FINISH_CYCLES:36-26'),
  },
  sharedSlots: [
    ['sier', 'dar'],
    ['mmcra', 'dsisr'],
  ],
  abi64: abi(8),
  abi32: abi(4),
  usualMasks: [0x1fffffffffffn, 0xfffffffffffn, 0x07f8ffffffffffffn, 0x07ffffffffffffffn],
  usualPaths: /powerpc|ppc64|ld64\.so\.2/,
};
