import {
  closeSync,
  createReadStream,
  fstatSync,
  openSync,
  read,
  readdirSync,
  readSync,
  realpathSync,
  type Stats,
  statSync,
  unlinkSync,
  writeSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { FileChangedError, InputError, LimitError, permissionError } from '../io/errors';
import { LIMITS } from '../io/limits';
import { type ByteSource, type InputFile, takeBuffer } from '../io/source';
import type { ScratchFile, Spill } from '../io/spill';

export function explainWriteError(error: unknown, path: string): Error {
  const { code, message } = error as NodeJS.ErrnoException;
  return code
    ? new InputError(`${path} cannot be written: ${code === 'ENOENT' ? 'its folder does not exist' : message}.`)
    : (error as Error);
}

function explainFileError(error: unknown, path: string): Error {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'EACCES' || code === 'EPERM') return permissionError(path);
  return code
    ? new InputError(code === 'ENOENT' ? `${path} does not exist.` : `${path}: ${message}`)
    : (error as Error);
}

const PAGE = 4096;
const BACKGROUND_READ = 2 ** 18;
const readInBackground = promisify(read);

const versionOf = ({ ino, size, mtimeMs }: Stats): string => `${ino} ${size} ${mtimeMs}`;

function openAgain(path: string): number {
  try {
    return openSync(path, 'r');
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ENOENT'
      ? new FileChangedError(path)
      : explainFileError(error, path);
  }
}

/** The file is open only while reads of it are under way, so that a folder of any size needs few descriptors. */
export function fileSource(path: string, stats: Stats = statSync(path)): ByteSource {
  let descriptor = -1;
  let readers = 0;
  const readRange: ByteSource['read'] = async (position, length, spare) => {
    if (readers === 0) descriptor = openAgain(path);
    readers++;
    try {
      // AMD processors copy at a quarter of the speed to a place a few bytes further into its page than the source.
      const offset = spare ? (position + PAGE / 4) % PAGE : 0;
      const bytes = new Uint8Array(takeBuffer(offset + length, spare), offset, length);
      // A large read goes to another thread, which copies the next chunk while this one is parsed.
      const count =
        length >= BACKGROUND_READ
          ? (await readInBackground(descriptor, bytes, 0, length, position)).bytesRead
          : readSync(descriptor, bytes, 0, length, position);
      if (count !== length || versionOf(fstatSync(descriptor)) !== versionOf(stats)) throw new FileChangedError(path);
      return bytes;
    } finally {
      if (--readers === 0) closeSync(descriptor);
    }
  };
  return {
    size: stats.size,
    seekCost: 2 ** 15,
    chunkSize: 2 ** 21,
    read: readRange,
    verify: async () => void (await readRange(0, 0)),
  };
}

async function spilledSource(stream: AsyncIterable<Uint8Array>, spill: Spill): Promise<ByteSource> {
  const start = spill.size;
  for await (const chunk of stream) await spill.append(chunk);
  return spill.since(start);
}

/** The file at a path, the files in a folder, or standard input for `-`. */
export async function inputsAt(path: string, spill: Spill): Promise<InputFile[]> {
  if (path === '-') return [{ name: 'stdin', source: await spilledSource(process.stdin, spill) }];
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) return filesIn(path, basename(resolve(path)), new Set());
    // Pipes, and the files of /proc, have no size and no random access.
    return [
      {
        name: path,
        source:
          stats.isFile() && stats.size > 0
            ? fileSource(path, stats)
            : await spilledSource(createReadStream(path), spill),
      },
    ];
  } catch (error) {
    throw explainFileError(error, path);
  }
}

function filesIn(folder: string, name: string, visited: Set<string>, files: InputFile[] = []): InputFile[] {
  const real = realpathSync(folder);
  if (visited.has(real)) return files;
  visited.add(real);
  for (const entry of readdirSync(folder).sort()) {
    const path = join(folder, entry);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) filesIn(path, `${name}/${entry}`, visited, files);
    else if (stats?.isFile()) files.push({ name: `${name}/${entry}`, source: fileSource(path, stats) });
    if (files.length > LIMITS.archiveEntries)
      throw new LimitError(`${folder} holds more than ${LIMITS.archiveEntries} files, which is the limit.`);
  }
  return files;
}

/** It is unlinked at once, so that nothing stays behind however the process ends. */
export async function openNodeScratch(): Promise<ScratchFile> {
  const path = join(tmpdir(), `perflens-${crypto.randomUUID()}`);
  const descriptor = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return {
    write: (bytes, position) => writeSync(descriptor, bytes, 0, bytes.length, position),
    read: (into, position) => readSync(descriptor, into, 0, into.length, position),
    close: async () => closeSync(descriptor),
  };
}
