import { hasMagic, textOf } from '../io/bytes';

/** Why a file that is not a recording cannot be opened, and what to open instead. */
export function whyNotRecording(name: string, head: Uint8Array): string {
  if (head.length === 0)
    return `${name} is empty. If perf record wrote it, perf stopped before it had recorded anything.`;
  if (hasMagic(head, '\x7fELF')) {
    return `${name} is a program or library (ELF), not a recording. Open the perf.data file, and add this one for its symbols.`;
  }
  const text = textOf(head);
  if ('PERFILE2'.startsWith(text) || '2ELIFREP'.startsWith(text))
    return `${name} is cut short inside its header, before the first sample.`;
  if (/^# =====|^# (captured on|To display the perf|Samples:)| \d+\.\d{6,9}: /m.test(text)) {
    return `${name} is text from perf script or perf report, not a recording. Open the perf.data file that it was made from.`;
  }
  if (hasMagic(head, 'SIMPLEPERF'))
    return `${name} is a report from simpleperf. Open the perf.data file that it was made from.`;
  if (/(^|\/)data\.\d+$/.test(name))
    return `${name} is one part of a perf record --threads folder. Open the whole folder.`;
  return `${name} is not a perf recording: it does not start with PERFILE2. Open the perf.data file that perf record wrote.`;
}
