import { useLayoutEffect, useRef, useState } from 'react';
import type { AnswerOf, ParametersOf, QuestionName } from '../../query/questions';
import type { Call } from './connection';
import { drawTogether } from './drawTogether';
import { call, reportFailure } from './session';
import { useStore } from './store';

export interface Answer<Name extends QuestionName> {
  /** The latest answer, which stays while a newer question runs. */
  readonly value?: AnswerOf<Name>;
  /** The question that `value` answers. */
  readonly asked?: ParametersOf<Name>;
  readonly revision?: number;
  readonly error?: Error;
  readonly isStale: boolean;
}

export function ask<Name extends QuestionName>(name: Name, parameters: ParametersOf<Name>): Call<AnswerOf<Name>> {
  return call((engine, id) => engine.ask(id, name, parameters) as Promise<AnswerOf<Name>>);
}

/** Keeps one question with the worker at a time: a new one cancels the last, and waits for it to end. */
export function useAnswer<Name extends QuestionName>(
  name: Name,
  parameters: ParametersOf<Name> | undefined,
): Answer<Name> {
  const revision = useStore((state) => state.revision);
  const text = JSON.stringify(parameters);
  const key = `${revision} ${text}`;
  const [answer, setAnswer] = useState<Omit<Answer<Name>, 'isStale'> & { key?: string }>({});
  const last = useRef<Promise<unknown>>(undefined);

  // Before the paint, so that the worker computes while the page draws.
  useLayoutEffect(() => {
    if (text === undefined) return;
    const asked = JSON.parse(text);
    let running: Call<AnswerOf<Name>> | undefined;
    let isWanted = true;
    const run = async (): Promise<void> => {
      if (!isWanted || !useStore.getState().summary) return;
      running = ask(name, asked);
      const coming = running.result.then(
        (value) => () => setAnswer({ value, asked, revision, key }),
        (error: Error) => () => {
          if (error.name === 'FileChangedError') reportFailure(error);
          if (isWanted) setAnswer({ error, key });
        },
      );
      // Rows must keep up with the scroll bar.
      if (name === 'page') (await coming)();
      else await drawTogether(coming);
      running = undefined;
    };
    last.current = last.current ? last.current.then(run) : run();
    return () => {
      isWanted = false;
      running?.cancel();
    };
  }, [name, text, revision, key]);

  return text === undefined ? { isStale: false } : { ...answer, isStale: answer.key !== key };
}

export function askAgain(): void {
  useStore.setState(({ revision }) => ({ revision: revision + 1 }));
}
