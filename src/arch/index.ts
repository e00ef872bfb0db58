import { arm, arm64 } from './arm';
import { csky, loongarch, mips, parisc } from './others';
import { powerpc } from './powerpc';
import { riscv } from './riscv';
import { s390 } from './s390';
import type { Abi, Architecture } from './types';
import { x86 } from './x86';

export const ARCHITECTURES: readonly Architecture[] = [
  x86,
  arm64,
  arm,
  powerpc,
  s390,
  riscv,
  mips,
  loongarch,
  csky,
  parisc,
];

export function architectureNamed(name: string | undefined): Architecture | undefined {
  return ARCHITECTURES.find(({ machineNames }) => machineNames.test(name?.toLowerCase() ?? ''));
}

export function architectureOfElf(machine: number | undefined): Architecture | undefined {
  return ARCHITECTURES.find(({ elfMachines }) => elfMachines.includes(machine ?? 0));
}

/** What the paths and register masks of a file point to, if they point to one architecture. It is only ever offered. */
export function suggestArchitecture(masks: readonly bigint[], paths: readonly string[]): Architecture | undefined {
  const scores = ARCHITECTURES.map(
    ({ usualMasks, usualPaths }) =>
      2 * Number(paths.some((path) => usualPaths.test(path))) + Number(masks.some((mask) => usualMasks.includes(mask))),
  );
  const best = Math.max(...scores);
  return scores.indexOf(best) === scores.lastIndexOf(best) ? ARCHITECTURES[scores.indexOf(best)] : undefined;
}

export function abiOf(architecture: Architecture | undefined, is32Bit: boolean): Abi | undefined {
  return is32Bit ? (architecture?.abi32 ?? architecture?.abi64) : (architecture?.abi64 ?? architecture?.abi32);
}

export function rolesOf({ roles }: Abi, bit: number): string[] {
  const argument = roles.args.indexOf(bit);
  return [
    ...(['pc', 'sp', 'fp', 'lr'] as const).filter((role) => roles[role] === bit),
    ...(argument < 0 ? [] : [`arg${argument + 1}`]),
  ];
}

export function vectorName(architecture: Architecture | undefined, index: number, qwords: number): string {
  return `${architecture?.vectorNames?.[qwords] ?? 'VEC'}${index}`;
}

export function predicateName(architecture: Architecture | undefined, index: number): string {
  return `${architecture?.predicateName ?? 'PRED'}${index}`;
}

/** How a register's name is written in an expression: `$4` and `%r4` are `r4`, and `ip` is kept for the sample's. */
export function spelling(name: string): string {
  return name === 'ip' ? 'r12' : name.replace(/^(\$|%r)/, 'r');
}
