import { type RefObject, useEffect, useState } from 'react';

/** Whether an element is in or near the visible part of its scrolling pane. */
export function useIsNear(ref: RefObject<HTMLElement | null>, atFirst: boolean): boolean {
  const [isNear, setIsNear] = useState(atFirst);
  useEffect(() => {
    const element = ref.current as HTMLElement;
    const observer = new IntersectionObserver((entries) => setIsNear(entries[entries.length - 1].isIntersecting), {
      root: element.closest('.scroll'),
      rootMargin: '5%',
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, [ref]);
  return isNear;
}
