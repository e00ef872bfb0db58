import { heaviest, TWO_32, withRoom } from '../columns/arrays';
import { TripleInterner } from '../columns/interner';
import type { Task } from '../io/task';
import type { Recording } from '../recording/recording';
import type { Analysis } from './analysis';
import { type Cell, cellsOf, type Program, prepare, wordsOf } from './evaluate';
import { BATCH_ROWS } from './scan';

/** How many samples, and the sum of their weights. */
export interface Amount {
  samples: number;
  weight: number;
}

/** A sample weighs its period. Where the file gives none, each counts once. */
export function weightOf({ samples }: Recording, row: number): number {
  return samples.periodHigh[row] * TWO_32 + samples.periodLow[row] || 1;
}

/** An `Amount` for each of many small ids. */
export class Tally {
  samples: Float64Array;
  weights: Float64Array;

  constructor(size: number) {
    this.samples = new Float64Array(size);
    this.weights = new Float64Array(size);
  }

  add(id: number, weight: number, samples = 1): void {
    this.samples[id] += samples;
    this.weights[id] += weight;
  }

  reserve(size: number): void {
    this.samples = withRoom(this.samples, size);
    this.weights = withRoom(this.weights, size);
  }

  at(id: number): Amount {
    return { samples: this.samples[id], weight: this.weights[id] };
  }

  total(): Amount {
    const total = { samples: 0, weight: 0 };
    for (let id = 0; id < this.samples.length; id++) {
      total.samples += this.samples[id];
      total.weight += this.weights[id];
    }
    return total;
  }

  top(limit: number): number[] {
    return heaviest(this.weights, limit);
  }
}

/** Rows grouped by the values of some expressions. */
export class Groups {
  readonly tally = new Tally(256);
  /** The row by which a group's key is printed. */
  private examples = new Uint32Array(256);
  /** The sum of the periods, exactly: `high` × 2^32 + `low`. */
  private periodLow = new Uint32Array(256);
  private periodHigh = new Float64Array(256);
  /** One interner for each lane of each expression. A triple is the id at the level before, and the value. */
  private readonly levels: TripleInterner[] = [];

  private constructor(
    private readonly program: Program,
    private readonly sources: readonly string[],
  ) {}

  static async of(analysis: Analysis, rows: Uint32Array, sources: readonly string[], task: Task): Promise<Groups> {
    const program = await prepare(analysis, sources, task);
    const groups = new Groups(program, sources);
    const steps = program.nodes.flatMap((node) =>
      Array.from({ length: node.lanes ?? 1 }, (_, lane) => ({ node, lane, level: new TripleInterner() })),
    );
    groups.levels.push(...steps.map(({ level }) => level));
    const ids = new Uint32Array(BATCH_ROWS);
    await program.run(rows, (batch) => {
      ids.fill(0);
      for (const { node, lane, level } of steps) {
        const { low, high, has } = wordsOf(node, batch, lane);
        level.refine(ids, low, high, has, batch.rows.length);
      }
      groups.add(analysis.recording, batch.rows, ids);
    });
    return groups;
  }

  get count(): number {
    return this.last.count;
  }

  /** Whether the last expression has a value in this group. */
  isPresent(id: number): boolean {
    return (this.last.word(id, 0) & 1) === 1;
  }

  /** An id that is the same for groups which differ in the last expression only. */
  outerId(id: number): number {
    return this.last.word(id, 0) >> 1;
  }

  example(id: number): number {
    return this.examples[id];
  }

  period(id: number): bigint {
    return (BigInt(this.periodHigh[id]) << 32n) + BigInt(this.periodLow[id]);
  }

  keys(ids: readonly number[], asHex = false): Promise<Cell[][]> {
    return cellsOf(
      this.program,
      this.sources,
      Uint32Array.from(ids, (id) => this.examples[id]),
      asHex,
    );
  }

  private get last(): TripleInterner {
    return this.levels[this.levels.length - 1];
  }

  private add(recording: Recording, rows: Uint32Array, ids: Uint32Array): void {
    this.tally.reserve(this.count);
    this.examples = withRoom(this.examples, this.count);
    this.periodLow = withRoom(this.periodLow, this.count);
    this.periodHigh = withRoom(this.periodHigh, this.count);
    const { tally, examples, periodLow, periodHigh } = this;
    const { samples } = recording;
    for (let i = 0; i < rows.length; i++) {
      const id = ids[i];
      const row = rows[i];
      if (tally.samples[id] === 0) examples[id] = row;
      tally.add(id, weightOf(recording, row));
      const low = periodLow[id] + samples.periodLow[row];
      periodLow[id] = low;
      periodHigh[id] += samples.periodHigh[row] + (low >= TWO_32 ? 1 : 0);
    }
  }
}
