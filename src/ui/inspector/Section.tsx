import { ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useIsNear } from '../widgets/useIsNear';

/** Longer than a held key takes to repeat. */
const PAUSE_MS = 100;

/** Content that is out of sight is drawn anew only after a pause, which keeps a held arrow key smooth. */
function useWhenSeen(content: ReactNode, isNear: boolean): ReactNode {
  const drawn = useRef(content);
  const [, redraw] = useState<ReactNode>();
  useEffect(() => {
    if (isNear) drawn.current = content;
    if (drawn.current === content) return;
    const timer = setTimeout(() => {
      drawn.current = content;
      redraw(content);
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [content, isNear]);
  return isNear ? content : drawn.current;
}

export function Section({
  title,
  tools,
  isClosedAtFirst = false,
  children,
}: {
  title: string;
  tools?: ReactNode;
  isClosedAtFirst?: boolean;
  children: ReactNode;
}): ReactNode {
  const [isOpen, setIsOpen] = useState(!isClosedAtFirst);
  const ref = useRef<HTMLElement>(null);
  const content = useWhenSeen(children, useIsNear(ref, true));
  return (
    <section ref={ref} className="section" aria-label={title}>
      <header className="row wrap">
        <h3 className="spacer">
          <button type="button" className="row" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
            <ChevronRight size={13} /> {title}
          </button>
        </h3>
        {isOpen && tools}
      </header>
      {isOpen && content}
    </section>
  );
}
