import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { decompress } from 'fzstd';
import { packTar } from 'modern-tar';
import { expect, test } from 'vitest';
import { fixture, open, rowsOf, warningsOf } from '../../e2e/support/engine';
import { PerfWriter } from '../../e2e/support/perfWriter';
import { ZstdStream } from './zstd';

const plain = fixture('x86_64/regs.data.gz');
const tar = (body: Uint8Array) => packTar([{ header: { name: 'run/perf.data', size: body.length }, body }]);

const WRAPPERS = {
  gzip: gzipSync,
  zip: (bytes) => zipSync({ 'a/perf.data': bytes }),
  tar,
  'gzip of two members': (bytes) => Buffer.concat([gzipSync(bytes.subarray(0, 999)), gzipSync(bytes.subarray(999))]),
  'tar in gzip': async (bytes) => gzipSync(await tar(bytes)),
};

test.each(Object.entries(WRAPPERS))('%s gives the rows of the plain file, whatever its name', async (_, wrap) => {
  const analysis = await open(new Uint8Array(await wrap(plain)));
  expect(await rowsOf(analysis)).toEqual(await rowsOf(await open(plain)));
  expect(warningsOf(analysis)).toEqual([]);
});

test.each(['zst', 'xz', 'bz2'])('%s gives the rows of the plain file, whatever its name', async (suffix) => {
  const analysis = await open(fixture(`layouts/example-3.data.${suffix}`));
  expect(await rowsOf(analysis)).toEqual(await rowsOf(await open(fixture('layouts/example-3.data'))));
  expect(warningsOf(analysis)).toEqual([]);
});

test('a gzip that is cut short keeps what was readable, and says so', async () => {
  const wrapped = gzipSync(plain);
  const analysis = await open(new Uint8Array(wrapped.subarray(0, wrapped.length / 2)));
  expect(analysis.recording.count).toBeGreaterThan(100);
  expect(warningsOf(analysis).join()).toMatch(/gzip data .* cut short/);
});

test('wrapping past the limit is refused', async () => {
  await expect(open(new Uint8Array([1, 2, 3, 4, 5].reduce((bytes) => gzipSync(bytes), plain)))).rejects.toThrow(
    /more than 4 times/,
  );
});

test('what expands past the memory budget is read back from the temporary file', async () => {
  const writer = new PerfWriter({ events: [{ fields: ['time', 'stack', 'weight'] }] });
  const template = writer.sample({ stack: Array(1000).fill(1n) });
  const records = Array.from({ length: 4000 }, (_, i) => {
    const record = Buffer.from(template);
    record.writeUInt32LE(i, record.length - 8);
    return record;
  });
  const analysis = await open(new Uint8Array(gzipSync(writer.file(records))), { memory: 0 });
  expect((await rowsOf(analysis, { columns: ['weight'] })).map(({ weight }) => Number(weight))).toEqual([
    ...records.keys(),
  ]);
});

test('a finished zstd stream gives its memory back', async () => {
  // A frame with a window of 128 MiB and one raw byte. Forty of those would not fit in WebAssembly's memory.
  const frame = Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0, 17 << 3, 8, 0, 0, 42);
  for (let i = 0; i < 40; i++) {
    const stream = await ZstdStream.create();
    expect([...Buffer.concat([...stream.push(frame), ...stream.finish(true)])]).toEqual([42]);
  }
});

test("perf's never-ended zstd frame expands as another decoder expands it", async () => {
  const bytes = Buffer.from(fixture('x86_64/zstd.data'));
  const payloads = [];
  const start = Number(bytes.readBigUInt64LE(40));
  for (let at = start; at < start + Number(bytes.readBigUInt64LE(48)); at += bytes.readUInt16LE(at + 6)) {
    if (bytes.readUInt32LE(at) === 81) payloads.push(bytes.subarray(at + 8, at + bytes.readUInt16LE(at + 6)));
    if (bytes.readUInt32LE(at) === 83) payloads.push(bytes.subarray(at + 16, at + 16 + bytes.readUInt32LE(at + 8)));
  }
  const stream = await ZstdStream.create();
  const output = [...payloads.flatMap((payload) => [...stream.push(payload)]), ...stream.finish(true)];
  expect(Buffer.concat(output).equals(decompress(Buffer.concat([...payloads, Buffer.of(1, 0, 0)])))).toBe(true);
});
