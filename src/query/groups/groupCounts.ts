import { Ranking } from '../../columns/ranking';
import { scratchFloats, scratchWords } from '../../columns/scratch';
import type { Task } from '../../io/task';
import type { Recording } from '../../recording/recording';
import { joinWords } from '../../values/words';
import type { Cell } from '../expression/cells';
import { Excerpt } from '../selection/excerpt';
import type { Groups } from './grouping';
import { type Amount, ExactSums, Tally } from './tally';

const SCRATCH = { batchSlots: scratchWords(), batchWeights: scratchFloats() };

/** The groups that an excerpt of their rows has. An id is a group's slot, or lies past the slots for a lone row. */
export class GroupCounts {
  readonly byHead: Tally;
  /** How many groups each head has. */
  readonly distinct: Uint32Array;
  private readonly bySlot: Tally;
  private periods?: ExactSums;

  constructor(
    private readonly recording: Recording,
    private readonly groups: Groups,
    private readonly excerpt = new Excerpt(groups.rows),
  ) {
    const { rows, slots, heads, headCount, firstPool } = groups;
    const bySlot = new Tally(heads.length);
    excerpt.forEachBatch((from, to) =>
      bySlot.addBatch(
        slots.subarray(from, to),
        recording.gatherWeights(rows.subarray(from, to), SCRATCH.batchWeights),
        to - from,
      ),
    );
    this.bySlot = bySlot;
    this.byHead = new Tally(headCount);
    this.distinct = new Uint32Array(headCount);
    for (let slot = 0; slot < heads.length; slot++) {
      const samples = bySlot.samples[slot];
      this.byHead.add(heads[slot], bySlot.weights[slot], samples);
      this.distinct[heads[slot]] += slot < firstPool ? Math.sign(samples) : samples;
    }
  }

  get count(): number {
    return this.distinct.reduce((sum, count) => sum + count, 0);
  }

  /** The ids of the heaviest groups, heaviest first. */
  top(limit: number): number[] {
    const ranking = this.ranking(limit);
    this.rank(() => ranking);
    return ranking.ids();
  }

  /** As `top`, for each of some heads. */
  topOfEach(heads: readonly number[], limit: number): number[][] {
    const rankings = new Map(heads.map((head) => [head, this.ranking(limit)]));
    this.rank((head) => rankings.get(head));
    return [...rankings.values()].map((ranking) => ranking.ids());
  }

  at(id: number): Amount {
    return { samples: this.isLone(id) ? 1 : this.bySlot.samples[id], weight: this.weightOf(id) };
  }

  keys(ids: readonly number[], task: Task, asHex = false): Promise<Cell[][]> {
    return this.groups.keysOf(
      Uint32Array.from(ids, (id) => (this.isLone(id) ? this.loneRow(id) : this.groups.examples[id])),
      task,
      asHex,
    );
  }

  firstRow(id: number): number {
    if (this.isLone(id)) return this.loneRow(id);
    const { rows, slots, examples } = this.groups;
    for (const [from, to] of this.excerpt.stretches) {
      const found = slots.subarray(from, to).indexOf(id);
      if (found >= 0) return rows[from + found];
    }
    return examples[id];
  }

  /** The exact sum of a group's periods. */
  period(id: number): bigint {
    const { weights, samples } = this.recording;
    const weight = this.weightOf(id);
    if (weights === samples.periodLow && Number.isSafeInteger(weight)) return BigInt(weight);
    if (this.isLone(id)) return joinWords(samples.periodLow[this.loneRow(id)], samples.periodHigh[this.loneRow(id)]);
    this.periods ??= this.sumPeriods();
    return this.periods.at(id);
  }

  private sumPeriods(): ExactSums {
    const { rows, slots, heads } = this.groups;
    const { periodLow, periodHigh } = this.recording.samples;
    const sums = new ExactSums(heads.length);
    this.excerpt.forEachBatch((from, to) => {
      for (let i = from; i < to; i++) sums.add(slots[i], periodLow[rows[i]], periodHigh[rows[i]]);
    });
    return sums;
  }

  private isLone(id: number): boolean {
    return id >= this.groups.heads.length;
  }

  private loneRow(id: number): number {
    return this.groups.rows[id - this.groups.heads.length];
  }

  private weightOf(id: number): number {
    return this.isLone(id) ? this.recording.weights[this.loneRow(id)] : this.bySlot.weights[id];
  }

  private ranking(limit: number): Ranking {
    return new Ranking(limit, (id) => this.weightOf(id));
  }

  private rank(rankingOf: (head: number) => Ranking | undefined): void {
    const { rows, slots, heads, firstPool } = this.groups;
    const { batchSlots, batchWeights } = SCRATCH;
    const { weights } = this.bySlot;
    for (let slot = 0; slot < firstPool; slot++) {
      const ranking = weights[slot] > 0 ? rankingOf(heads[slot]) : undefined;
      if (ranking && weights[slot] > ranking.threshold) ranking.offer(slot);
    }
    if (firstPool === heads.length) return;
    const toBeat = new Float64Array(heads.length).fill(Infinity, 0, firstPool);
    this.excerpt.forEachBatch((from, to) => {
      const count = to - from;
      batchSlots.set(slots.subarray(from, to));
      this.recording.gatherWeights(rows.subarray(from, to), batchWeights);
      for (let i = nextHeavier(toBeat, 0, count); i < count; i = nextHeavier(toBeat, i + 1, count)) {
        const ranking = rankingOf(heads[batchSlots[i]]);
        ranking?.offer(heads.length + from + i);
        toBeat[batchSlots[i]] = ranking?.threshold ?? Infinity;
      }
    });
  }
}

function nextHeavier(toBeat: Float64Array, from: number, count: number): number {
  const { batchSlots, batchWeights } = SCRATCH;
  let i = from;
  while (i < count && batchWeights[i] <= toBeat[batchSlots[i]]) i++;
  return i;
}
