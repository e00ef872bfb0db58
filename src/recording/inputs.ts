import { isRecording } from '../format/header';
import { whyNotRecording } from '../format/recognise';
import { baseName } from '../io/bytes';
import { InputError } from '../io/errors';
import type { PlainFile, Unwrapped } from '../io/unwrap';

export interface RecordingFiles {
  readonly name: string;
  /** The file with the header, then the parts of a `--threads` folder. */
  readonly files: readonly PlainFile[];
  /** Other recordings that came along, and were not opened. */
  readonly passedOver: readonly string[];
}

/** Picks the recording among what was given. Of several, it takes the one named perf.data, or else the outermost. */
export function findRecording({ files, faults }: Unwrapped): RecordingFiles {
  const rank = ({ name }: PlainFile): number =>
    2 * name.split('/').length - Number(/(^|\/)(perf\.)?data$/.test(name)) + Number(name.endsWith('.old')) / 2;
  const [main, ...others] = files.filter(({ head }) => isRecording(head)).sort((a, b) => rank(a) - rank(b));
  if (!main) {
    if (faults.length > 0) throw new InputError(faults[0]);
    if (files.length === 1) throw new InputError(whyNotRecording(files[0].name, files[0].head));
    throw new InputError(
      files.length === 0
        ? 'There is no file in what was given.'
        : `None of these ${files.length} files is a perf recording. Open the perf.data file that perf record wrote.`,
    );
  }
  const isInFolder = baseName(main.name) === 'data';
  const partNumber = ({ name }: PlainFile): number =>
    name.startsWith(`${main.name}.`) ? Number(name.slice(main.name.length + 1) || Number.NaN) : Number.NaN;
  const parts = isInFolder
    ? files
        .filter((file) => partNumber(file) >= 0 && !isRecording(file.head))
        .sort((a, b) => partNumber(a) - partNumber(b))
    : [];
  return {
    name: baseName(isInFolder ? main.name.replace(/\/data$/, '') : main.name),
    files: [main, ...parts],
    passedOver: others.map(({ name }) => name).filter((name) => !name.endsWith('.old')),
  };
}
