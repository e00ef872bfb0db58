import { FACT_GROUPS } from '../format/features';
import { describeProblem } from '../format/problems';
import { summary } from '../query/views/summary';
import { printable } from '../values/escape';
import { formatBytes, formatCount, formatDuration, plural } from '../values/units';
import type { Call } from './options';
import { withAnalysis } from './session';
import { aligned, print } from './terminal';

function section(title: string, rows: readonly (readonly string[])[]): string {
  return rows.length === 0 ? '' : `${printable(title)}\n${aligned(rows.map((row) => ['', ...row]))}`;
}

export async function run(call: Call): Promise<void> {
  await withAnalysis(call, async (analysis) => {
    const { name, bytes, sampleCount, duration, hasTimes, facts, events, recordCounts, buildIds, problems } =
      await summary(analysis);
    const sections = [
      section(name, [
        ['Size', formatBytes(bytes)],
        ['Samples', formatCount(sampleCount)],
        ...(hasTimes ? [['Duration', formatDuration(duration)]] : []),
      ]),
      ...FACT_GROUPS.map((group) =>
        section(
          group,
          facts.filter((fact) => fact.group === group).map(({ label, value }) => [label, value]),
        ),
      ),
      ...events.map((event) => section(`Event ${event.name}: ${plural(event.sampleCount, 'sample')}`, event.settings)),
      section(
        'Records',
        recordCounts.map(([type, count]) => [type, formatCount(count)]),
      ),
      section(
        'Build ids',
        buildIds.map(([path, buildId]) => [buildId, path]),
      ),
      section(
        'Problems',
        problems.length > 0 ? problems.map((problem) => [problem.severity, describeProblem(problem)]) : [['none']],
      ),
    ];
    await print(sections.filter(Boolean).join('\n'));
  });
}
