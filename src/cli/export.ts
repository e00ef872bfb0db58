import { closeSync, openSync, statSync, writeFileSync } from 'node:fs';
import { EXPORT_FORMATS, exportSamples } from '../query/export';
import { splitList } from '../query/expression/parse';
import { plural } from '../values/units';
import { explainWriteError } from './files';
import { type Call, oneOf, UsageError } from './options';
import { tellNonePasses, withAnalysis } from './session';
import { print, tell } from './terminal';

function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) => statSync(path, { throwIfNoEntry: false }));
  return first?.isFile() === true && first.ino === second?.ino && first.dev === second.dev;
}

export async function run(call: Call): Promise<void> {
  const path = call.output === '-' ? undefined : call.output;
  const format = oneOf(
    'format',
    call.format ?? EXPORT_FORMATS.find((each) => path?.endsWith(`.${each}`)),
    EXPORT_FORMATS,
  );
  const columns = call.columns === undefined ? undefined : splitList(call.columns);
  const selection = { event: '', filter: call.filter ?? '' };
  if (columns && format === 'folded') throw new UsageError('The folded format has no columns.');
  if (format === 'parquet' && !path && process.stdout.isTTY)
    throw new UsageError('Parquet is binary. Give a file with -o.');
  if (path && isSameFile(path, call.file as string)) throw new UsageError('-o names the recording itself.');
  await withAnalysis({ ...call, format }, async (analysis, task) => {
    // Opened at the first output, so that a wrong expression leaves an old file as it was.
    let descriptor: number | undefined;
    const writeToFile = async (chunk: Uint8Array): Promise<void> => {
      try {
        descriptor ??= openSync(path as string, 'w', 0o600);
        writeFileSync(descriptor, chunk);
      } catch (error) {
        throw explainWriteError(error, path as string);
      }
    };
    await exportSamples(analysis, { selection, format, columns }, path ? writeToFile : print, task);
    if (descriptor !== undefined) closeSync(descriptor);
    const { rows, choice, leftOut } = await analysis.selector.profile(selection, task);
    if (rows.length === 0) tellNonePasses(analysis, call.filter);
    if (format === 'folded' && leftOut > 0)
      tell(
        `These are the stacks of ${choice?.label}; ${plural(leftOut, 'sample')} of other events are left out. Choose with --filter 'event == "NAME"'.`,
      );
  });
}
