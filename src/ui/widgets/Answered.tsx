import { memo, type ReactNode, useEffect, useState } from 'react';
import type { AnswerOf, QuestionName } from '../../query/questions';
import { type Answer, askAgain } from '../state/useAnswer';
import { Empty } from './Layout';

export function Failure({ error }: { error: Error }): ReactNode {
  if (error.name === 'ExpressionError') return <Empty title="This cannot be shown">{error.message}</Empty>;
  return (
    <div className="empty" role={error.name === 'Cancelled' ? 'status' : 'alert'}>
      <strong>{error.message}</strong>
      <button type="button" className="button" onClick={askAgain}>
        Try again
      </button>
    </div>
  );
}

const FADE_AFTER_MS = 200;

/** A delayed CSS transition would give each answer a layer of its own at every question, however quick. */
function useIsSlow(isWaiting: boolean): boolean {
  const [isSlow, setIsSlow] = useState(false);
  useEffect(() => {
    if (!isWaiting) return setIsSlow(false);
    const timer = setTimeout(() => setIsSlow(true), FADE_AFTER_MS);
    return () => clearTimeout(timer);
  }, [isWaiting]);
  return isWaiting && isSlow;
}

const Drawn = memo(
  ({ draw }: { draw: () => ReactNode; value: unknown; mayStay: boolean }) => draw(),
  (before, { value, mayStay }) => mayStay && value === before.value,
);

/** Draws an answer once it is there, faded while a newer one is on its way. */
export function Answered<Name extends QuestionName>({
  answer,
  hasControls,
  children,
}: {
  answer: Answer<Name>;
  /** If so, it is drawn again while the newer answer is on its way, so that they show what the user chose. */
  hasControls?: boolean;
  children: (value: NonNullable<AnswerOf<Name>>) => ReactNode;
}): ReactNode {
  const { value } = answer;
  const isSlow = useIsSlow(answer.isStale);
  if (answer.error) return <Failure error={answer.error} />;
  return (
    <div className={isSlow ? 'answered slow' : 'answered'} aria-busy={answer.isStale}>
      {value ? (
        <Drawn draw={() => children(value)} value={value} mayStay={answer.isStale && !hasControls} />
      ) : (
        answer.isStale && <p className="waiting dim">{isSlow ? 'Working…' : '\u00a0'}</p>
      )}
    </div>
  );
}
