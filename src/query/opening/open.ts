import { isRecording } from '../../format/header';
import { InputError, messageOf } from '../../io/errors';
import { type InputFile, sliceSource } from '../../io/source';
import { Spill } from '../../io/spill';
import { Cancelled, Task } from '../../io/task';
import { type PlainFile, unwrap } from '../../io/unwrap';
import { type Code, codeOf } from '../../recording/code';
import { canUnwindEarly, EarlyUnwinding, hasNamesAmongRecords } from '../../recording/earlyUnwinding';
import { findRecording } from '../../recording/inputs';
import { type LoadOptions, loadRecording } from '../../recording/load';
import { countOffers } from '../../symbols/binder';
import { isSymbolFile, SymbolPool } from '../../symbols/symbolPool';
import { Analysis, type AnalysisOptions } from '../analysis';

export interface OpenOptions extends Omit<AnalysisOptions, 'pool'>, Omit<LoadOptions, 'faults' | 'onFirstSamples'> {
  /** Given for their symbols alone. Symbol files may also come among the inputs. */
  readonly symbols?: readonly InputFile[];
  readonly onFirstSamples?: (analysis: Analysis) => Promise<void> | void;
}

export interface SymbolReport {
  readonly added: number;
  /** One sentence for each file that could not be used. */
  readonly faults: string[];
}

export async function openAnalysis(
  inputs: readonly InputFile[],
  { symbols = [], onFirstSamples, locator, architecture, isOneOff, ...loading }: OpenOptions,
): Promise<{ analysis: Analysis; symbols: SymbolReport }> {
  const { spill, task } = loading;
  const unwrapped = await unwrap(inputs, spill, task);
  const found = findRecording(unwrapped);
  const options = { locator, architecture, isOneOff, pool: new SymbolPool() };
  const along = await addPlainFiles(
    options.pool,
    unwrapped.files.filter((file) => !found.files.includes(file) && isSymbolFile(file)),
    task,
  );
  const given = await addSymbolFiles(options.pool, symbols, spill, task);
  let code: Code | undefined;
  const early = new EarlyUnwinding((soFar) => {
    code ??= codeOf(soFar, options);
    code.locations.follow(soFar);
    return code.unwinder;
  });
  // Without binaries, the stacks would be unwound again when those come.
  const wantsStacks = !loading.skipsChains && (locator !== undefined || along.added + given.added > 0);
  const recording = await loadRecording(found, {
    ...loading,
    faults: unwrapped.faults,
    watcherFor: (header, features) => (wantsStacks && canUnwindEarly(header, features) ? early : undefined),
    onFirstSamples:
      onFirstSamples && ((first) => onFirstSamples(new Analysis(first, { pool: new SymbolPool(), architecture }))),
  });
  if (hasNamesAmongRecords(recording)) code = undefined;
  code?.locations.follow(recording);
  return {
    analysis: new Analysis(recording, options, undefined, code && { ...code, early }),
    symbols: { added: along.added + given.added, faults: [...along.faults, ...given.faults] },
  };
}

async function addPlainFiles(pool: SymbolPool, files: readonly PlainFile[], task: Task): Promise<SymbolReport> {
  const faults: string[] = [];
  for (const [i, file] of files.entries()) {
    const fault = await pool.add(file);
    if (fault) faults.push(fault);
    await task.step('Reading symbols', i, files.length);
  }
  return { added: files.length - faults.length, faults };
}

/** Files of other kinds are passed over, as a folder has many. It is a fault only if nothing is of use. */
async function addSymbolFiles(
  pool: SymbolPool,
  inputs: readonly InputFile[],
  spill: Spill,
  task: Task,
): Promise<SymbolReport> {
  const usable: PlainFile[] = [];
  const faults: string[] = [];
  for (const input of inputs) {
    try {
      const unwrapped = await unwrap([input], spill, task);
      // The part of a symbol list that was readable would name the rest of the code wrongly.
      if (unwrapped.faults.length === 0) for (const file of unwrapped.files) if (isSymbolFile(file)) usable.push(file);
      faults.push(...unwrapped.faults);
    } catch (error) {
      if (error instanceof Cancelled) throw error;
      faults.push(messageOf(error));
    }
  }
  if (inputs.length > 0 && usable.length === 0 && faults.length === 0) {
    faults.push(
      `${inputs.length === 1 ? `${inputs[0].name} has` : 'These files have'} no symbols. Give ELF files, kallsyms, perf-PID.map or a perf archive.`,
    );
  }
  const report = await addPlainFiles(pool, usable, task);
  return { added: report.added, faults: [...faults, ...report.faults] };
}

/** Adds to the symbols of an open recording. They take effect in the next `Analysis`. */
export async function addLaterSymbols(
  { options: { pool }, recording, names }: Analysis,
  inputs: readonly InputFile[],
  spill: Spill,
  task: Task,
): Promise<SymbolReport> {
  const libraries = recording.sideband.libraries.map((library) => ({
    ...library,
    buildId: library.buildId ?? names.bindings.get(library)?.image?.files[0]?.buildId,
  }));
  const offers = (): number => countOffers(pool, libraries);
  const before = offers();
  const report = await addSymbolFiles(pool, inputs, spill, task);
  if (report.added > 0 && offers() === before)
    report.faults.push(
      `${inputs.length === 1 ? `“${inputs[0].name}” matches` : 'These files match'} no library of this recording, by name or by build id.`,
    );
  return report;
}

const PEEK_BYTES = 2 ** 20;

/** Whether some file is or wraps a recording, as far as its start shows. */
export async function holdsRecording(inputs: readonly InputFile[]): Promise<boolean> {
  for (const { name, source } of inputs) {
    const spill = new Spill(() => Promise.reject(new InputError('it is only a look')), 64 * PEEK_BYTES);
    // A zip is read from its end.
    const start = /\.zip$/i.test(name) ? source : sliceSource(source, 0, Math.min(source.size, PEEK_BYTES));
    const found = await unwrap([{ name, source: start }], spill, new Task()).catch(() => undefined);
    // What cannot be read or expands this far is no symbol file; opening it gives the reason.
    if (!found || found.files.some(({ head }) => isRecording(head))) return true;
  }
  return false;
}
