import { X } from 'lucide-react';
import type { ComponentType, ReactNode } from 'react';
import { ColumnPicker } from '../samples/ColumnPicker';
import { type DialogName, showDialog, useStore } from '../state/store';
import { IconButton } from '../widgets/IconButton';
import { ExportDialog } from './ExportDialog';
import { HelpDialog } from './HelpDialog';
import { ShareDialog } from './ShareDialog';
import { SymbolsDialog } from './SymbolsDialog';

const DIALOGS: Record<DialogName, [title: string, Body: ComponentType]> = {
  columns: ['Columns', ColumnPicker],
  symbols: ['Symbols', SymbolsDialog],
  export: ['Export', ExportDialog],
  share: ['Share', ShareDialog],
  help: ['Keys and expressions', HelpDialog],
};

const openModally = (dialog: HTMLDialogElement | null): void => dialog?.showModal();

export function Dialogs(): ReactNode {
  const name = useStore(({ dialog }) => dialog);
  if (!name) return null;
  const [title, Body] = DIALOGS[name];
  return (
    <dialog key={name} ref={openModally} aria-label={title} closedby="any" onClose={() => showDialog()}>
      <header className="row">
        <h2 className="spacer">{title}</h2>
        <IconButton label="Close" icon={X} onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()} />
      </header>
      <div className="dialog-body">
        <Body />
      </div>
    </dialog>
  );
}
