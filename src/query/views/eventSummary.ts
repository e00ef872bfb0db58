import { DUMPS, EVENT_TYPE } from '../../format/attr';
import { CLOCKS } from '../../format/features';
import type { PerfEvent } from '../../recording/events';
import { formatCount, plural } from '../../values/units';
import { hex } from '../../values/words';
import type { Analysis } from '../analysis';

export interface EventSummary {
  readonly name: string;
  readonly sampleCount: number;
  /** The attr in words. */
  readonly settings: [label: string, value: string][];
}

const SIMD_LAYOUTS = { A: 'patch revisions v2–v5', B: 'patch revisions v6–v7', C: 'mainline' };

/** `AX BX R8 R9 R10 R11` as `AX BX R8–R11`. */
function inRuns(names: readonly string[]): string {
  const follows = (i: number): boolean =>
    i > 0 && i < names.length && names[i - 1].replace(/\d+$/, (n) => String(Number(n) + 1)) === names[i];
  return names
    .map((name, i) => (!follows(i) ? ` ${name}` : follows(i + 1) ? '' : `${follows(i - 1) ? '–' : ' '}${name}`))
    .join('')
    .trim();
}

export function describeEvent({ catalog, recording }: Analysis, event: PerfEvent): EventSummary {
  const { attr, shapes } = event;
  const source =
    Object.keys(EVENT_TYPE)[attr.type] ?? recording.parts.features.pmuNames.get(attr.type) ?? `type ${attr.type}`;
  const modes = ['user', 'kernel', 'hv'].filter((mode) => ![...attr.flags].includes(`exclude_${mode}` as never));
  const layout = (shapes.intr.simd ?? shapes.user.simd)?.layout;
  const settings: [string, string | false | undefined][] = [
    ['Source', `${source}, config ${hex(attr.config)}`],
    [
      'Sampled',
      attr.period > 0 &&
        (attr.flags.has('freq')
          ? `${formatCount(Number(attr.period))} times a second`
          : `every ${plural(Number(attr.period), 'event')}`),
    ],
    ['Counts in', `${modes.join(', ').replace('hv', 'hypervisor')} mode`],
    // The kernel ignores it for its own events.
    [
      'Precision',
      attr.preciseIp > 0 &&
        attr.type !== EVENT_TYPE.software &&
        ['', 'constant skid', 'no skid asked for', 'no skid'][attr.preciseIp],
    ],
    ['Clock', attr.flags.has('use_clockid') && (CLOCKS[attr.clockId] ?? String(attr.clockId))],
    ['Fields', [...attr.fields].join(', ').toLowerCase()],
    ...DUMPS.map((dump): [string, string] => [
      `${dump} registers`,
      inRuns(catalog.sampledBy(event, dump).map(({ name }) => name)),
    ]),
    ['SIMD layout', layout && SIMD_LAYOUTS[layout]],
    ['Stack copy', attr.fields.has('STACK_USER') && plural(attr.stackBytes, 'byte')],
    ['Flags', [...attr.flags].join(', ')],
  ];
  return {
    name: event.name,
    sampleCount: event.sampleCount,
    settings: settings.filter((setting): setting is [string, string] => Boolean(setting[1])),
  };
}
