import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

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
  return (
    <section className="section" aria-label={title}>
      <header className="row wrap">
        <h3 className="spacer">
          <button type="button" className="row" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
            <ChevronRight size={13} /> {title}
          </button>
        </h3>
        {isOpen && tools}
      </header>
      {isOpen && children}
    </section>
  );
}
