// The least that opening a file can cost in a worker: reading it, and for a -z file also expanding and storing it.
import { Framer } from '../../src/format/framer';
import { blobSource } from '../../src/io/blobSource';
import { viewOf } from '../../src/io/bytes';
import { openBrowserScratch } from '../../src/io/opfs';
import { readInto } from '../../src/io/readInto';
import { chunksOf, readAhead } from '../../src/io/source';
import { Spill } from '../../src/io/spill';
import { ZstdStream } from '../../src/io/zstd';

async function expand(source) {
  const [stream, spill, payloads] = [await ZstdStream.create(), new Spill(openBrowserScratch), []];
  const header = viewOf(await source.read(0, 104));
  const [start, length] = [40, 48].map((at) => Number(header.getBigUint64(at, true)));
  const framer = new Framer(
    true,
    { onSamples() {}, onRecord: (type, record) => type === 81 && payloads.push(record.slice(8)) },
    0,
  );
  for await (const chunk of chunksOf(source, start, start + length)) {
    framer.push(chunk);
    for (const payload of payloads.splice(0)) for (const piece of stream.push(payload)) await spill.append(piece);
  }
  return spill;
}

/** In order, into reused buffers, with four reads of 16 MiB under way. */
async function readBare(file) {
  const size = 2 ** 24;
  const starts = Array.from({ length: Math.ceil(file.size / size) }, (_, i) => i * size);
  const read = async (start, spare) => {
    const part = file.slice(start, start + size);
    await readInto(part.stream().getReader({ mode: 'byob' }), part.size, spare);
  };
  for await (const _ of readAhead(starts, read));
}

self.onmessage = async ({ data: { file, expands } }) => {
  const source = blobSource(file, file.name);
  const start = performance.now();
  const spill = expands && (await expand(source));
  if (!expands) await readBare(file);
  const result = { ms: performance.now() - start, bytes: (spill || source).size };
  if (spill) await spill.close();
  postMessage(result);
};
