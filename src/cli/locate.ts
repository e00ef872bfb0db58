import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { homedir, hostname, release } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { Reader } from '../io/reader';
import { memorySource, readUpTo } from '../io/source';
import { type PlainFile, plainFile } from '../io/unwrap';
import type { LibraryQuery, Locator } from '../symbols/binder';
import { buildIdInNotes, ElfFile, isElf } from '../symbols/elf/elfFile';
import { buildIdKey, VDSO } from '../symbols/library';
import { fileSource } from './files';

type FoundElf = PlainFile & { readonly elf: ElfFile };

type Query = LibraryQuery & { readonly recordedAt: number };

const isThisKernel = (host: string): boolean => host === `${hostname()} ${release()}`;
const sameBuild = (a: string | undefined, b: string): boolean => a !== undefined && buildIdKey(a) === buildIdKey(b);

/** The paths come from the recording, so a file counts only if it proves to be the recorded one. */
async function elfAt(path: string, { buildId, inode, recordedAt }: Query): Promise<FoundElf | undefined> {
  const stats = statSync(path);
  // A rebuilt file often gets the inode number of the one that it replaces.
  const isSameFile = BigInt(stats.ino) === inode && Math.max(stats.mtimeMs, stats.birthtimeMs) <= recordedAt;
  if (!stats.isFile() || !(buildId || isSameFile)) return undefined;
  const source = fileSource(path, stats);
  const elf = await ElfFile.open(path, source);
  return !buildId || sameBuild(elf.buildId, buildId) ? { ...(await plainFile(path, source)), elf } : undefined;
}

async function runningKallsyms({ buildId, host }: LibraryQuery): Promise<PlainFile | undefined> {
  const isRunning = buildId
    ? sameBuild(buildIdInNotes(new Reader(readFileSync('/sys/kernel/notes'), true)), buildId)
    : isThisKernel(host);
  return isRunning
    ? plainFile(
        `/proc/${buildId ? `${buildId}/` : ''}kallsyms`,
        memorySource(new Uint8Array(readFileSync('/proc/kallsyms'))),
      )
    : undefined;
}

/** The kernel gives every 64-bit process the same one. */
async function ownVdso(): Promise<PlainFile> {
  const [, from, to] = /^(\w+)-(\w+) .*\[vdso\]$/m.exec(readFileSync('/proc/self/maps', 'utf8')) as string[];
  const bytes = new Uint8Array(Number(`0x${to}`) - Number(`0x${from}`));
  const memory = openSync('/proc/self/mem', 'r');
  try {
    readSync(memory, bytes, 0, bytes.length, BigInt(`0x${from}`));
  } finally {
    closeSync(memory);
  }
  return plainFile(VDSO, memorySource(bytes));
}

/** Where the debug file that `.gnu_debuglink` names can lie. */
async function linkedDebugPaths(path: string, files: readonly FoundElf[]): Promise<string[]> {
  const elf = files.at(-1)?.elf;
  const link = elf?.section('.gnu_debuglink');
  const name =
    link &&
    (await elf
      ?.read(link)
      .then((reader) => basename(reader.text()))
      .catch(() => undefined));
  const folder = dirname(path);
  return name ? [folder, `${folder}/.debug`, `/usr/lib/debug${folder}`].map((each) => `${each}/${name}`) : [];
}

/** As perf does, it takes a perf map only from the user or from root, since anyone can write to /tmp. */
async function perfMapAt(path: string): Promise<PlainFile | undefined> {
  const stats = statSync(path);
  const isTrusted = [0, stats.uid].includes(process.getuid?.() ?? -1) || stats.uid === 0;
  return /^\/tmp\/perf-\d+\.map$/.test(path) && stats.isFile() && isTrusted
    ? plainFile(path, fileSource(path, stats))
    : undefined;
}

/** Finds a library on this machine: at its path, in perf's build id cache, and among installed debug files. */
async function filesOf(library: Query): Promise<PlainFile[]> {
  const { path, kind, buildId } = library;
  const found = async <T>(attempts: (() => Promise<T | undefined>)[]): Promise<Awaited<T>[]> =>
    (await Promise.all(attempts.map(async (attempt) => attempt().catch(() => undefined)))).filter(
      (file) => file !== undefined,
    );
  if (kind === 'jit') return found([() => perfMapAt(path)]);
  if (!buildId || !/^[0-9a-f]+$/.test(buildId)) {
    const bare = { ...library, buildId: undefined };
    if (kind === 'kernel') return found([() => runningKallsyms(bare)]);
    if (path === VDSO) return isThisKernel(library.host) && !library.is32Bit ? found([ownVdso]) : [];
    const files = await found([() => elfAt(path, bare)]);
    // The file's own build id leads on to its debug file.
    return files[0]?.elf.buildId ? filesOf({ ...library, buildId: files[0].elf.buildId }) : files;
  }
  const split = `${buildId.slice(0, 2)}/${buildId.slice(2)}`;
  const cache = `${process.env.PERF_BUILDID_DIR ?? `${homedir()}/.debug`}/.build-id/${split}`;
  const elfs = (...paths: string[]): Promise<FoundElf[]> => found(paths.map((each) => () => elfAt(each, library)));
  if (kind !== 'kernel') {
    const cached = [cache, `${cache}/elf`, `${cache}/vdso`, `${cache}/debug`];
    const files = await elfs(...cached, `/usr/lib/debug/.build-id/${split}.debug`, path);
    return [...files, ...(await elfs(...(await linkedDebugPaths(path, files))))];
  }
  const cached = await found([
    async () => plainFile(`${cache.replace(split, buildId)}/kallsyms`, fileSource(`${cache}/kallsyms`)),
  ]);
  const lists = cached.length > 0 ? cached : await found([() => runningKallsyms(library)]);
  return [
    ...lists,
    ...(await elfs(
      `${cache}/elf`,
      `/usr/lib/debug/boot/vmlinux-${release()}`,
      `/usr/lib/debug/lib/modules/${release()}/vmlinux`,
    )),
  ];
}

/** When a recording was made at the latest, if its file tells. */
function writtenAt(path: string): number {
  const stats = path === '-' ? fstatSync(0) : statSync(path);
  if (stats.isDirectory() && existsSync(join(path, 'data'))) return writtenAt(join(path, 'data'));
  return stats.isFile() ? stats.mtimeMs : Infinity;
}

async function isElfAt(path: string): Promise<boolean> {
  return statSync(path).isFile() && isElf(await readUpTo(fileSource(path), 0, 4));
}

export function locatorFor(recordingPath?: string): Locator {
  return async (library) => {
    const { path, kind, host } = library;
    const recordedAt = recordingPath ? await Promise.try(writtenAt, recordingPath).catch(() => Infinity) : Infinity;
    const files = await filesOf({ ...library, recordedAt });
    const isReplaced =
      files.length === 0 && kind === 'file' && isThisKernel(host) && (await isElfAt(path).catch(() => false));
    return {
      files,
      refusal: isReplaced ? `${path} does not match the recording, so it was not used. Was it rebuilt?` : undefined,
    };
  };
}
