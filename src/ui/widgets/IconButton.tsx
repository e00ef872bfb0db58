import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

export function IconButton({
  label,
  icon: Icon,
  ...rest
}: { label: string; icon: LucideIcon } & ComponentProps<'button'>): ReactNode {
  return (
    <button type="button" className="button quiet" aria-label={label} title={label} {...rest}>
      <Icon size={15} />
    </button>
  );
}
