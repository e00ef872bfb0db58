import { availableParallelism } from 'node:os';
import { describeProblem } from '../format/problems';
import type { InputFile } from '../io/source';
import { Spill } from '../io/spill';
import { Task } from '../io/task';
import type { Analysis } from '../query/analysis';
import { splitList } from '../query/expression/parse';
import { RECORD_OPTIONS, vocabulary } from '../query/expression/vocabulary';
import { openAnalysis } from '../query/opening/open';
import { remarksOn } from '../query/views/remarks';
import { withoutStrings } from '../values/clauses';
import { inputsAt, openNodeScratch } from './files';
import { locatorFor } from './locate';
import type { Call } from './options';
import { showProgress, tell } from './terminal';

export async function symbolInputs({ symbols = [] }: Call, spill: Spill): Promise<InputFile[]> {
  const inputs: InputFile[][] = [];
  for (const path of symbols) inputs.push(await inputsAt(path, spill));
  return inputs.flat();
}

function needsStacks({ command, format, by, columns, filter }: Call): boolean {
  const exportsStacks = command === 'export' && columns === undefined && format !== 'csv' && format !== 'parquet';
  return command === 'pack' || exportsStacks || /stack|caller|under|above/i.test(`${by} ${columns} ${filter}`);
}

const INDEXED_KEY = /^(sym|func|dso|comm|pid|tid|cpu|event)$/;

function needsRecords({ command, by = '', filter }: Call): boolean {
  return command === 'top' ? !!filter || !splitList(by).every((key) => INDEXED_KEY.test(key)) : command !== 'info';
}

/** Opens the call's file, runs the work, and tells the user what they should know about the result. */
export async function withAnalysis(call: Call, work: (analysis: Analysis, task: Task) => Promise<void>): Promise<void> {
  // More threads for reading would take turns with the one that parses.
  process.env.UV_THREADPOOL_SIZE ??= String(Math.min(4, availableParallelism() - 1) || 1);
  const spill = new Spill(openNodeScratch);
  const task = new Task(showProgress);
  const symbols = await symbolInputs(call, spill);
  const opened = await openAnalysis(await inputsAt(call.file as string, spill), {
    spill,
    task,
    symbols,
    locator: locatorFor(call.file),
    architecture: call.architecture,
    isOneOff: true,
    skipsChains: !needsStacks(call),
    skipsRecords: !needsRecords(call),
  });
  const { analysis } = opened;
  const { problems, whyEmpty, unnamed } = remarksOn(analysis);
  for (const problem of problems) if (problem.severity === 'warning') tell(describeProblem(problem));
  for (const message of [...opened.symbols.faults, ...(whyEmpty ? [whyEmpty] : [])]) tell(message);
  if (unnamed && !call.architecture) {
    const hint = unnamed.suggestion
      ? `It looks like ${unnamed.suggestion}: pass --arch ${unnamed.suggestion}.`
      : 'Pass --arch NAME.';
    tell(`The file names no architecture, so registers are named by bit. ${hint}`);
  }
  await work(analysis, task);
  const notes = [...analysis.names.bindings].map(
    ([{ path }, { refusal, isByName, origin }]) =>
      refusal ?? (isByName && `${path} has no build id to check; its names are from ${origin}, matched by file name.`),
  );
  for (const note of new Set(notes)) if (note) tell(note);
}

export function tellNonePasses(analysis: Analysis, filter = ''): void {
  const known = new Set(vocabulary(analysis).map(({ name }) => name));
  const name = withoutStrings(filter)
    .match(/\w+/g)
    ?.find((word) => RECORD_OPTIONS.has(word) && !known.has(word));
  const hint = name ? ` This recording has no ${name}; record it with perf record ${RECORD_OPTIONS.get(name)}.` : '';
  if (analysis.recording.count > 0) tell(`No sample passes the filter.${hint}`);
}
