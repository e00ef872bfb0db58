import { useEffect, useState } from 'react';
import type { Order, Page } from '../../query/views/table';
import { setView, useStore, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';

export interface Cursor {
  /** The selected row's place in the table, and its sample once that row has been read. */
  readonly index: number;
  readonly key?: string;
  moveTo(index: number): void;
}

/**
 * Keeps the selected row and the link's sample in step: a move names the sample once its page is there,
 * and a new order or a followed link looks the sample's row up. `page` must be of this order.
 */
export function useCursor(order: Order, page: Page | undefined): Cursor {
  const sample = useView('sample');
  const orderKey = JSON.stringify([order, useStore(({ revision }) => revision)]);
  const [place, setPlace] = useState<{
    orderKey: string;
    sample?: string;
    index: number;
    key?: string;
    isMoved?: boolean;
  }>({ orderKey: '', index: 0 });
  const isCurrent = place.orderKey === orderKey && place.sample === sample;
  const found = useAnswer('indexOfSample', !isCurrent && sample ? { ...order, key: sample } : undefined);
  const foundIndex = !sample ? 0 : found.isStale ? undefined : found.value;
  const key = isCurrent ? page?.rows[place.index - page.start]?.key : undefined;

  useEffect(() => {
    if (!isCurrent && foundIndex !== undefined)
      setPlace((old) => ({ orderKey, sample, index: Math.max(0, foundIndex), key: old.key }));
  }, [isCurrent, foundIndex, orderKey, sample]);
  useEffect(() => {
    if (!key || (key === place.key && !place.isMoved)) return;
    setPlace({ ...place, key, sample: place.isMoved ? key : place.sample, isMoved: false });
    if (place.isMoved) setView({ sample: key });
  }, [key, place]);

  return {
    index: place.index,
    key: key ?? place.key,
    moveTo: (index) => {
      // Where the row is at hand, one drawing does it all.
      const next = page?.rows[index - page.start]?.key;
      setPlace((old) => ({ orderKey, sample: next ?? sample, index, key: next ?? old.key, isMoved: !next }));
      if (next) setView({ sample: next });
    },
  };
}
