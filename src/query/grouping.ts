import { recycle, withRoom } from '../columns/arrays';
import { gatherWeights } from '../columns/gather';
import { TripleInterner } from '../columns/interner';
import { BATCH_ROWS, scratchBytes, scratchWords } from '../columns/scratch';
import type { Task } from '../io/task';
import type { Recording } from '../recording/recording';
import type { Analysis } from './analysis';
import { type Cell, cellsOf, type Program, prepare, wordsOf } from './evaluate';
import type { Values } from './expression/node';
import { ExactSums, Tally } from './tally';

/** From here on, groups are expected to keep coming at the same rate. */
const MANY_GROUPS = 2 ** 15;
const SCRATCH = {
  batchIds: scratchWords(),
  batchHas: scratchBytes(),
};

/** Ascending rows grouped by the values of some expressions. */
export class Groups {
  readonly tally = new Tally(256);
  /** The row by which a group's key is printed. */
  private examples = new Uint32Array(256);
  private exampleCount = 0;
  /** The sums of the periods, where the weights are not exactly those. */
  private periods?: ExactSums;
  private totalWeight = 0;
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
      for (const [depth, { node, lane, level }] of steps.entries()) {
        const values = wordsOf(node, batch, lane);
        const isWhole = values.has.subarray(0, batch.rows.length).indexOf(0) < 0;
        if (depth === 0) ids.fill(Number(isWhole));
        if (depth > 0 || !isWhole) joinKeys(ids, values, batch.rows.length);
        const before = level.count;
        ids.set(level.internAll(ids, values.low, values.high, batch.rows.length));
        if (before < MANY_GROUPS && level.count >= MANY_GROUPS)
          level.expect((level.count * rows.length) / (batch.start + batch.rows.length));
      }
      groups.add(analysis.recording, batch.rows, ids);
    });
    groups.tally.trim(groups.count);
    return groups;
  }

  get count(): number {
    return this.last.count;
  }

  /** Whether the last expression has a value in this group. */
  isPresent(id: number): boolean {
    return (this.last.word(id, 0) & 1) === 1;
  }

  /** The group of the rows that lack every value, or -1. */
  get absentId(): number {
    return this.levels.reduce((id, level) => level.find(2 * id, 0, 0), 0);
  }

  /** An id that is the same for groups which differ in the last expression only. */
  outerId(id: number): number {
    return this.last.word(id, 0) >> 1;
  }

  example(id: number): number {
    return this.examples[id];
  }

  period(id: number): bigint {
    return this.periods?.at(id) ?? BigInt(this.tally.weights[id]);
  }

  keys(ids: readonly number[], asHex = false): Promise<Cell[][]> {
    return cellsOf(
      this.program,
      this.sources,
      Uint32Array.from(ids, (id) => this.examples[id]),
      asHex,
    );
  }

  /** Gives up the memory for the next question. The groups must not be used after this. */
  release(): void {
    recycle(this.tally.samples, this.tally.weights, this.examples.subarray(0, this.count));
    for (const level of this.levels) level.release();
  }

  private get last(): TripleInterner {
    return this.levels[this.levels.length - 1];
  }

  private grow(capacity: number): void {
    const { examples, tally } = this;
    const outgrown = [examples, tally.samples, tally.weights];
    this.examples = withRoom(examples, capacity);
    tally.reserve(capacity);
    recycle(...outgrown);
  }

  private add({ weights, samples }: Recording, rows: Uint32Array, ids: Uint32Array): void {
    if (this.last.capacity > this.examples.length) this.grow(this.last.capacity);
    // Ids come in order of first appearance.
    for (let i = 0; this.exampleCount < this.count; i++)
      if (ids[i] === this.exampleCount) this.examples[this.exampleCount++] = rows[i];
    // Below this, the next batch of 32-bit periods cannot take a sum past 2^53.
    if (weights !== samples.periodLow || this.totalWeight > 2 ** 52) this.periods ??= new ExactSums(this.tally.weights);
    this.totalWeight += this.tally.addBatch(ids, gatherWeights(weights, rows), rows.length);
    if (this.periods)
      for (const [i, row] of rows.entries()) this.periods.add(ids[i], samples.periodLow[row], samples.periodHigh[row]);
  }
}

/** Makes the triples that split groups by a value: 2 × id + has, and the value's words, which become 0 where it is absent. */
function joinKeys(ids: Uint32Array, { low, high, has }: Values, count: number): void {
  const { batchIds, batchHas } = SCRATCH;
  batchIds.set(ids);
  batchHas.set(has);
  for (let i = 0; i < count; i++) {
    batchIds[i] = (batchIds[i] << 1) | batchHas[i];
    if (batchHas[i] === 1) continue;
    low[i] = 0;
    high[i] = 0;
  }
  ids.set(batchIds);
}
