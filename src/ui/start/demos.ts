export interface Demo {
  /** In `public/demos`. */
  readonly file: string;
  readonly title: string;
  readonly about: string;
  /** How it was made, since none is from a hardware PMU. */
  readonly origin: string;
}

const EMULATED = 'Real perf, under QEMU';

export const DEMOS: readonly Demo[] = [
  { file: 'vecdemo', title: 'YMM lanes', about: 'Find where a NaN is born', origin: 'Real values, taken with ptrace' },
  { file: 'avx512', title: 'AVX-512 masks', about: 'Find the worst-filled mask', origin: 'Generated' },
  { file: 'x86_64', title: 'x86-64', about: 'Interrupt and user registers', origin: EMULATED },
  { file: 'aarch64', title: 'Arm64', about: 'x0 to x29, lr, sp, pc and vg', origin: EMULATED },
  { file: 'ppc64le', title: 'POWER', about: 'MSR, CCR and XER by field', origin: EMULATED },
  { file: 's390x', title: 'IBM Z', about: 'A big-endian file, with its PSW', origin: EMULATED },
];
