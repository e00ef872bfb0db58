import type { View } from '../state/view';

export interface Demo {
  /** In `public/demos`. */
  readonly file: string;
  readonly title: string;
  readonly about: string;
  /** How it was made, since none is from a hardware PMU. */
  readonly origin: string;
  /** Where it opens, if not on the samples. */
  readonly tab?: View['tab'];
}

const EMULATED = 'Real perf, under QEMU';

export const DEMOS: readonly Demo[] = [
  { file: 'vecdemo', title: 'YMM lanes', about: 'Where a NaN is born', origin: 'Real values, by ptrace' },
  { file: 'avx512', title: 'AVX-512 masks', about: 'The worst-filled mask', origin: 'Generated' },
  { file: 'uprobe', title: 'Call arguments', about: 'The sizes a copy gets', origin: EMULATED, tab: 'functions' },
  { file: 'dwarf', title: 'DWARF stacks', about: 'Unwound, up to libc', origin: EMULATED, tab: 'flame' },
  { file: 'x86_64', title: 'x86-64', about: 'Both register dumps', origin: EMULATED },
  { file: 'aarch64', title: 'Arm64', about: 'x0 to x29, lr, sp, pc, vg', origin: EMULATED },
  { file: 'ppc64le', title: 'POWER', about: 'MSR, CCR, XER by field', origin: EMULATED },
  { file: 's390x', title: 'IBM Z', about: 'Big-endian, with its PSW', origin: EMULATED },
];
