import { type ComponentType, type ReactNode, useDeferredValue, useEffect, useState } from 'react';
import { StartPage } from './start/StartPage';
import { takeDrop } from './state/files';
import { pickedFrom } from './state/picker';
import { loadWorkspace, openFiles, reportFailure } from './state/session';
import { useStore } from './state/store';

function useIsDragging(): boolean {
  const [isDragging, setIsDragging] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const listen = (type: 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void): void =>
      addEventListener(type, (event) => event.dataTransfer?.types.includes('Files') && handle(event), controller);
    listen('dragover', (event) => {
      event.preventDefault();
      setIsDragging(true);
    });
    listen('dragleave', (event) => setIsDragging(event.relatedTarget !== null));
    listen('drop', (event) => {
      event.preventDefault();
      setIsDragging(false);
      takeDrop(event.dataTransfer as DataTransfer);
    });
    return () => controller.abort();
  }, []);
  return isDragging;
}

export function App(): ReactNode {
  const [isOpen, isWanted] = [
    useStore(({ summary }) => summary !== undefined),
    useStore(({ loading }) => loading !== undefined),
  ];
  // Not React.lazy, whose fallback holds the first rows back by 300 ms.
  const [workspace, setWorkspace] = useState<{ Workspace: ComponentType }>();
  // So that it is built in slices, and the page does not freeze.
  const Workspace = useDeferredValue(isOpen ? workspace : undefined)?.Workspace;
  const isDragging = useIsDragging();
  useEffect(() => {
    if (isWanted || isOpen) loadWorkspace().then(setWorkspace, reportFailure);
  }, [isWanted, isOpen]);
  return (
    <>
      <input
        id="open-files"
        type="file"
        multiple
        hidden
        aria-label="Recording and symbol files"
        onChange={({ target }) => openFiles(pickedFrom(target))}
      />
      {isOpen && Workspace ? <Workspace /> : <StartPage />}
      {isDragging && <div className="drop-veil">{isOpen ? 'Drop symbols, or another recording' : 'Drop to open'}</div>}
    </>
  );
}
