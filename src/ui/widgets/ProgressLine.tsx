import type { ReactNode } from 'react';
import type { Progress } from '../../io/task';

export function ProgressLine({
  progress: { label, done, total } = { label: 'Reading', done: 0, total: 1 },
  onCancel,
}: {
  /** Missing until a load has first reported. */
  progress?: Progress;
  onCancel: () => void;
}): ReactNode {
  return (
    <div className="row">
      <span className="dim number">{label}</span>
      <progress aria-label={label} value={total > 0 ? done / total : undefined} />
      <button type="button" className="button" onClick={onCancel}>
        Cancel
      </button>
    </div>
  );
}
