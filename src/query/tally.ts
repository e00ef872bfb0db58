import { heaviest, TWO_32, withRoom } from '../columns/arrays';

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

  /** Adds each row under its id in a column. */
  addRows(rows: Uint32Array, ids: Uint32Array | Uint8Array, weightOf: Uint32Array | Float64Array): void {
    const { samples, weights } = this;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      samples[ids[row]]++;
      weights[ids[row]] += weightOf[row];
    }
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
