/** Why unwinding stopped. Only the first is a whole stack. */
export const STACK_ENDS = [
  'complete',
  'binary missing',
  'stack copy too short',
  'no unwinding rule',
  'architecture not supported',
] as const;
export const END = { complete: 0, binaryMissing: 1, copyTooShort: 2, noRule: 3, unsupported: 4 } as const;
/** In place of an `END`: the stack goes on. */
export const STEPPED = -1;
