import type { ReactNode } from 'react';
import type { PickedFile } from '../../worker/engine';
import { pickedFrom } from '../state/files';

export function FilePicker({
  label,
  isFolder = false,
  onPick,
}: {
  label: string;
  isFolder?: boolean;
  onPick: (files: PickedFile[]) => void;
}): ReactNode {
  const pick = (): void => {
    const input = Object.assign(document.createElement('input'), {
      type: 'file',
      multiple: true,
      webkitdirectory: isFolder,
    });
    input.onchange = () => onPick(pickedFrom(input));
    input.click();
  };
  return (
    <button type="button" className="button" onClick={pick}>
      {label}
    </button>
  );
}
