import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { inputsAt, openNodeScratch } from '../../src/cli/files';
import { memorySource } from '../../src/io/source';
import { Spill } from '../../src/io/spill';
import { Task } from '../../src/io/task';
import { exportSamples } from '../../src/query/export';
import { openAnalysis } from '../../src/query/opening/open';

export const ALL = { event: '', filter: '' };
export const task = () => new Task();

export function fixture(path: string) {
  const bytes = readFileSync(`e2e/fixtures/${path}`);
  return new Uint8Array(path.endsWith('.gz') ? gunzipSync(bytes) : bytes);
}

export const fixtureText = (path: string) => Buffer.from(fixture(path)).toString();
export const jsonLines = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export function inMemory(name: string, bytes: Uint8Array | string, chunkSize = 2 ** 20) {
  return { name, source: { ...memorySource(new Uint8Array(Buffer.from(bytes))), chunkSize } };
}

/** Opens bytes, or a path from the repository's root. Symbols are paths or files in memory. */
export async function openWithReport(
  recording,
  { symbols = [], chunkSize = undefined, memory = undefined, ...options } = {},
) {
  const spill = new Spill(openNodeScratch, memory);
  const inputsOf = async (input) => (typeof input === 'string' ? inputsAt(input, spill) : [input]);
  const inputs = await inputsOf(
    recording instanceof Uint8Array ? inMemory('perf.data', recording, chunkSize) : recording,
  );
  return openAnalysis(inputs, {
    spill,
    task: task(),
    symbols: (await Promise.all(symbols.map(inputsOf))).flat(),
    ...options,
  });
}

export const open = async (recording, options = {}) => (await openWithReport(recording, options)).analysis;

export async function exported(analysis, request = {}) {
  const chunks = [];
  await exportSamples(
    analysis,
    { selection: ALL, format: 'jsonl', ...request },
    async (chunk) => void chunks.push(chunk.slice()),
    task(),
  );
  return Buffer.concat(chunks);
}

export const rowsOf = async (analysis, request = {}) => jsonLines((await exported(analysis, request)).toString());
export const warningsOf = ({ recording }) =>
  recording.parts.problems.all.filter(({ severity }) => severity === 'warning').map(({ message }) => message);
export const binariesOf = (arch: string) => ['demo', 'libdemo.so'].map((name) => `e2e/fixtures/${arch}/${name}`);
