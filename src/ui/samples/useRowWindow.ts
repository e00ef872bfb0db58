import { type RefObject, useCallback, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { useSize } from '../widgets/useSize';

export const ROW_HEIGHT = 24;
const HEADER_HEIGHT = 28;
/** Firefox cannot lay out an element taller than 17 million pixels. Past this, the scroll bar is a scale of the rows. */
const MAX_SCROLL = 6_000_000;

export interface RowWindow {
  /** The row at the top, with the part of it that is scrolled away. */
  readonly first: number;
  readonly visible: number;
  readonly viewHeight: number;
  readonly scrollHeight: number;
  reveal(row: number): void;
}

/** Maps a scroll position to a row, for any number of rows. */
export function useRowWindow(ref: RefObject<HTMLElement | null>, total: number): RowWindow {
  const { height } = useSize(ref);
  const visible = Math.max(1, (height - HEADER_HEIGHT) / ROW_HEIGHT);
  const lastFirst = Math.max(0, total - visible);
  const range = Math.min(MAX_SCROLL, Math.ceil(lastFirst * ROW_HEIGHT));
  const [first, setFirst] = useState(0);
  /** The row that is exactly at the top, and the scroll position that stands for it. */
  const place = useRef({ first: 0, scrollTop: 0 });

  const moveTo = useCallback(
    (row: number) => {
      const element = ref.current as HTMLElement;
      const next = Math.max(0, Math.min(lastFirst, row));
      element.scrollTop = lastFirst && (next / lastFirst) * range;
      place.current = { first: next, scrollTop: element.scrollTop };
      setFirst(next);
    },
    [ref, lastFirst, range],
  );

  useEffect(() => {
    const element = ref.current as HTMLElement;
    const controller = new AbortController();
    const onScroll = (): void => {
      if (element.scrollTop === place.current.scrollTop) return;
      const share = element.scrollTop >= range - 1 ? 1 : element.scrollTop / range;
      place.current = { first: share * lastFirst, scrollTop: element.scrollTop };
      setFirst(place.current.first);
    };
    // On a scale, one notch of the wheel would skip more rows than the screen shows.
    const onWheel = (event: WheelEvent): void => {
      if (Math.abs(event.deltaY) <= Math.abs(event.deltaX) || event.shiftKey || event.ctrlKey) return;
      event.preventDefault();
      moveTo(place.current.first + event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? ROW_HEIGHT : 1));
    };
    element.addEventListener('scroll', onScroll, controller);
    if (range === MAX_SCROLL) element.addEventListener('wheel', onWheel, { signal: controller.signal, passive: false });
    moveTo(place.current.first);
    return () => controller.abort();
  }, [ref, range, lastFirst, moveTo]);

  const reveal = useCallback(
    (row: number) => {
      const top = place.current.first;
      if (row < top - visible || row > top + 2 * visible) moveTo(Math.round(row - visible / 3));
      else if (row < top || row + 1 > top + visible) moveTo(row < top ? row : row + 1 - visible);
    },
    [moveTo, visible],
  );

  return { first: Math.min(first, lastFirst), visible, viewHeight: height, scrollHeight: range + height, reveal };
}

/** A browser's pixel positions lose precision far from the origin. */
const FARTHEST_ROW = 4096;

/**
 * The row from which the others are placed and numbered. It stays while the table rolls, so that each row keeps its
 * element, and goes along with a jump, so that the same elements take the new text.
 */
export function useOrigin(top: number, visible: number): number {
  const last = useRef({ top, origin: top });
  const moved = top - last.current.top;
  const kept = last.current.origin + (Math.abs(moved) > visible / 2 ? moved : 0);
  const origin = Math.abs(top - kept) > FARTHEST_ROW ? top : kept;
  useLayoutEffect(() => {
    last.current = { top, origin };
  });
  return origin;
}
