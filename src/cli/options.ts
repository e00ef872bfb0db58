import { parseArgs } from 'node:util';
import { ARCHITECTURES, architectureNamed } from '../arch';
import type { Architecture } from '../arch/types';
import { joinClauses } from '../values/clauses';

/** A wrong call, which ends with status 2. */
export class UsageError extends Error {}

export const HELP = `Perflens opens a Linux perf.data file, with every sampled register.

Usage:
  perflens [FILE] [--port N] [--no-open]
      Serve the app and FILE on 127.0.0.1, and open the browser.
  perflens export FILE [--format jsonl|csv|parquet|folded] [--columns E,...] [--filter E] [-o OUT]
      Print the samples in time order.
  perflens top FILE --by E[,E...] [--limit N] [--format table|jsonl] [--filter E]
      Print groups of samples, heaviest first.
  perflens info FILE
      Print the machine, events, registers, record counts and problems.
  perflens pack FILE -o DIR
      Make a folder for any static host: the app, the recording and its names.

FILE is a recording, a folder or archive that holds one, or - for standard input.

Options of every command:
  --symbols PATH   an ELF file, kallsyms, perf map, perf archive or folder; repeatable
  --arch NAME      the architecture, for a file that names none

Examples:
  perflens perf.data
  perflens top perf.data --by sym
  perflens top perf.data --by DX --filter 'sym ~ "memcpy|memmove"'
  perflens export perf.data --format csv --columns time,sym,AX,YMM0.f32
  perflens export perf.data --filter 'any(isnan(YMM0.f32))' | head -1
  perf record -I -o - ./app | perflens top - --by comm,sym

Exit status: 0 if the file was read, with warnings on stderr if only in part;
1 if nothing could be read; 2 for a wrong call.
`;

const OPTIONS = {
  symbols: { type: 'string', multiple: true },
  arch: { type: 'string' },
  port: { type: 'string' },
  'no-open': { type: 'boolean' },
  format: { type: 'string' },
  columns: { type: 'string', multiple: true },
  filter: { type: 'string', multiple: true },
  output: { type: 'string', short: 'o' },
  by: { type: 'string', multiple: true },
  limit: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'V' },
} as const;

const OWN_OPTIONS = {
  serve: ['port', 'no-open'],
  export: ['format', 'columns', 'filter', 'output'],
  top: ['format', 'by', 'limit', 'filter'],
  info: [],
  pack: ['output'],
} satisfies Record<string, (keyof typeof OPTIONS)[]>;

export type Command = keyof typeof OWN_OPTIONS;

type Values = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'];

export type Call = Omit<Values, 'columns' | 'filter' | 'by'> & {
  readonly columns?: string;
  readonly filter?: string;
  readonly by?: string;
  readonly command: Command;
  readonly file?: string;
  readonly architecture?: Architecture;
};

function parseWords(args: string[]): ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>> {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new UsageError((error as Error).message.replace(/ To specify a positional.*/s, ''));
  }
}

export function parseCall(args: string[]): Call {
  const { values, positionals } = parseWords(args);
  const isNamed = positionals[0] !== 'serve' && Object.hasOwn(OWN_OPTIONS, positionals[0]);
  const command = isNamed ? (positionals[0] as Command) : 'serve';
  const [file, extra] = positionals.slice(isNamed ? 1 : 0);
  if (values.help || values.version) return { help: values.help, version: values.version, command };
  if (extra !== undefined)
    throw new UsageError(isNamed ? `${command} takes one FILE.` : `There is no command named ${file}.`);
  if (isNamed && file === undefined) throw new UsageError(`${command} needs a FILE.`);
  const foreign = Object.keys(values).find((name) => !['symbols', 'arch', ...OWN_OPTIONS[command]].includes(name));
  if (foreign) throw new UsageError(`--${foreign} is not an option of ${isNamed ? command : 'perflens FILE'}.`);
  const architecture = architectureNamed(values.arch);
  if (values.arch !== undefined && !architecture)
    throw new UsageError(`--arch takes one of: ${ARCHITECTURES.map(({ name }) => name).join(', ')}.`);
  const filter = values.filter?.reduce(joinClauses);
  return { ...values, columns: values.columns?.join(), by: values.by?.join(), filter, command, file, architecture };
}

export function oneOf<T extends string>(option: string, value: string | undefined, choices: readonly T[]): T {
  const choice = value === undefined ? choices[0] : choices.find((each) => each === value);
  if (!choice) throw new UsageError(`--${option} takes one of: ${choices.join(', ')}.`);
  return choice;
}

export function wholeNumber(option: string, value: string, greatest = Infinity): number {
  if (!/^\d+$/.test(value) || Number(value) > greatest)
    throw new UsageError(`--${option} takes a whole number${greatest < Infinity ? ` up to ${greatest}` : ''}.`);
  return Number(value);
}
