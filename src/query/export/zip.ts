import type { Bytes } from '../../io/bytes';
import { LimitError } from '../../io/errors';
import { chunksOf, type InputFile } from '../../io/source';
import type { Task } from '../../io/task';
import type { Write } from './textSink';

/** The library writes no ZIP64. */
const MAX_ZIP_BYTES = 4e9;

export async function writeZip(files: readonly InputFile[], write: Write, task: Task): Promise<void> {
  const total = files.reduce((sum, { source }) => sum + source.size, 0);
  if (total > MAX_ZIP_BYTES)
    throw new LimitError('A zip holds at most 4 GB. For this recording, run: perflens pack FILE -o DIR');
  const { Zip, ZipDeflate } = await import('fflate');
  const output: Uint8Array[] = [];
  const zip = new Zip((_, chunk) => output.push(chunk));
  const drain = async (): Promise<void> => {
    for (const chunk of output.splice(0)) await write(chunk as Bytes);
  };
  let done = 0;
  for (const { name, source } of files) {
    const entry = new ZipDeflate(name, { level: 1 });
    zip.add(entry);
    for await (const chunk of chunksOf({ ...source, read: source.read.bind(source), chunkSize: 2 ** 20 })) {
      entry.push(chunk.slice());
      await drain();
      done += chunk.length;
      await task.step('Packing', done, total);
    }
    entry.push(new Uint8Array(), true);
  }
  zip.end();
  await drain();
}
