import { recycle, sequence, withRoom } from '../../columns/arrays';
import { type IdColumn, wideEnough, withIds } from '../../columns/ids';
import { TripleInterner } from '../../columns/interner';
import { BATCH_ROWS, scratchBytes, scratchWords } from '../../columns/scratch';
import type { Task } from '../../io/task';
import type { Analysis } from '../analysis';
import { type Cell, cellsOf } from '../expression/cells';
import { prepare, wordsOf } from '../expression/evaluate';
import type { Values } from '../expression/node';

/** From here on, groups are expected to keep coming at the same rate. */
const MANY_GROUPS = 2 ** 15;
const SCRATCH = {
  batchIds: scratchWords(),
  batchHas: scratchBytes(),
};

/**
 * Ascending rows grouped by the values of some expressions. A group's head is twice an id of the expressions before
 * the last, plus 1 if the last has a value. Each group has a slot, in order of first appearance. But where groups are
 * many, most have a lone row, and those of one head share a slot, its pool, so that they are quick to count again.
 */
export class Groups {
  /** Of each of the rows. */
  slots: IdColumn;
  /** By slot. */
  heads = new Uint32Array(256);
  /** By slot: the row by which its key is printed. */
  examples = new Uint32Array(256);
  /** Every head is below this. */
  headCount = 0;
  /** The slots before this are of one group each. */
  firstPool = 0;

  private constructor(
    readonly rows: Uint32Array,
    private readonly analysis: Analysis,
    private readonly sources: readonly string[],
  ) {
    this.slots = new Uint8Array(rows.length);
  }

  static async of(analysis: Analysis, rows: Uint32Array, sources: readonly string[], task: Task): Promise<Groups> {
    const program = await prepare(analysis, sources, task);
    const groups = new Groups(rows, analysis, sources);
    // Each lane of each expression splits the groups so far. A triple is their id, and the value.
    const steps = program.nodes.flatMap((node) =>
      Array.from({ length: node.lanes ?? 1 }, (_, lane) => ({ node, lane, level: new TripleInterner() })),
    );
    const last = steps[steps.length - 1].level;
    const [ids, heads] = [new Uint32Array(BATCH_ROWS), new Uint32Array(BATCH_ROWS)];
    await program.run(rows, (batch) => {
      const count = batch.rows.length;
      for (const [depth, { node, lane, level }] of steps.entries()) {
        const values = wordsOf(node, batch, lane);
        const areAllPresent = values.has.subarray(0, count).indexOf(0) < 0;
        if (depth === 0) ids.fill(Number(areAllPresent));
        if (depth > 0 || !areAllPresent) joinKeys(ids, values, count);
        if (lane === 0) heads.set(ids);
        const before = level.count;
        ids.set(level.internAll(ids, values.low, values.high, count));
        if (before < MANY_GROUPS && level.count >= MANY_GROUPS)
          level.expect((level.count * rows.length) / (batch.start + count));
      }
      groups.slots = withIds(groups.slots, batch.start, ids.subarray(0, count), last.count);
      groups.addNew(last, batch.rows, ids, heads);
    });
    groups.headCount = 2 * (steps[steps.findLastIndex(({ lane }) => lane === 0) - 1]?.level.count ?? 1);
    for (const { level } of steps) level.release();
    if (last.count < MANY_GROUPS) groups.heads = groups.heads.subarray(0, last.count);
    else groups.poolLoneRows();
    return groups;
  }

  /** Groups outlive the task that made them, and with it their program. */
  async keysOf(rows: Uint32Array, task: Task, asHex: boolean): Promise<Cell[][]> {
    const { nodes, run } = await prepare(this.analysis, this.sources, task);
    return cellsOf({ nodes: nodes.map((node) => (asHex ? { ...node, style: 'hex' } : node)), run }, this.sources, rows);
  }

  private poolLoneRows(): void {
    const { heads, examples, headCount, firstPool: count } = this;
    const isRepeated = repeatsIn(this.slots, count);
    const firstPool = isRepeated.reduce((sum, flag) => sum + flag, 0);
    this.firstPool = firstPool;
    this.heads = new Uint32Array(firstPool + headCount);
    this.heads.set(sequence(headCount), firstPool);
    this.examples = new Uint32Array(firstPool);
    // The old heads are overwritten by the new slots.
    for (let old = 0, slot = 0; old < count; old++) {
      if (isRepeated[old] === 0) heads[old] += firstPool;
      else {
        this.heads[slot] = heads[old];
        this.examples[slot] = examples[old];
        heads[old] = slot++;
      }
    }
    this.slots = wideEnough(this.slots, this.heads.length);
    replaceAll(this.slots, heads);
    recycle(heads, examples);
  }

  private addNew(level: TripleInterner, rows: Uint32Array, ids: Uint32Array, batchHeads: Uint32Array): void {
    if (level.capacity > this.examples.length) {
      const outgrown = [this.examples, this.heads];
      [this.examples, this.heads] = outgrown.map((column) => withRoom(column, level.capacity));
      recycle(...outgrown);
    }
    const { examples, heads } = this;
    let next = this.firstPool;
    // Without a branch: the next group's slot is written until that group comes.
    for (let i = 0, end = level.count; next < end; i++) {
      examples[next] = rows[i];
      heads[next] = batchHeads[i];
      next += +(ids[i] === next);
    }
    this.firstPool = next;
  }
}

/** 1 for each id that occurs again. The ids come in order of first appearance. */
function repeatsIn(ids: IdColumn, count: number): Uint8Array {
  const isRepeated = new Uint8Array(count);
  for (let i = 0, next = 0; i < ids.length; i++) {
    const id = ids[i];
    isRepeated[id] = +(id !== next);
    next += +(id === next);
  }
  return isRepeated;
}

function replaceAll(ids: IdColumn, by: Uint32Array): void {
  for (let i = 0; i < ids.length; i++) ids[i] = by[ids[i]];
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
