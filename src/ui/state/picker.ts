import type { PickedFile } from '../../worker/engine';

export function pickedFrom(input: HTMLInputElement): PickedFile[] {
  const files = [...(input.files ?? [])].map((blob) => ({ name: blob.webkitRelativePath || blob.name, blob }));
  // So that choosing the same file again is a change.
  input.value = '';
  return files;
}

export function pickFiles(onPick: (files: PickedFile[]) => void, isFolder = false): void {
  const input = Object.assign(document.createElement('input'), {
    type: 'file',
    multiple: true,
    webkitdirectory: isFolder,
  });
  input.onchange = () => onPick(pickedFrom(input));
  input.click();
}
