import { heaviest, TWO_32, withRoom } from '../columns/arrays';
import { scratchFloats, scratchWords } from '../columns/scratch';

const SCRATCH = { batchIds: scratchWords(), batchWeights: scratchFloats() };

/** How many samples, and the sum of their weights. */
export interface Amount {
  samples: number;
  weight: number;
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

  /** Adds at most a batch of weights, each under its id. Returns their sum. */
  addBatch(ids: Int32Array | Uint32Array, weightOf: Float64Array, count: number): number {
    const { batchIds, batchWeights } = SCRATCH;
    const { samples, weights } = this;
    batchIds.set(ids);
    batchWeights.set(weightOf);
    let total = 0;
    // Neighbouring rows are often of one id, and are added at once.
    for (let from = 0, to = 0; from < count; from = to) {
      const id = batchIds[from];
      let weight = 0;
      for (; to < count && batchIds[to] === id; to++) weight += batchWeights[to];
      samples[id] += to - from;
      weights[id] += weight;
      total += weight;
    }
    return total;
  }

  reserve(size: number): void {
    this.samples = withRoom(this.samples, size);
    this.weights = withRoom(this.weights, size);
  }

  trim(size: number): void {
    this.samples = this.samples.subarray(0, size);
    this.weights = this.weights.subarray(0, size);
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

/** Sums of 64-bit numbers, each as `high` × 2^32 + `low`. */
export class ExactSums {
  private low: Uint32Array;
  private high: Float64Array;

  constructor(first: Float64Array) {
    this.low = Uint32Array.from(first);
    this.high = first.map((sum) => Math.floor(sum / TWO_32));
  }

  add(id: number, low: number, high: number): void {
    this.low = withRoom(this.low, id + 1);
    this.high = withRoom(this.high, id + 1);
    const sum = this.low[id] + low;
    this.low[id] = sum;
    this.high[id] += high + (sum >= TWO_32 ? 1 : 0);
  }

  at(id: number): bigint {
    return (BigInt(this.high[id]) << 32n) + BigInt(this.low[id]);
  }
}
