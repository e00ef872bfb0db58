import { suggestArchitecture } from '../../arch';
import { DUMPS } from '../../format/attr';
import type { Problem } from '../../format/problems';
import { RECORD } from '../../format/recordTypes';
import type { Recording } from '../../recording/recording';
import { plural } from '../../values/units';
import type { Analysis } from '../analysis';

/** What a user should know about a recording before reading any answer. */
export interface Remarks {
  readonly problems: Problem[];
  readonly whyEmpty?: string;
  /** Set where the file has registers and names no architecture that Perflens knows. */
  readonly unnamed?: { readonly suggestion?: string };
}

function whyEmpty(recording: Recording): string {
  const { features, problems } = recording.parts;
  const counts = recording.recordCounts;
  if (features.isStat)
    return 'This file is from perf stat record: it holds counter totals, not samples. Read it with perf stat report.';
  if (counts.has(RECORD.AUX) && !counts.has(RECORD.AUXTRACE))
    return 'This file announces a hardware trace (AUX), but holds neither its data nor samples.';
  if (counts.has(RECORD.AUXTRACE))
    return 'This file holds a hardware trace (AUX), not samples. Perflens does not decode those.';
  if (recording.parts.header.isUnfinished) return 'perf was stopped before it wrote any sample.';
  const warning = problems.all.find(({ severity }) => severity === 'warning');
  if (warning) return `No sample could be read. ${warning.message.split('. ')[0].replace(/\.$/, '')}.`;
  return 'perf recorded no samples: the program ended too soon, or the event never fired. Record for longer, or raise -F.';
}

function problemsOf(recording: Recording): Problem[] {
  const { losses, droppedSamples } = recording.sideband;
  const lost = Math.max(
    droppedSamples,
    losses.reduce((sum, { count }) => sum + count, 0),
  );
  const throttled = recording.recordCounts.get(RECORD.THROTTLE);
  return [
    ...(lost
      ? [
          {
            severity: 'warning',
            count: 1,
            message: `The kernel lost ${plural(lost, 'sample')} while recording. Give perf a larger buffer (-m), or sample less often.`,
          } as const,
        ]
      : []),
    ...recording.parts.problems.all,
    ...(recording.parts.features.metaInfo.get('trace_offcpu') === 'true'
      ? [
          {
            severity: 'note',
            count: 1,
            message: 'Shares of sched_switch count switches; they are not time off the CPU.',
          } as const,
        ]
      : []),
    ...(throttled
      ? [
          {
            severity: 'note',
            count: throttled,
            message: 'The kernel throttled sampling, so some periods have fewer samples than asked for.',
          } as const,
        ]
      : []),
  ];
}

function likelyArchitecture({ events, sideband }: Recording): string | undefined {
  const masks = events.flatMap(({ attr }) =>
    DUMPS.map((dump) => attr.registerBits[dump].reduce((mask, bit) => mask | (1n << BigInt(bit)), 0n)),
  );
  return suggestArchitecture(
    masks,
    sideband.libraries.map(({ path }) => path),
  )?.name;
}

export function remarksOn({ recording, catalog }: Analysis): Remarks {
  const isUnnamed = !recording.architecture && catalog.all.length > 0;
  return {
    problems: problemsOf(recording),
    whyEmpty: recording.count === 0 ? whyEmpty(recording) : undefined,
    unnamed: isUnnamed ? { suggestion: likelyArchitecture(recording) } : undefined,
  };
}
