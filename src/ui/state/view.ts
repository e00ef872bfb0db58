import type { Sort } from '../../query/selection/selector';
import { LANE_TYPES } from '../../values/lanes';
import { READINGS } from '../../values/readings';

export const TABS = ['samples', 'registers', 'functions', 'flame', 'recording'] as const;
export const LANE_READINGS = [...LANE_TYPES, 'hex', 'text'] as const;
export type LaneReading = (typeof LANE_READINGS)[number];

/** Reads one value of a link, and gives undefined for what it cannot be. */
type Decoder<T> = (text: string) => T | undefined;

const text: Decoder<string> = (value) => value;
const flag: Decoder<boolean> = (value) => value === 'true';
const oneOf =
  <const T extends string>(choices: readonly T[]): Decoder<T> =>
  (value) =>
    choices.find((choice) => choice === value);
const fromJson =
  <T>(isValid: (value: never) => boolean): Decoder<T> =>
  (value) => {
    try {
      const parsed = JSON.parse(value);
      return isValid(parsed as never) ? parsed : undefined;
    } catch {
      return undefined;
    }
  };
const texts = fromJson<string[]>((list: unknown[]) => list.every((item) => typeof item === 'string'));

/** The keys of a link's fragment. Users store links, so a key never changes its meaning; docs/sharing.md lists them. */
const DECODERS = {
  tab: oneOf(TABS),
  event: text,
  range: fromJson<[number, number]>((list: number[]) => list.length === 2 && list.every(Number.isFinite)),
  filter: text,
  columns: texts,
  pinned: texts,
  widths: fromJson<Record<string, number>>((widths: object) =>
    Object.values(widths).every((width) => width > 0 && width < 5000),
  ),
  sort: fromJson<Sort>((sort: Sort) => typeof sort.by === 'string'),
  sample: text,
  dump: oneOf(['intr', 'user']),
  reading: oneOf(READINGS),
  lanes: oneOf(LANE_READINGS),
  vectorBits: oneOf(['128', '256', '512']),
  overlay: text,
  strips: oneOf(['tid', 'cpu']),
  register: text,
  scale: oneOf(['linear', 'log2']),
  signed: flag,
  breakdown: oneOf(['func', 'code', 'caller']),
  anyType: flag,
  maskLanes: fromJson<number>((lanes: number) => Number.isInteger(lanes) && lanes >= 1 && lanes <= 64),
  group: oneOf(['func', 'dso', 'tid', 'code']),
  func: text,
  annotate: flag,
  atEntry: flag,
  zoom: texts,
  inverted: flag,
  search: text,
  arch: text,
};

/** All that a link restores. A missing key means the default. */
export type View = { readonly [Key in keyof typeof DECODERS]?: NonNullable<ReturnType<(typeof DECODERS)[Key]>> };

export interface Link {
  readonly view: View;
  /** The local file that the link was made from. */
  readonly file?: { readonly name: string; readonly fingerprint: string };
  readonly isNewer?: boolean;
}

const VERSION = 1;

export function encodeLink({ view, file }: Link): string {
  const entries = Object.entries(view).flatMap(([key, value]) =>
    value ? [[key, typeof value === 'string' ? value : JSON.stringify(value)]] : [],
  );
  return `#${new URLSearchParams([
    ['v', String(VERSION)],
    ...(file
      ? [
          ['file', file.name],
          ['id', file.fingerprint],
        ]
      : []),
    ...entries,
  ])}`;
}

export function decodeLink(fragment: string): Link {
  const parameters = new URLSearchParams(fragment.replace(/^#/, ''));
  const [name, fingerprint] = [parameters.get('file'), parameters.get('id')];
  const entries = Object.entries(DECODERS).map(([key, decode]) => [
    key,
    parameters.has(key) ? decode(parameters.get(key) as string) : undefined,
  ]);
  return {
    view: Object.fromEntries(entries.filter(([, value]) => value !== undefined)),
    file: name && fingerprint ? { name, fingerprint } : undefined,
    isNewer: Number(parameters.get('v')) > VERSION,
  };
}
