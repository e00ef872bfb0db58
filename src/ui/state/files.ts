import type { PickedFile } from '../../worker/engine';
import { addSymbols, call, openFiles, reportFailure } from './session';
import { useStore } from './store';

async function filesOfEntry(entry: FileSystemEntry): Promise<PickedFile[]> {
  if (entry.isFile) {
    const blob = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ name: entry.fullPath.slice(1), blob }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: PickedFile[][] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files.flat();
    files.push(...(await Promise.all(entries.map(filesOfEntry))));
  }
}

/** With a recording open, dropped files are its symbols, unless a recording is among them. */
export async function takeDrop(transfer: DataTransfer): Promise<void> {
  const dropped = [...transfer.items].flatMap((item): Promise<PickedFile[]>[] => {
    const [entry, blob] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? [filesOfEntry(entry)] : blob ? [Promise.resolve([{ name: blob.name, blob }])] : [];
  });
  try {
    const files = (await Promise.all(dropped).catch(unreadableFolder)).flat();
    const { summary, dialog } = useStore.getState();
    const areSymbols =
      summary?.isComplete && (dialog === 'symbols' || !(await call((engine) => engine.holdsRecording(files)).result));
    if (files.length > 0) await (areSymbols ? addSymbols(files) : openFiles(files));
  } catch (error) {
    reportFailure(error as Error);
  }
}

function unreadableFolder(): never {
  throw new Error(
    'The dropped folder cannot be read. perf makes it for root alone; make it yours with: sudo chown -R $USER FOLDER',
  );
}

export function saveBlob(blob: Blob, name: string): void {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
