import { messageOf } from '../io/errors';
import type { Reader } from '../io/reader';
import { type EmbeddedSymbols, readHiperfSymbols, readSimpleperfFiles, readSimpleperfFiles2 } from './embeddedSymbols';
import { readStackTables, type StackTables } from './hiperfStacks';
import type { Problems } from './problems';
import { MISC, MODE } from './recordTypes';
import { readTracingData, type TracepointFormat } from './tracingData';

export interface BuildIdEntry {
  readonly path: string;
  readonly buildId: string;
  readonly isKernel: boolean;
}

export const FACT_GROUPS = ['Machine', 'Recording', 'Topology', 'PMUs'] as const;
export type FactGroup = (typeof FACT_GROUPS)[number];

/** A header feature, in words. */
export interface Fact {
  readonly group: FactGroup;
  readonly label: string;
  readonly value: string;
}

/** What the header features of one file say. */
export class Features {
  readonly facts: Fact[] = [];
  hostName = '';
  release = '';
  commandLine = '';
  archName?: string;
  elfMachine?: number;
  /** From feature 12, in attr order. */
  eventNames: { name: string; ids: bigint[] }[] = [];
  readonly metaInfo = new Map<string, string>();
  readonly pmuNames = new Map<number, string>();
  readonly buildIds: BuildIdEntry[] = [];
  readonly tracepoints = new Map<number, TracepointFormat>();
  embeddedSymbols: EmbeddedSymbols[] = [];
  kallsyms?: Uint8Array;
  stackTables?: StackTables;
  /** simpleperf's mappings and threads from before the first sample, as records. */
  initialRecords?: Uint8Array;
  isStat = false;
  isDirectory = false;
  readonly isSimpleperf: boolean;
  readonly isHiperf: boolean;

  constructor(bits: readonly number[]) {
    this.isSimpleperf = bits.some((bit) => bit >= 128 && bit < 192);
    this.isHiperf = bits.some((bit) => bit >= 192 && bit < 200);
  }

  get isFromPerf(): boolean {
    return !this.isSimpleperf && !this.isHiperf;
  }

  /** The host's name and its kernel's release. */
  get host(): string {
    return `${this.hostName} ${this.release}`;
  }

  /** A feature that cannot be read costs only itself. */
  read(feature: number, reader: Reader, problems: Problems, offset: number): void {
    const parse = PARSERS[feature];
    if (!parse && !UNSHOWN.includes(feature))
      problems.note(`Header feature ${feature} is unknown, and was skipped.`, offset);
    try {
      parse?.(reader, this);
    } catch (error) {
      problems.warn(`Header feature ${feature} is damaged, and was skipped: ${messageOf(error)}.`, offset);
    }
  }

  tell(group: FactGroup, label: string, value: string): void {
    if (value) this.facts.push({ group, label, value });
  }

  addBuildId(reader: Reader): void {
    reader.skip(4);
    const misc = reader.u16();
    const entry = reader.part(reader.u16() - 8);
    entry.skip(4);
    const id = entry.bytes(24);
    const buildId = id.subarray(0, misc & MISC.idLength ? Math.min(20, id[20]) : 20).toHex();
    if (/[^0]/.test(buildId))
      this.buildIds.push({ path: entry.text(), buildId, isKernel: (misc & MISC.mode) === MODE.kernel });
  }
}

type Parser = (reader: Reader, features: Features) => void;

/** Known features that hold nothing a person would look for. */
const UNSHOWN = [0, 15, 18, 21, 25, 26, 32, 130, 131, 133, 193, 194, 195, 196, 198];
export const CLOCKS: Record<number, string> = {
  0: 'realtime',
  1: 'monotonic',
  4: 'monotonic raw',
  7: 'boottime',
  11: 'TAI',
};

const gibibytes = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GiB`;
const texts = (reader: Reader): string[] => reader.list(() => reader.sizedText());
const capabilities = (reader: Reader): string =>
  reader.list(() => `${reader.sizedText()}=${reader.sizedText()}`).join(', ');
const fact =
  (
    group: FactGroup,
    label: string,
    read: (reader: Reader, features: Features) => string = (r) => r.sizedText(),
  ): Parser =>
  (reader, features) =>
    features.tell(group, label, reader.left > 0 ? read(reader, features) : '');

const PARSERS: Record<number, Parser | undefined> = {
  1: (r, f) => readTracingData(r.bytes(r.left), f.tracepoints),
  2: (r, f) => r.untilEnd(() => f.addBuildId(r)),
  3: fact('Machine', 'Host name', (r, f) => {
    f.hostName = r.sizedText();
    return f.hostName;
  }),
  4: fact('Machine', 'Kernel', (r, f) => {
    f.release = r.sizedText();
    return f.release;
  }),
  5: fact('Recording', 'perf version'),
  6: fact('Machine', 'Architecture', (r, f) => {
    f.archName = r.sizedText();
    return f.archName;
  }),
  7: fact('Machine', 'CPUs', (r) => `${r.u32()} available, ${r.u32()} online`.replace(/^0 available, /, '')),
  8: fact('Machine', 'Processor'),
  9: fact('Machine', 'CPU id'),
  10: fact('Machine', 'Memory', (r) => gibibytes(r.size() * 1024)),
  11: fact('Recording', 'Command line', (r, f) => {
    f.commandLine = f.isHiperf ? r.sizedText() : texts(r).join(' ');
    return f.commandLine;
  }),
  12: (r, f) => {
    const [count, attrSize] = [r.u32(), r.u32()];
    f.eventNames = r.repeat(count, () => {
      r.skip(attrSize);
      const idCount = r.u32();
      return { name: r.sizedText(), ids: r.repeat(idCount, () => r.u64()) };
    });
  },
  13: (r, f) => {
    f.tell('Topology', 'CPUs by package', texts(r).join('  ·  '));
    f.tell('Topology', 'CPUs by core', texts(r).join('  ·  '));
  },
  14: (r, f) =>
    r.list(() => {
      const node = `NUMA node ${r.u32()}`;
      f.tell(
        'Topology',
        node,
        `${gibibytes(r.size() * 1024)}, ${gibibytes(r.size() * 1024)} free, CPUs ${r.sizedText()}`,
      );
    }),
  16: fact('PMUs', 'Present', (r, f) => {
    r.list(() => f.pmuNames.set(r.u32(), r.sizedText()));
    return [...f.pmuNames].map(([type, name]) => `${name} (${type})`).join(', ');
  }),
  17: fact('Recording', 'Event groups', (r, f) =>
    r
      .list(() => {
        const [name, leader, count] = [r.sizedText(), r.u32(), r.u32()];
        const members = f.eventNames.slice(leader, leader + count).map((event) => event.name);
        return `${name.replace('{anon_group}', '')}{${members.join(',') || `${count} events`}}`;
      })
      .join('; '),
  ),
  19: (_, f) => {
    f.isStat = true;
  },
  20: fact('Topology', 'Caches', (r) => {
    r.skip(4);
    const caches = r.list(() => {
      const [level] = r.repeat(4, () => r.u32());
      const [type, size] = r.repeat(3, () => r.sizedText());
      return `L${level} ${type.toLowerCase()} ${size}`;
    });
    return [...new Set(caches)].join(', ');
  }),
  22: fact('Topology', 'Memory blocks', (r) => {
    r.skip(8);
    return `${r.size() / 2 ** 20} MiB each; nodes: ${r.size()}`;
  }),
  23: fact('Recording', 'Clock resolution', (r) => `${r.u64()} ns`),
  24: (_, f) => {
    f.isDirectory = true;
  },
  27: fact('Recording', 'Compression', (r) => {
    r.skip(8);
    return `zstd, level ${r.u32()}`;
  }),
  28: fact('PMUs', 'cpu capabilities', capabilities),
  29: fact('Recording', 'Clock', (r) => {
    r.skip(4);
    const clock = r.u32();
    const date = new Date(Number(r.u64() / 1_000_000n)).toISOString();
    return `${CLOCKS[clock] ?? clock}; ${r.u64()} ns was ${date}`;
  }),
  30: (r, f) => r.list(() => f.tell('Topology', r.sizedText(), `CPUs ${r.sizedText()}`)),
  31: (r, f) =>
    r.list(() => {
      const text = capabilities(r);
      f.tell('PMUs', `${r.sizedText()} capabilities`, text);
    }),
  33: (r, f) => {
    f.elfMachine = r.u32();
  },
  34: fact('Topology', 'Cache line', (r) => `${r.u32()} bytes`),
  35: fact('Topology', 'Memory ranges', (r) => String(r.u32())),
  36: fact('Machine', 'Boot id'),
  128: (r, f) => {
    f.embeddedSymbols = readSimpleperfFiles(r);
  },
  129: (r, f) => {
    r.untilEnd(() => f.metaInfo.set(r.text(), r.text()));
    for (const [key, value] of f.metaInfo)
      if (key !== 'event_type_info')
        f.tell(
          /^(kernel|android|product)_/.test(key) ? 'Machine' : 'Recording',
          key.replaceAll('_', ' '),
          key === 'timestamp' ? (new Date(1000 * Number(value)).toJSON() ?? value) : value,
        );
  },
  132: (r, f) => {
    f.embeddedSymbols = readSimpleperfFiles2(r);
  },
  134: (r, f) => {
    f.initialRecords = r.bytes(r.left);
  },
  192: (r, f) => {
    f.embeddedSymbols = readHiperfSymbols(r);
  },
  197: (r, f) => {
    f.stackTables = readStackTables(r);
  },
};
