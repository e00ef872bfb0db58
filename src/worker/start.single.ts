import InlineWorker from './worker?worker&inline';

/** Replaces `start.ts` in the one-file build, which has no file to start a worker from. */
export function startWorker(): Worker {
  return new InlineWorker();
}
