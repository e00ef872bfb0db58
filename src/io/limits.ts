const MiB = 2 ** 20;
const GiB = 2 ** 30;

/** docs/formats.md states these to users. */
export const LIMITS = {
  fileBytes: 256 * GiB,
  expandedBytes: 256 * GiB,
  samples: 200_000_000,
  events: 65_535,
  eventIds: 4_000_000,
  archiveNesting: 4,
  archiveEntries: 200_000,
  /** One header feature, symbol table or debug section. */
  sectionBytes: 1 * GiB,
  /** A kallsyms file or perf map, which must fit in one string. */
  symbolTextBytes: 500 * MiB,
} as const;

export const BUDGETS = {
  /** Bytes of a recording that stay in memory, whether cached or expanded. */
  blockCache: 512 * MiB,
  /** Register columns kept between questions. */
  columnCache: 384 * MiB,
} as const;
