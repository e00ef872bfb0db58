import { recycle, TWO_32, zeroes } from '../../columns/arrays';
import type { IdColumn } from '../../columns/ids';
import { heaviest } from '../../columns/ranking';
import { scratchFloats, scratchWords } from '../../columns/scratch';

const SCRATCH = { batchIds: scratchWords(), batchWeights: scratchFloats() };

/** How many samples, and the sum of their weights. */
export interface Amount {
  samples: number;
  weight: number;
}

/** An `Amount` for each of many small ids. */
export class Tally {
  readonly samples: Float64Array;
  readonly weights: Float64Array;

  constructor(size: number) {
    this.samples = zeroes(SCRATCH.batchWeights, size);
    this.weights = zeroes(SCRATCH.batchWeights, size);
  }

  add(id: number, weight: number, samples = 1): void {
    this.samples[id] += samples;
    this.weights[id] += weight;
  }

  /** Adds at most a batch of weights, each under its id. */
  addBatch(ids: Int32Array | IdColumn, weightOf: Float64Array, count: number): void {
    const { batchIds, batchWeights } = SCRATCH;
    const { samples, weights } = this;
    batchIds.set(ids);
    batchWeights.set(weightOf);
    let i = 0;
    // Rows of one id would each wait for the sum before, and the end of a run is a branch that is guessed wrong.
    for (; i + 4 <= count; i += 4) {
      const id = batchIds[i];
      if (((id ^ batchIds[i + 1]) | (id ^ batchIds[i + 2]) | (id ^ batchIds[i + 3])) === 0) {
        samples[id] += 4;
        weights[id] += batchWeights[i] + batchWeights[i + 1] + (batchWeights[i + 2] + batchWeights[i + 3]);
        continue;
      }
      addFromBatch(samples, weights, i);
      addFromBatch(samples, weights, i + 1);
      addFromBatch(samples, weights, i + 2);
      addFromBatch(samples, weights, i + 3);
    }
    for (; i < count; i++) addFromBatch(samples, weights, i);
  }

  at(id: number): Amount {
    return { samples: this.samples[id], weight: this.weights[id] };
  }

  total(): Amount {
    const { samples, weights } = this;
    let [count, weight] = [0, 0];
    for (let id = 0; id < samples.length; id++) {
      count += samples[id];
      weight += weights[id];
    }
    return { samples: count, weight };
  }

  /** Gives up the memory for the next question. The tally must not be used after this. */
  release(): void {
    recycle(this.samples, this.weights);
  }

  top(limit: number): number[] {
    return heaviest(this.weights, limit);
  }
}

function addFromBatch(samples: Float64Array, weights: Float64Array, i: number): void {
  const { batchIds, batchWeights } = SCRATCH;
  samples[batchIds[i]]++;
  weights[batchIds[i]] += batchWeights[i];
}

/** Sums of 64-bit numbers, each as `high` × 2^32 + `low`. */
export class ExactSums {
  private readonly low: Uint32Array;
  private readonly high: Float64Array;

  constructor(size: number) {
    this.low = new Uint32Array(size);
    this.high = new Float64Array(size);
  }

  add(id: number, low: number, high: number): void {
    const sum = this.low[id] + low;
    this.low[id] = sum;
    this.high[id] += high + (sum >= TWO_32 ? 1 : 0);
  }

  at(id: number): bigint {
    return (BigInt(this.high[id]) << 32n) + BigInt(this.low[id]);
  }
}

export interface Bar extends Amount {
  readonly label: string;
  /** The filter that selects it. */
  readonly clause?: string;
}
