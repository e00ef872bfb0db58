import { TriangleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { dismiss, useStore } from '../state/store';
import { IconButton } from './IconButton';

export function Notices(): ReactNode {
  return useStore(({ notices }) => notices).map((notice) => (
    <div key={notice.text} className="notice" role="alert">
      <TriangleAlert size={15} />
      <span className="spacer">{notice.text}</span>
      {notice.action && (
        <button
          type="button"
          className="button"
          onClick={() => {
            dismiss(notice);
            notice.action?.run();
          }}
        >
          {notice.action.label}
        </button>
      )}
      <IconButton label="Dismiss" icon={X} onClick={() => dismiss(notice)} />
    </div>
  ));
}
