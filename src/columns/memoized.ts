import { withRoom } from './arrays';

/** Runs a test once for each distinct id. */
export function memoized(test: (id: number) => boolean): (id: number) => number {
  let results = new Uint8Array(256);
  return (id) => {
    if (id >= results.length) results = withRoom(results, id + 1);
    if (results[id] === 0) results[id] = test(id) ? 2 : 1;
    return results[id] - 1;
  };
}
