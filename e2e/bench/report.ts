import { execSync } from 'node:child_process';

export const middleOf = <T>(results: T[], timeOf: (result: T) => number = Number) =>
  results.toSorted((a, b) => timeOf(a) - timeOf(b))[results.length >> 1];

export async function median<T>(measure: () => T | Promise<T>, timeOf: (result: T) => number = Number, runs = 3) {
  const results = [];
  for (let i = 0; i < runs; i++) results.push(await measure());
  return middleOf<T>(results, timeOf);
}

export function timed(command: string) {
  const start = performance.now();
  const output = execSync(command, {
    shell: 'bash',
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    maxBuffer: 2 ** 30,
  });
  return { ms: performance.now() - start, output };
}

/** Short commands vary most, and so get more rounds. */
const [FEWEST_ROUNDS, MOST_ROUNDS, RACE_MS] = [3, 15, 45_000];

/** The median run of each command, after one that fills the caches. They take turns, since speeds drift. */
export function race(...commands: string[]) {
  const roundMs = commands.reduce((sum, command) => sum + timed(command).ms, 0);
  const count = Math.max(FEWEST_ROUNDS, Math.min(MOST_ROUNDS, RACE_MS / roundMs)) | 1;
  const rounds = Array.from({ length: count }, () => commands.map(timed));
  return commands.map((_, i) => middleOf(rounds, (round) => round[i].ms)[i]);
}

export const time = (command: string) => race(command)[0];

export const ms = (value: number) => `${Math.round(value).toLocaleString('en')} ms`;

export function line(job: string, ours: string, beside = '', ratio = '', target = '', isMet?: boolean) {
  console.log(`| ${job} | ${ours} | ${beside} | ${ratio} | ${target}${isMet === false ? ' **missed**' : ''} |`);
}

export const faster = (job: string, ours: number, peer: string, theirs: number, target?: number) =>
  line(
    job,
    ms(ours),
    `${peer} ${ms(theirs)}`,
    `${(theirs / ours).toFixed(1)}× ${theirs < ours ? 'the speed' : 'faster'}`,
    target && `${target}×`,
    target && theirs / ours >= target,
  );

export const near = (job: string, ours: number, bare: number, target?: number, name = 'bare read') =>
  line(
    job,
    ms(ours),
    `${name} ${ms(bare)}`,
    `${(ours / bare).toFixed(2)}×`,
    target && `≤ ${target}×`,
    target && ours / bare <= target,
  );

export const within = (job: string, ours: number, target?: number) =>
  line(job, ms(ours), '', '', target && `≤ ${ms(target)}`, target && ours <= target);

export function same(what: string, ours, theirs) {
  if (ours !== theirs) throw new Error(`${what}: Perflens has ${ours}, and its peer ${theirs}`);
}
