// The least that opening a file can cost in a worker: reading it, and for a -z file also expanding and storing it.
import { Framer } from '../../src/format/framer';
import { blobSource } from '../../src/io/blobSource';
import { openBrowserScratch } from '../../src/io/opfs';
import { chunksOf, viewOf } from '../../src/io/source';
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

self.onmessage = async ({ data: { file, expands } }) => {
  const source = blobSource(file, file.name);
  const start = performance.now();
  const spill = expands && (await expand(source));
  if (!expands) for await (const _ of chunksOf(source));
  const result = { ms: performance.now() - start, bytes: (spill || source).size };
  if (spill) await spill.close();
  postMessage(result);
};
