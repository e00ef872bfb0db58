import type { ReactNode } from 'react';
import type { PickedFile } from '../../worker/engine';
import { pickFiles } from '../state/picker';

export function FilePicker({
  label,
  isFolder = false,
  onPick,
}: {
  label: string;
  isFolder?: boolean;
  onPick: (files: PickedFile[]) => void;
}): ReactNode {
  return (
    <button type="button" className="button" onClick={() => pickFiles(onPick, isFolder)}>
      {label}
    </button>
  );
}
