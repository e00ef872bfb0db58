import { bitProfile } from './registers/bitProfile';
import { breakdown } from './registers/breakdown';
import { maskProfile } from './registers/maskProfile';
import { overview } from './registers/overview';
import { distribution, topValues } from './registers/scalarProfile';
import { findValue } from './registers/search';
import { vectorProfile } from './registers/vectorProfile';
import { annotate } from './views/annotate';
import { check } from './views/check';
import { flame } from './views/flame';
import { functionList, relatives } from './views/functions';
import { sampleDetail } from './views/inspector';
import { instructionsAround } from './views/instruction';
import { libraries } from './views/libraries';
import { selectionSize } from './views/selectionSize';
import { indexOfSample, page } from './views/table';
import { timeline } from './views/timeline';

/** All that a view can ask. Each takes the analysis, its parameters and a task, and gives a small, plain answer. */
export const QUESTIONS = {
  annotate,
  bitProfile,
  breakdown,
  check,
  distribution,
  findValue,
  flame,
  functionList,
  indexOfSample,
  instructionsAround,
  libraries,
  maskProfile,
  overview,
  page,
  relatives,
  sampleDetail,
  selectionSize,
  timeline,
  topValues,
  vectorProfile,
};

export type QuestionName = keyof typeof QUESTIONS;
export type ParametersOf<Name extends QuestionName> = Parameters<(typeof QUESTIONS)[Name]>[1];
export type AnswerOf<Name extends QuestionName> = Awaited<ReturnType<(typeof QUESTIONS)[Name]>>;
