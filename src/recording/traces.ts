import { TripleInterner } from '../columns/interner';
import { ChainTable } from './chains';

/**
 * A trace is what a sample says about code: its chain and its ip.
 * Addresses are named later, against the mappings of each sample's time.
 */
export class TraceTable {
  readonly chains = new ChainTable();
  private readonly traces = new TripleInterner();

  get count(): number {
    return this.traces.count;
  }

  /** Replaces each of `count` chains by its trace. */
  internAll(chains: Uint32Array, ipLow: Uint32Array, ipHigh: Uint32Array, count: number): void {
    this.traces.internAll(chains, ipLow, ipHigh, count);
  }

  chain(id: number): number {
    return this.traces.word(id, 0);
  }

  pid(id: number): number {
    return this.chains.pid(this.chain(id));
  }

  mode(id: number): number {
    return this.chains.mode(this.chain(id));
  }

  ipLow(id: number): number {
    return this.traces.word(id, 1) >>> 0;
  }

  ipHigh(id: number): number {
    return this.traces.word(id, 2) >>> 0;
  }
}
