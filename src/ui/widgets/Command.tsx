import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { notify } from '../state/store';
import { IconButton } from './IconButton';

/** False if the browser refuses. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    notify({
      text: 'The browser does not let this page use the clipboard. Select the text and copy it.',
    });
    return false;
  }
}

function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }): ReactNode {
  const [isDone, setIsDone] = useState(false);
  const copy = async (): Promise<void> => {
    setIsDone(await copyText(text));
    setTimeout(() => setIsDone(false), 1200);
  };
  return <IconButton label={label} icon={isDone ? Check : Copy} onClick={copy} />;
}

/** A line to copy. */
export function Command({ text, label }: { text: string; label?: string }): ReactNode {
  return (
    <div className="command">
      <code>{text}</code>
      <CopyButton text={text} label={label} />
    </div>
  );
}
