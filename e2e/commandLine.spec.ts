import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { copyFileSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@playwright/test';
import { localServerSource } from '../src/io/localServerSource';
import { chunksOf } from '../src/io/source';
import { expectRows, serve } from './support/app';

const ZSTD = resolve('e2e/fixtures/x86_64/zstd.data');
const run = (args: string[], options = {}) =>
  spawnSync('node', ['dist/cli.js', ...args], { encoding: 'utf8', maxBuffer: 2 ** 28, ...options });

test('top gives the size mix, heaviest first', () => {
  const { stdout } = run([
    'top',
    'e2e/fixtures/x86_64/uprobe.data.gz',
    '--by',
    'arg3',
    '--format',
    'jsonl',
    '--limit',
    '2',
    '--filter',
    'DX > 0',
  ]);
  expect(stdout).toBe('{"key":["0x8"],"samples":100,"period":"100"}\n{"key":["0x40"],"samples":80,"period":"80"}\n');
});

test('top on a compressed file counts the same when it keeps no records', () => {
  const top = ['top', ZSTD, '--by', 'sym,func,dso,comm,pid,tid,cpu,event'];
  const { stdout } = run(top);
  expect(stdout).toContain('demo');
  expect(stdout).toBe(run([...top, '--filter', 'period > 0']).stdout);
});

test('a repeated option adds to the first', () => {
  const repeated = run([
    'top',
    ZSTD,
    '--by',
    'comm',
    '--by',
    'dso',
    '--filter',
    'DX > 9 or AX > 9',
    '--filter',
    'not kernel',
  ]);
  expect(repeated.stdout).toContain('libdemo');
  expect(repeated.stdout).toBe(
    run(['top', ZSTD, '--by', 'comm,dso', '--filter', '(DX > 9 or AX > 9) and not kernel']).stdout,
  );
});

test('info describes a recording from standard input', () => {
  const { stdout, status } = run(['info', '-'], { input: readFileSync('e2e/fixtures/s390x/pipe-zstd.data') });
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/Samples +701\n.*s390x.*pipe, big-endian.*intr registers +R0–R15 FP0–FP15 MASK PC/s),
  ]);
});

for (const [args, status, message] of [
  [['export', 'no-such-file'], 1, 'does not exist'],
  [['export', 'package.json'], 1, 'not a perf recording'],
  [['export', 'e2e/fixtures/x86_64/killed.data.gz'], 0, '--arch x86'],
  [['export', ZSTD, '--format', 'xml'], 2, '--format takes'],
  [['export', ZSTD, '--filter', 'DXX > 1'], 2, 'Did you mean DX?'],
  [['export', ZSTD, '-o', ZSTD], 2, 'the recording itself'],
  [['top', 'e2e/fixtures/x86_64/dwarf.data.gz', '--by', 'cpu'], 0, '--sample-cpu'],
  [['top', ZSTD], 2, 'needs --by'],
  [['info', ZSTD, '--nonsense'], 2, '--help'],
] as const) {
  test(`${args[0]} says "${message}" and ends with ${status}`, () => {
    expect(run([...args])).toMatchObject({ status, stderr: expect.stringContaining(message) });
  });
}

test('an output whose name only looks like a format gets the whole JSONL', () => {
  const [path, file] = [test.info().outputPath('notcsv'), 'public/demos/x86_64.zip'];
  run(['export', file, '-o', path]);
  expect(readFileSync(path, 'utf8')).toContain('"sym":"main"');
});

test('a closed pipe ends the export quietly', () => {
  const { stdout, stderr, status } = spawnSync(
    'bash',
    ['-c', 'set -o pipefail; node dist/cli.js export public/demos/avx512.zip | head -c 9'],
    { encoding: 'utf8' },
  );
  expect([stdout, stderr, status]).toEqual(['{"event":', '', 0]);
});

test('the server answers only its own address on the loopback host, with no cookie or CORS', async () => {
  const { url, stop } = await serve([ZSTD]);
  const ask = (path: string, host = 'localhost:9999') =>
    new Promise((done) =>
      get(
        { host: '127.0.0.1', port: new URL(url).port, path, headers: { host, origin: 'http://elsewhere.test' } },
        done,
      ),
    );
  const { pathname } = new URL(url);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
  const file = await ask(`${pathname}files/0`);
  expect([file.statusCode, file.headers['set-cookie'], file.headers['access-control-allow-origin']]).toEqual([
    200,
    undefined,
    undefined,
  ]);
  const refused = [
    ask(`${pathname}files/0`, 'elsewhere.test'),
    ask('/files/0'),
    ask(`/${'0'.repeat(32)}/files/0`),
    ask(`${pathname}../package.json`),
    ask(`${pathname}%2e%2e/package.json`),
  ];
  expect((await Promise.all(refused)).map(({ statusCode }) => statusCode)).toEqual([403, 404, 404, 404, 404]);
  stop();
});

test('the browser gets the address through a private file, not as an argument', async () => {
  test.skip(process.platform !== 'linux');
  const folder = mkdtempSync(join(tmpdir(), 'browser-'));
  writeFileSync(join(folder, 'xdg-open'), `#!/bin/sh\necho "$@" > ${folder}/arguments\n`, { mode: 0o755 });
  const child = spawn('node', ['dist/cli.js', ZSTD], {
    env: { ...process.env, PATH: `${folder}:${process.env.PATH}` },
  });
  await expect.poll(() => statSync(join(folder, 'arguments'), { throwIfNoEntry: false })?.size).toBeGreaterThan(0);
  const path = fileURLToPath(readFileSync(join(folder, 'arguments'), 'utf8').trim());
  expect([statSync(path).mode & 0o777, readFileSync(path, 'utf8')]).toEqual([
    0o600,
    expect.stringContaining(String(child.stdout.read()).trim()),
  ]);
  child.kill();
});

test('a served file that is replaced opens again', async ({ page }, info) => {
  const path = info.outputPath('perf.data');
  copyFileSync(ZSTD, path);
  const { url, stop } = await serve([path, '--symbols', 'e2e/fixtures/x86_64/demo']);
  await page.goto(`${url}#v=1&filter=has(sym)`);
  await expect(page.getByRole('grid')).toContainText('hold_known_registers');
  rmSync(path);
  copyFileSync('e2e/fixtures/x86_64/uprobe.data.gz', path);
  await page.getByRole('button', { name: 'Open it again' }).click();
  await expect(page.getByLabel('Selected samples')).toContainText('320 samples');
  stop();
});

const INTERRUPTIONS = {
  'has changed': (path: string) => writeFileSync(path, 'short'),
  'command has stopped': (_, stop) => stop(),
};

for (const [reason, interrupt] of Object.entries(INTERRUPTIONS)) {
  test(`a served file streams whole, and a stream that breaks off says "${reason}"`, async () => {
    const path = test.info().outputPath('perf.data');
    const bytes = Buffer.from(Uint32Array.from({ length: 2 ** 24 }, (_, i) => i).buffer);
    writeFileSync(path, bytes);
    const { url, stop } = await serve([path]);
    const source = localServerSource(`${url}files/0`, 'perf.data', bytes.length);
    const compare = async (midway = () => {}) => {
      let at = 0;
      for await (const chunk of chunksOf(source)) {
        expect(bytes.compare(chunk, 0, chunk.length, at, at + chunk.length)).toBe(0);
        at += chunk.length;
        if (at === 2 ** 23) midway();
      }
      return at;
    };
    expect(await compare()).toBe(bytes.length);
    await expect(compare(() => interrupt(path, stop))).rejects.toThrow(reason);
    stop();
  });
}

const INSTALLS = {
  'npm pack': (copy: string, npm) => join(copy, npm(['pack', '--silent'], copy).trim()),
  'a git URL': (copy: string) => {
    execFileSync(
      'sh',
      ['-c', 'git init -q && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm test'],
      { cwd: copy },
    );
    return `git+file://${copy}`;
  },
};

for (const [name, source] of Object.entries(INSTALLS)) {
  test(`installed from ${name}, it exports and opens a recording`, async ({ page }) => {
    test.setTimeout(600_000);
    const root = mkdtempSync(join(tmpdir(), 'install-'));
    const env = Object.fromEntries(
      Object.entries(process.env).filter(([key]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(key)),
    );
    const npm = (args: string[], cwd = root) =>
      execFileSync('npm', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
    const copy = join(root, 'copy');
    cpSync('.', copy, {
      recursive: true,
      filter: (path) => !/^(node_modules|dist|test-results|\.git|e2e)$/.test(path),
    });
    mkdirSync(join(root, 'prefix'));
    npm(['install', '--global', '--install-links', '--prefix', join(root, 'prefix'), source(copy, npm)]);
    rmSync(copy, { recursive: true });
    const bin = join(root, 'prefix/bin/perflens');
    expect(
      execFileSync(bin, ['export', ZSTD], { cwd: root, encoding: 'utf8', maxBuffer: 2 ** 28 })
        .trim()
        .split('\n'),
    ).toHaveLength(632);
    const { url, stop } = await serve([ZSTD], [bin]);
    await page.goto(url);
    await expectRows(page, 632);
    stop();
    rmSync(root, { recursive: true });
  });
}
