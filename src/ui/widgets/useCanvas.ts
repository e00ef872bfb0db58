import { type RefObject, useLayoutEffect, useRef } from 'react';
import { useIsDark } from '../state/theme';
import type { Size } from './useSize';
import { useSize } from './useSize';

export interface Brush extends Size {
  readonly context: CanvasRenderingContext2D;
  readonly isDark: boolean;
  /** The present value of one of the theme's colours. */
  color(name: string): string;
}

/** Asking for a colour makes the browser work out the page's styles first. */
const colors = new Map<string, string>();

/** A canvas that is drawn, sharp at any pixel density, whenever `draw`, its size or the theme changes. */
export function useCanvas(draw: (brush: Brush) => void): RefObject<HTMLCanvasElement | null> {
  const ref = useRef<HTMLCanvasElement>(null);
  const [size, isDark] = [useSize(ref), useIsDark()];
  // Before the paint, so that it is in the same frame as the rest of its view.
  useLayoutEffect(() => {
    const canvas = ref.current as HTMLCanvasElement;
    const context = canvas.getContext('2d') as CanvasRenderingContext2D;
    canvas.width = size.width * devicePixelRatio;
    canvas.height = size.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    const color = (name: string): string => {
      const key = `${isDark} ${name}`;
      if (!colors.has(key)) {
        canvas.style.color = `var(--${name})`;
        colors.set(key, getComputedStyle(canvas).color);
      }
      return colors.get(key) as string;
    };
    draw({ context, ...size, isDark, color });
  }, [draw, size, isDark]);
  return ref;
}

/** Where a pointer is within an element, as shares of its width and height. */
export function pointerShare({
  currentTarget,
  clientX,
  clientY,
}: {
  currentTarget: Element;
  clientX: number;
  clientY: number;
}): [x: number, y: number] {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  const within = (share: number): number => Math.max(0, Math.min(0.999999, share));
  return [within((clientX - left) / width), within((clientY - top) / height)];
}
