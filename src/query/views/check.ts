import { messageOf } from '../../io/errors';
import type { Analysis } from '../analysis';
import { compilerFor } from '../expression/compile';
import type { Traits } from '../expression/node';
import { ExpressionError, type Span } from '../expression/parse';

export interface Checked extends Partial<Pick<Traits, 'kind' | 'style' | 'lanes' | 'isWhole'>> {
  readonly source: string;
  readonly error?: { readonly message: string; readonly span: Span; readonly suggestion?: string };
}

/** Compiles expressions without running them. */
export async function check(
  analysis: Analysis,
  { sources, asFilter }: { sources: readonly string[]; asFilter?: boolean },
): Promise<Checked[]> {
  const compiler = await compilerFor(analysis, sources);
  return sources.map((source) => {
    try {
      const { kind, style, lanes, isWhole } = asFilter ? compiler.condition(source) : compiler.value(source);
      return { source, kind, style, lanes, isWhole };
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      return {
        source,
        error: {
          message: messageOf(error),
          span: { from: error.span.from, to: error.span.to },
          suggestion: error.suggestion,
        },
      };
    }
  });
}
