import { useStore } from './store';
import { useAnswer } from './useAnswer';

/** The share of all samples whose code has no name; 0 until it is known, or if it is not wanted. */
export function useUnnamedShare(isWanted = true): number {
  const sampleCount = useStore(({ summary }) => summary?.sampleCount ?? 0);
  const libraries = useAnswer('libraries', isWanted ? {} : undefined).value;
  return isWanted && libraries ? libraries.reduce((sum, { unnamed }) => sum + unnamed, 0) / sampleCount : 0;
}
