import { execFileSync } from 'node:child_process';
import { MARKER, PerfWriter, seededRandom, vectorOf, X86_GPRS } from '../support/perfWriter.ts';

const SAMPLES = 1500;
const PARTICLES = 1003;
const [TIME_STEP, FAST, DRAG, NEAR] = [0.016, 12, 0.985, 2];
const [SPEEDS, POSITIONS, STACK] = [0x7f3a5c200040n, 0x7f3a5c400040n, 0x7ffd4e6c9a38n];

/** The recording of `particles`, as a machine with AVX-512 would have made it. */
export function avx512Recording(binary: string) {
  const listing = execFileSync('objdump', ['-d', '-Mintel', '--no-show-raw-insn', binary], { encoding: 'utf8' });
  const addressOf = (line: string) => BigInt(`0x${line.trim().split(':')[0]}`);
  const lines = (name: string) => listing.split(`<${name}>:\n`)[1].split('\n\n')[0].trim().split('\n');
  const vectorLines = (name: string) => lines(name).filter((line) => line.includes('zmm'));
  const returnTo = (name: string) => addressOf(lines('_start').find((line) => line.includes(`<${name}>`))) + 5n;
  const buildId = /Build ID: (\w+)/.exec(execFileSync('readelf', ['-n', binary], { encoding: 'utf8' }))[1];
  const random = seededRandom(512);
  const floats = (make: (lane: number) => number) => Float32Array.from({ length: 16 }, (_, lane) => make(lane));
  const maskOf = (lanes: ArrayLike<number>, test: (value: number) => boolean) =>
    Array.from(lanes).reduce((mask, value, lane) => mask | (BigInt(test(value)) << BigInt(lane)), 0n);
  const writer = new PerfWriter({
    host: 'generated-demo',
    command: 'generated, as if by: perf record -g -e cycles -Iax,…,zmm,opmask ./particles',
    events: [
      {
        name: 'cycles:P',
        type: 0,
        period: 3_000_000,
        fields: ['ip', 'tid', 'time', 'cpu', 'chain', 'intr'],
        intrMask: X86_GPRS,
        vectorQwords: 8,
        vectors: 2n ** 32n - 1n,
        predicates: 0xff,
      },
    ],
  });
  const isOn = (mask: bigint, lane: number) => ((mask >> BigInt(lane)) & 1n) === 1n;
  /** The lanes that a mask leaves out are zero, or those of `kept`. */
  const masked = (mask: bigint, make: (lane: number) => number, kept?: Float32Array) =>
    floats((lane) => (isOn(mask, lane) ? make(lane) : (kept?.[lane] ?? 0)));
  const store = () => ({});
  /** What each vector instruction of a loop writes. */
  const loops = {
    advance_positions: [
      ({ k1 }) => ({ zmm0: masked(k1, () => 400 * (random() - 0.3)) }),
      ({ k1 }) => ({ zmm1: masked(k1, () => 30 * (random() - 0.3)) }),
      ({ k1, zmm0, zmm1 }) => ({ zmm0: masked(k1, (lane) => zmm0[lane] + zmm1[lane] * TIME_STEP, zmm0) }),
      store,
    ],
    apply_drag: [
      () => ({ zmm0: floats(() => 30 * random()) }),
      ({ zmm0 }) => ({ k1: maskOf(zmm0, (speed) => speed > FAST) }),
      ({ k1, zmm0 }) => ({ zmm0: masked(k1, (lane) => zmm0[lane] * DRAG, zmm0) }),
      store,
    ],
    resolve_collisions: [
      () => ({ zmm1: floats(() => 0.05 + 20 * random()) }),
      ({ zmm1 }) => ({ k1: maskOf(zmm1, (distance) => distance < NEAR) }),
      ({ k1, zmm1 }) => ({ zmm0: masked(k1, (lane) => Math.sqrt(zmm1[lane])) }),
      ({ k1, zmm0 }) => ({ zmm0: masked(k1, (lane) => NEAR / zmm0[lane], zmm0) }),
    ],
    count_digits: [
      () => {
        const text = Array.from({ length: 12 }, () => (400 * random()).toFixed(2)).join(', ');
        return { zmm1: Uint8Array.from(Buffer.from(text).subarray(0, 64)) };
      },
      ({ zmm1 }) => ({ k2: maskOf(zmm1, (byte) => byte >= 48) }),
      ({ zmm1 }) => ({ zmm0: zmm1.map((byte) => Math.max(0, byte - 48)) }),
    ],
  };
  const state = { zmm0: floats(() => 0), zmm1: floats(() => 0), k1: 0xffffn, k2: 0n };
  const run = (name: string, index: number, count?: number) => {
    if (name === 'advance_positions') state.k1 = (1n << BigInt(Math.min(16, PARTICLES - index))) - 1n;
    for (const instruction of loops[name].slice(0, count)) Object.assign(state, instruction(state));
  };
  const records = [
    writer.comm({ pid: 4120, name: 'particles' }),
    writer.mmap({ pid: 4120, start: 0x401000, length: 0x1000, offset: 0x1000, path: '/opt/demo/particles', buildId }),
  ];
  for (let i = 0; i < SAMPLES; i++) {
    const pick = random() + 0.15 * Math.sin(i / 90);
    const name =
      i < 90 ? 'count_digits' : pick < 0.38 ? 'advance_positions' : pick < 0.62 ? 'apply_drag' : 'resolve_collisions';
    const index = 16 * Math.floor(random() * Math.ceil(PARTICLES / 16));
    const places = [...vectorLines(name).entries()].filter(([, line]) => line.includes('{k'));
    const [done, line] = places[Math.floor(Math.sqrt(random()) * places.length)];
    const ip = addressOf(line);
    // A sample shows the registers before its instruction has run, so some are of the round before.
    run(name, index - 16);
    run(name, index, done);
    const constants = [TIME_STEP, FAST, DRAG, NEAR].map((value) => vectorOf(floats(() => value)));
    const vectors = [
      vectorOf(state.zmm0),
      vectorOf(state.zmm1),
      ...constants,
      vectorOf(new Uint8Array(64).fill(48)),
      ...Array(25).fill(0n),
    ];
    const values = [
      index,
      PARTICLES,
      0,
      PARTICLES,
      SPEEDS,
      POSITIONS,
      STACK + 40n,
      STACK,
      ip,
      0x287,
      0x33,
      0x2b,
      0,
      0,
      0x22,
      0x246,
      Math.floor(i / 6),
      0,
      0,
      0,
    ];
    const intr = { values, vectors, predicates: [0n, state.k1, state.k2, 0n, 0n, 0n, 0n, 0n] };
    records.push(
      writer.sample({
        pid: 4120,
        cpu: 3,
        time: 81e12 + i * 1e6 + Math.floor(4e4 * random()),
        ip,
        chain: [MARKER.user, ip, returnTo(name)],
        intr,
      }),
    );
  }
  return writer.file(records);
}
