import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../e2e/support/browsers';
import {
  binariesOf,
  fixture,
  fixtureText,
  inMemory,
  jsonLines,
  open,
  openWithReport,
  rowsOf,
  task,
} from '../../e2e/support/engine';
import { PerfWriter } from '../../e2e/support/perfWriter';
import { scratchFolder } from '../../e2e/support/scratchFolder';
import { locatorFor } from '../cli/locate';
import { packedFiles } from '../query/export/pack';
import { libraries } from '../query/views/libraries';
import { loadDemangler } from './demangle';

const REGS = 'e2e/fixtures/x86_64/regs.data.gz';
const namesOf = async (analysis) => (await rowsOf(analysis)).map(({ sym }) => sym);

test.each(['x86_64', 'aarch64', 'ppc64le', 's390x', 'armv7', 'i686', 'mips64el', 'riscv64'])(
  "names in the %s binaries equal perf's",
  async (arch) => {
    const expected = jsonLines(fixtureText(`${arch}/regs.data.expected.jsonl.gz`)).filter(
      ({ sym, dso }) => sym && dso.startsWith('/opt/demo/'),
    );
    const rows = new Map(
      (await rowsOf(await open(`e2e/fixtures/${arch}/regs.data.gz`, { symbols: binariesOf(arch) }))).map((row) => [
        row.time + row.ip,
        row,
      ]),
    );
    expect(expected.length).toBeGreaterThan(200);
    expect(expected.map(({ time, ip }) => rows.get(time + ip).sym)).toEqual(expected.map(({ sym }) => sym));
  },
);

test('a wrong build is refused by name, and never used', async () => {
  const analysis = await open(REGS, { symbols: ['e2e/fixtures/i686/libdemo.so'] });
  expect(new Set(await namesOf(analysis))).toEqual(new Set([undefined]));
  expect((await libraries(analysis, {}, task())).find(({ path }) => path.endsWith('libdemo.so')).refusal).toMatch(
    /libdemo.so is not the libdemo.so that was recorded: its build id/,
  );
});

test.each([
  [inMemory('demo', fixture('x86_64/demo').slice(0, 5000)), /demo was not used/],
  [inMemory('kallsyms', '0000000000000000 T _text\n0000000000000000 t f\n'), /all its addresses are zero/],
  [inMemory('notes.txt', 'hello'), /has no symbols/],
])('a bad symbol file gets a message and changes nothing (%#)', async (file, message) => {
  const { analysis, symbols } = await openWithReport(REGS, { symbols: [file] });
  expect(symbols.faults).toEqual([expect.stringMatching(message)]);
  expect(new Set(await namesOf(analysis))).toEqual(new Set([undefined]));
});

const writer = new PerfWriter({ events: [{ fields: ['ip', 'tid', 'time'] }] });
const TEXT = 0xffffffff9a000000n;
const kernelAndJit = writer.file([
  writer.mmap({ pid: -1, kernel: true, start: TEXT, length: 0x10000, offset: TEXT, path: '[kernel.kallsyms]_text' }),
  writer.mmap({ start: 0x7000, length: 0x1000, path: '//anon' }),
  writer.sample({ time: 1, kernel: true, ip: TEXT + 0x204n }),
  writer.sample({ time: 2, ip: 0x7010 }),
]);

test.each([
  ['as written', (text) => text],
  ['with CRLF and blank lines', (text) => text.replaceAll('\n', '\r\n\r\n')],
  ['with a byte order mark and no last newline', (text) => `\ufeff${text.trimEnd()}`],
  ['as UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
])('kallsyms from another boot and a perf map are read %s', async (_, vary) => {
  const kallsyms = 'ffffffff81000000 T _text\nffffffff81000200 t do_work\nffffffff81000300 T after\t[module]\n';
  const symbols = [
    inMemory('k.txt', vary(kallsyms)),
    inMemory('perf-1.map', vary('7000 20 stale\n0x0000000000007000 0x0000000000000020 JS: hot (a.js)\n')),
  ];
  expect(await namesOf(await open(kernelAndJit, { symbols }))).toEqual(['do_work', 'JS: hot (a.js)']);
});

test.each([
  ['ffffffff81008000 T _etext\nffffffff81010000 R _edata', 'do_work'],
  ['ffffffff81010000 T _etext', 'do_work'],
  ['ffffffff81008000 T _etext', undefined],
  ['ffffffff81008000 T _etext\nffffffff81010040 D _edata', undefined],
])('kallsyms is used only if it ends where the recorded kernel does (%#)', async (ends, name) => {
  const symbols = [inMemory('kallsyms', `ffffffff81000000 T _text\nffffffff81000200 t do_work\n${ends}`)];
  const analysis = await open(kernelAndJit, { symbols });
  expect((await namesOf(analysis))[0]).toBe(name);
  const { refusal } = (await libraries(analysis, {}, task())).find(({ path }) => path.includes('kernel'));
  expect(refusal).toEqual(name ? undefined : expect.stringContaining('another kernel'));
});

test.each([
  [
    'of the same boot with only its functions',
    'ffffffff9a000000 T _text\nffffffff9a000200 t do_work\nffffffff9a008000 T _etext',
    false,
  ],
  ['of another boot that tells no size', 'ffffffff81000000 T _text\nffffffff81000200 t do_work', true],
])('kallsyms %s is used', async (_, text, isUnchecked) => {
  const analysis = await open(kernelAndJit, { symbols: [inMemory('kallsyms', text)] });
  expect((await namesOf(analysis))[0]).toBe('do_work');
  expect(analysis.names.bindings.get(analysis.recording.kernel).isByName).toBe(isUnchecked);
});

test.skipIf(!findProgram('objcopy') || process.arch !== 'x64')(
  'without a build id, a file found by its inode leads to its debug file',
  async () => {
    const path = join(scratchFolder(), 'stripped');
    execFileSync('objcopy', ['-S', 'e2e/fixtures/x86_64/demo', path]);
    const inode = statSync(path, { bigint: true }).ino;
    const recorded = await open(REGS, { symbols: binariesOf('x86_64') });
    const { ip } = (await rowsOf(recorded)).find(({ sym }) => sym === 'fib');
    const { start, end, fileOffset } = recorded.recording.sideband.mappings.find(
      (each) => each.start <= BigInt(ip) && BigInt(ip) < each.end,
    );
    const bytes = writer.file([
      writer.mmap({ start, length: end - start, offset: fileOffset, path, inode }),
      writer.sample({ time: 1, ip: BigInt(ip) }),
    ]);
    const namesWith = async (symbols) => namesOf(await open(bytes, { symbols, locator: locatorFor() }));
    expect([await namesWith([]), await namesWith(['e2e/fixtures/x86_64/demo'])]).toEqual([[undefined], ['fib']]);
  },
);

test.skipIf(!findProgram('objcopy') || !findProgram('xz') || process.arch !== 'x64')(
  'a debug file alone, and MiniDebugInfo, give the names of the whole binary',
  async () => {
    const folder = scratchFolder();
    const script =
      'objcopy --only-keep-debug --compress-debug-sections "$0" demo.debug && xz -k demo.debug && objcopy -S --add-section .gnu_debugdata=demo.debug.xz "$0" mini';
    execFileSync('sh', ['-c', script, join(process.cwd(), 'e2e/fixtures/x86_64/demo')], { cwd: folder });
    const withFile = async (path) =>
      (await namesOf(await open(REGS, { symbols: [inMemory('any', readFileSync(path))] }))).filter(
        (name) => name && !name.endsWith('@plt'),
      );
    const expected = await withFile('e2e/fixtures/x86_64/demo');
    expect(expected).toContain('fib');
    for (const name of ['demo.debug', 'mini']) expect(await withFile(join(folder, name))).toEqual(expected);
  },
);

test.each([
  ['_ZNKSt6vectorIiSaIiEE4sizeEv', 'std::vector<int, std::allocator<int> >::size'],
  ['_Z3maxIiET_S0_S0_', 'max<int>'],
  ['_ZN9int_rangeILj1EEC1Ev', 'int_range<1u>::int_range'],
  ['_ZN3FooclEi@plt', 'Foo::operator()@plt'],
  ['_ZN4core3fmt5write17h0123456789abcdefE', 'core::fmt::write'],
  ['_RNvCs1234_7mycrate3foo', 'mycrate::foo'],
  ['_ZThn8_N3Foo3barEi', 'non-virtual thunk to Foo::bar(int)'],
  ['_ZTv0_n24_N3Foo3barEi', 'virtual thunk to Foo::bar(int)'],
  ['_ZTch0_h16_N3Foo3barEv', 'covariant return thunk to Foo::bar()'],
  ['_ZTV3Foo', 'vtable for Foo'],
  ['_Znonsense', '_Znonsense'],
])('%s is demangled', async (mangled, name) => {
  expect((await loadDemangler())(mangled)).toBe(name);
});

test('packed names give the same unwound stacks without the binaries', async () => {
  const recording = 'e2e/fixtures/s390x/dwarf.data.gz';
  const analysis = await open(recording, { symbols: binariesOf('s390x') });
  const names = (await packedFiles(analysis, '<head>', task())).filter(({ name }) => name.endsWith('names.json'));
  expect(await rowsOf(await open(recording, { symbols: names }))).toEqual(await rowsOf(analysis));
});

test('a file that was found for one library does not name its namesake', async () => {
  const bytes = fixture('x86_64/libdemo.so');
  const records = ['/a', '/b'].flatMap((folder, i) => [
    writer.mmap({ start: 0x100000 * (i + 1), length: 0x1000, offset: 0x1000, path: `${folder}/libdemo.so` }),
    writer.sample({ time: i + 1, ip: 0x100000 * (i + 1) }),
  ]);
  const locator = async ({ path }) => ({
    files: path === '/a/libdemo.so' ? [{ ...inMemory(path, bytes), head: bytes }] : [],
  });
  expect(await namesOf(await open(writer.file(records), { locator }))).toEqual(['_init', undefined]);
});

test('namesakes without a build id take the file whose folders agree', async () => {
  const records = ['/x/a', '/x/b'].flatMap((folder, i) => [
    writer.mmap({ start: 0x100000 * (i + 1), length: 0x1000, offset: 0x1000, path: `${folder}/lib.so` }),
    writer.sample({ time: i + 1, ip: 0x100000 * (i + 1) }),
  ]);
  const symbols = [inMemory('a/lib.so', fixture('x86_64/libdemo.so')), inMemory('b/lib.so', fixture('x86_64/demo'))];
  const found = await libraries(await open(writer.file(records), { symbols }), {}, task());
  expect(found.map(({ path, origin }) => [path, origin])).toEqual([
    ['/x/a/lib.so', 'a/lib.so'],
    ['/x/b/lib.so', 'b/lib.so'],
  ]);
});

test.skipIf(!findProgram('objcopy') || process.arch !== 'x64')(
  'a given debug file joins the binary that is found',
  async () => {
    const debug = join(scratchFolder(), 'demo.debug');
    execFileSync('objcopy', ['--only-keep-debug', 'e2e/fixtures/x86_64/demo', debug]);
    const locator = async ({ path }) => {
      const bytes =
        path.startsWith('/opt/demo/') && fixture(path.endsWith('.so') ? 'x86_64/libdemo.so' : 'x86_64/demo');
      return { files: bytes ? [{ ...inMemory(path, bytes), head: bytes }] : [] };
    };
    const stacksWith = async (options) =>
      (await rowsOf(await open('e2e/fixtures/x86_64/dwarf.data.gz', options))).map(({ stack }) => stack);
    expect(await stacksWith({ symbols: [debug], locator })).toEqual(
      await stacksWith({ symbols: binariesOf('x86_64') }),
    );
  },
);

test('a file of the recorded inode is not taken if it is newer than the recording', async () => {
  const folder = scratchFolder();
  const [path, recording] = [join(folder, 'libdemo.so'), join(folder, 'perf.data')];
  writeFileSync(path, fixture('x86_64/libdemo.so'));
  const inode = statSync(path, { bigint: true }).ino;
  const mapping = writer.mmap({ start: 0x100000, length: 0x1000, offset: 0x1000, path, inode });
  writeFileSync(recording, writer.file([mapping, writer.sample({ time: 1, ip: 0x100000 })]));
  const namesAfter = async (seconds: number) => {
    utimesSync(recording, 0, Date.now() / 1000 + seconds);
    return namesOf(await open(recording, { locator: locatorFor(recording) }));
  };
  expect([await namesAfter(60), await namesAfter(-60)]).toEqual([['_init'], [undefined]]);
});

test('version 1 of the packed names stays readable', async () => {
  const stored =
    '{"perflensNames":1,"libraries":[{"path":"/tmp/perf-1.map","addressing":"absolute","bias":"0","segments":[],"symbols":[["28672",32,"hot"]],"rules":[]}]}';
  expect(await namesOf(await open(kernelAndJit, { symbols: [inMemory('names.json', stored)] }))).toEqual([
    undefined,
    'hot',
  ]);
});
