// Mutates real inputs of every parser. `npm run fuzz` runs 100,000 cases; FUZZ_FROM repeats a run from one case on,
// and FUZZ_CORPUS names a folder of more recordings.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { packTar } from 'modern-tar';
import { expect, test } from 'vitest';
import { ALL, binariesOf, exported, fixture, inMemory, open, task } from '../../e2e/support/engine';
import { seededRandom } from '../../e2e/support/perfWriter';
import { isRecording } from '../format/header';
import { InputError } from '../io/errors';
import { ElfFile } from '../symbols/elf/elfFile';
import { packedFiles } from './export/pack';
import { QUESTIONS } from './questions';
import { summary } from './views/summary';

const CASES = Number(process.env.FUZZ_CASES ?? 1500);
const FROM = Number(process.env.FUZZ_FROM ?? 0);

/** Keeps the first records of each type and a few samples from all through, so that a case is quick. */
function thinned(original: Uint8Array) {
  const bytes = Buffer.from(original);
  const little = bytes[8] !== 0;
  const read = (at: number, size: number) =>
    little ? bytes.readUIntLE(at, Math.min(size, 6)) : bytes.readUIntBE(at + Math.max(0, size - 6), Math.min(size, 6));
  if (read(8, 8) !== 104 || read(48, 8) === 0) return original.slice(0, 30_000);
  const [start, end] = [read(40, 8), read(40, 8) + read(48, 8)];
  const counts = new Map();
  const kept = [];
  for (let at = start; at < end && read(at + 6, 2) >= 8; at += read(at + 6, 2)) {
    const type = read(at, 4);
    counts.set(type, (counts.get(type) ?? 0) + 1);
    if (type === 9 ? counts.get(type) % 60 === 1 && counts.get(type) < 700 : counts.get(type) < 30)
      kept.push(bytes.subarray(at, at + read(at + 6, 2)));
  }
  const result = Buffer.concat([bytes.subarray(0, start), ...kept, bytes.subarray(end)]);
  const removed = bytes.length - result.length;
  const write = (value: number, at: number) =>
    little ? result.writeBigUInt64LE(BigInt(value), at) : result.writeBigUInt64BE(BigInt(value), at);
  write(end - start - removed, 48);
  for (
    let at = end;
    at + 16 <= bytes.length && read(at, 8) >= end && read(at, 8) <= bytes.length && at < read(end, 8);
    at += 16
  )
    write(read(at, 8) - removed, at - removed);
  return new Uint8Array(result);
}

function mutated(original: Uint8Array, random: () => number, [from, to] = [0, original.length]) {
  const bytes = Buffer.from(original);
  const below = (limit: number) => Math.floor(random() * limit);
  for (let edits = 1 + below(6); edits > 0; edits--) {
    const at = from + below(random() < 0.3 ? Math.min(400, to - from) : to - from);
    const aligned = Math.min(at - (at % 4), bytes.length - 4);
    [
      () => bytes.fill(below(256), at, at + 1),
      () => bytes.fill(bytes[at] ^ (1 << below(8)), at, at + 1),
      () => bytes.writeUInt32LE([0, 1, 8, 0xffff, 0x7fffffff, 0xffffffff, below(4096)][below(7)], aligned),
      () => bytes.fill([0, 0x80, 0xff][below(3)], at, Math.min(to, at + below(24))),
      () => bytes.copy(bytes, at, from + below(to - from), Math.min(to, at + 64)),
    ][below(5)]();
  }
  return new Uint8Array(random() < 0.05 ? bytes.subarray(0, below(bytes.length)) : bytes);
}

async function useFully(analysis, label?: string) {
  const ask = (name, parameters = {}) => QUESTIONS[name](analysis, { selection: ALL, ...parameters }, task());
  const { defaultColumns } = await summary(analysis);
  await exported(analysis);
  const { rows } = await ask('page', { columns: defaultColumns.slice(0, 10), start: 0, count: 9 });
  for (const name of rows.length > 0 ? ['sampleDetail', 'instructionsAround'] : [])
    await ask(name, { key: rows.at(-1).key });
  await ask('timeline', { span: [0, analysis.recording.times.duration], buckets: 9, by: 'tid' });
  if (label) await ask('annotate', { label });
}

async function targets() {
  const extra = process.env.FUZZ_CORPUS
    ? readdirSync(process.env.FUZZ_CORPUS, { recursive: true }).map((name) => join(process.env.FUZZ_CORPUS, name))
    : [];
  const recordings = [
    ...readdirSync('e2e/fixtures', { recursive: true })
      .filter((path) => /\.data(\.gz)?$/.test(path) && !path.endsWith('threads.data'))
      .map(fixture),
    ...extra
      .filter((path) => statSync(path).isFile())
      .map((path) => new Uint8Array(readFileSync(path)))
      .filter(isRecording),
  ]
    .map(thinned)
    .filter(({ length }) => length < 400_000);
  const small = fixture('layouts/example-3.data');
  const wrapped = [
    gzipSync(small),
    zipSync({ a: small }),
    await packTar([{ header: { name: 'a', size: small.length }, body: small }]),
    ...['zst', 'xz', 'bz2'].map((suffix) => fixture(`layouts/example-3.data.${suffix}`)),
  ];
  const list = [...recordings, ...wrapped].map(
    (bytes) => async (random) => useFully(await open(mutated(bytes, random))),
  );
  // Long enough, and in pieces small enough, to be unwound during the load.
  const long = fixture('x86_64/dwarf.data.gz');
  list.push(async (random) =>
    (await open(mutated(long, random), { symbols: binariesOf('x86_64'), chunkSize: 2 ** 14 })).callTree(task()),
  );
  for (const arch of ['x86_64', 'aarch64', 's390x', 'i686']) {
    const [recording, binary] = [thinned(fixture(`${arch}/dwarf.data.gz`)), fixture(`${arch}/demo`)];
    const withSymbols = (name, bytes) => open(recording, { symbols: [inMemory(name, bytes)] });
    const { sections } = await ElfFile.open('demo', inMemory('demo', binary).source);
    const ranges = sections
      .filter(({ name }) => /eh_frame|debug_line$|symtab|rela?\.plt/.test(name))
      .map(({ offset, size }) => [offset, offset + size]);
    for (const range of [...ranges, [0, 1000], [binary.length - 2500, binary.length]])
      list.push(async (random) =>
        useFully(await withSymbols('demo', mutated(binary, random, range)), 'hold_known_registers'),
      );
    list.push(async (random) =>
      useFully(await open(mutated(recording, random), { symbols: [inMemory('demo', binary)] })),
    );
    const { source } = (await packedFiles(await withSymbols('demo', binary), '', task())).find(({ name }) =>
      name.endsWith('names.json'),
    );
    const texts = {
      'names.json': await source.read(0, source.size),
      kallsyms: Buffer.from('ffffffff81000000 T _text\nffffffff81000200 t f\t[m]\n'),
      'perf-1.map': Buffer.from('7000 20 a b\n0x8000 1 c\n'),
    };
    for (const [name, bytes] of Object.entries(texts))
      list.push(async (random) => useFully(await withSymbols(name, mutated(bytes, random))));
  }
  const vectors = await open(small);
  const expression = Buffer.from(
    'any(isnan(YMM0.f32)) or not (SSP - 0x1f) * 2 >> 1 <= popcount(k1) and comm ~ "^a+" or xmm1.i8[3] != -1.5e3',
  );
  list.push(
    ...Array(4).fill(async (random) =>
      vectors.selector.rows({ ...ALL, filter: Buffer.from(mutated(expression, random)).toString() }, task()),
    ),
  );
  return list;
}

test(`${CASES} mutated inputs each give a result or a message`, { timeout: 60_000 + 100 * CASES }, async () => {
  const list = await targets();
  const crashes = new Map();
  let opened = 0;
  for (let i = FROM; i < FROM + CASES; i++) {
    const random = seededRandom(Math.imul(i, 0x9e3779b1));
    try {
      await list[i % list.length](random);
      opened++;
    } catch (error) {
      if (!(error instanceof InputError)) crashes.set(error.stack.split('\n').slice(0, 3).join('\n'), i);
    }
  }
  expect([...crashes]).toEqual([]);
  expect(opened).toBeGreaterThan(CASES / 2);
});
