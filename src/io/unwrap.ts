import { hasMagic } from './bytes';
import { compressionOf, inflateRaw, piecesOf, streamOf, valuesOf } from './decompress';
import { FileChangedError, LimitError, messageOf } from './errors';
import { LIMITS } from './limits';
import { type ByteSource, type InputFile, readUpTo } from './source';
import type { Spill } from './spill';
import { Cancelled, type Task } from './task';
import { zipEntries } from './zip';

export interface PlainFile extends InputFile {
  /** The first bytes, by which its kind is told. */
  readonly head: Uint8Array;
}

export interface Unwrapped {
  readonly files: PlainFile[];
  /** One sentence for each wrapper that could not be read to its end. What came before the fault is in `files`. */
  readonly faults: string[];
}

const HEAD_BYTES = 4096;

export async function plainFile(name: string, source: ByteSource): Promise<PlainFile> {
  return { name, source, head: await readUpTo(source, 0, HEAD_BYTES) };
}

/** Replaces compressed files and archives by what they hold, judging by content and never by name. */
export async function unwrap(inputs: readonly InputFile[], spill: Spill, task: Task): Promise<Unwrapped> {
  const unwrapper = new Unwrapper(spill, task);
  for (const input of inputs) await unwrapper.add(input, 0);
  return unwrapper;
}

class Unwrapper implements Unwrapped {
  readonly files: PlainFile[] = [];
  readonly faults: string[] = [];
  private entries = 0;

  constructor(
    private readonly spill: Spill,
    private readonly task: Task,
  ) {}

  async add(file: InputFile, depth: number): Promise<void> {
    const { head } = await plainFile(file.name, file.source);
    const compression = compressionOf(head);
    const archive = hasMagic(head, 'PK\x03\x04') ? 'zip' : hasMagic(head, 'ustar', 257) ? 'tar' : undefined;
    if (!compression && !archive) {
      this.files.push({ ...file, head });
      return;
    }
    if (depth === LIMITS.archiveNesting) {
      throw new LimitError(`${file.name} is wrapped more than ${LIMITS.archiveNesting} times, which is the limit.`);
    }
    const inner: InputFile[] = [];
    try {
      if (compression)
        await this.store(file.name.replace(compression.suffix, ''), compression.expand(file.source), inner);
      else if (archive === 'zip') await this.unzip(file, inner);
      else await this.untar(file, inner);
    } catch (error) {
      if (error instanceof LimitError || error instanceof FileChangedError || error instanceof Cancelled) throw error;
      const cause = messageOf(error) ? ` (${messageOf(error)})` : '';
      this.faults.push(`The ${compression?.name ?? archive} data of ${file.name} is damaged or cut short${cause}.`);
    }
    for (const each of inner) await this.add(each, depth + 1);
  }

  private async unzip({ name, source }: InputFile, inner: InputFile[]): Promise<void> {
    for await (const entry of zipEntries(source)) {
      this.countEntry(name);
      if (entry.deflated) await this.store(`${name}/${entry.name}`, inflateRaw(entry.data), inner);
      else inner.push({ name: `${name}/${entry.name}`, source: entry.data });
    }
  }

  private async untar({ name, source }: InputFile, inner: InputFile[]): Promise<void> {
    const { createTarDecoder } = await import('modern-tar');
    const entries = streamOf(piecesOf(source, 2 ** 20)).pipeThrough(createTarDecoder({ strict: true }));
    const byPath = new Map<string, ByteSource>();
    for await (const { header, body } of valuesOf(entries)) {
      this.countEntry(name);
      const linked = header.type === 'link' ? byPath.get(header.linkname ?? '') : undefined;
      if (linked) inner.push({ name: `${name}/${header.name}`, source: linked });
      if (header.type === 'file')
        byPath.set(header.name, await this.store(`${name}/${header.name}`, valuesOf(body), inner));
      else await body.cancel();
    }
  }

  private countEntry(archive: string): void {
    if (++this.entries > LIMITS.archiveEntries) {
      throw new LimitError(`${archive} holds more than ${LIMITS.archiveEntries} files, which is the limit.`);
    }
  }

  /** Adds the file to `inner` even when the chunks end in an error, so that what was readable is kept. */
  private async store(name: string, chunks: AsyncIterable<Uint8Array>, inner: InputFile[]): Promise<ByteSource> {
    const start = this.spill.size;
    try {
      for await (const chunk of chunks) {
        await this.spill.append(chunk);
        await this.task.step('Unpacking', this.spill.size, 0);
      }
    } finally {
      inner.push({ name, source: this.spill.since(start) });
    }
    return this.spill.since(start);
  }
}
