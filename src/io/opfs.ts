import type { ScratchFile } from './spill';

const FOLDER = 'perflens-spill';

interface SyncAccessHandle {
  write(bytes: Uint8Array, options: { at: number }): number;
  read(into: Uint8Array, options: { at: number }): number;
  close(): void;
}

async function spillFolder(): Promise<FileSystemDirectoryHandle> {
  return (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER, { create: true });
}

/** The worker holds a lock of the file's name until it ends, which tells other tabs that the file is in use. */
export async function openBrowserScratch(): Promise<ScratchFile & { finish(): Promise<File> }> {
  const name = crypto.randomUUID();
  await new Promise<void>((granted) => navigator.locks.request(name, () => new Promise(() => granted())));
  const folder = await spillFolder();
  const file = (await folder.getFileHandle(name, { create: true })) as FileSystemFileHandle & {
    createSyncAccessHandle(): Promise<SyncAccessHandle>;
  };
  const handle = await file.createSyncAccessHandle();
  return {
    write: (bytes, at) => handle.write(bytes, { at }),
    read: (into, at) => handle.read(into, { at }),
    finish: () => {
      handle.close();
      return file.getFile();
    },
    close: async () => {
      handle.close();
      await folder.removeEntry(name);
    },
  };
}

/** Removes the files of tabs that were closed or crashed. */
export async function removeOrphanedScratch(): Promise<void> {
  const folder = await spillFolder();
  for await (const name of folder.keys()) {
    await navigator.locks.request(name, { ifAvailable: true }, (lock) => lock && folder.removeEntry(name));
  }
}
