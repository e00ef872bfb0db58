import { partitionPoint, TWO_32, withRoom } from '../columns/arrays';
import { orderByKeys } from '../columns/sort';
import type { NamedRange } from '../format/embeddedSymbols';
import { joinWords, splitWords } from '../values/format';

export const BINDING = { weak: 0, local: 1, global: 2 } as const;

/** Bounds a symbol that has no size; the kernel's last one would else take in the gap before the modules. */
export const LONGEST_FUNCTION = 2 ** 20;

/** How far back a symbol that encloses smaller ones is looked for. */
const MAX_NESTED = 16;

/** Named address ranges, sorted. Names are decoded only when asked for. */
export class SymbolTable {
  constructor(
    /** Pairs of a low and a high word. */
    private readonly starts: Uint32Array,
    private readonly sizes: Float64Array,
    readonly nameAt: (index: number) => string,
  ) {}

  static of(symbols: readonly NamedRange[]): SymbolTable {
    const builder = new SymbolTableBuilder();
    for (const { address, size } of symbols)
      builder.add(...splitWords(address), size, BINDING.global, LONGEST_FUNCTION);
    return builder.build((entry) => symbols[entry].name);
  }

  get length(): number {
    return this.sizes.length;
  }

  /** The index of the symbol that holds the address, or -1. */
  find(address: bigint): number {
    if (address < 0n) return -1;
    const [low, high] = [Number(address & 0xffffffffn), Number(address >> 32n)];
    const past = (i: number): number => (high - this.starts[2 * i + 1]) * TWO_32 + (low - this.starts[2 * i]);
    const last = partitionPoint(this.length, (i) => past(i) >= 0) - 1;
    for (let i = last; i >= 0 && i > last - MAX_NESTED; i--) if (past(i) < this.sizes[i]) return i;
    return -1;
  }

  startAt(index: number): bigint {
    return joinWords(this.starts[2 * index], this.starts[2 * index + 1]);
  }

  at(index: number): NamedRange {
    return { address: this.startAt(index), size: this.sizes[index], name: this.nameAt(index) };
  }
}

/** Chooses among aliases and sizes the symbols that have no size as perf does, so that both give the same names. */
export class SymbolTableBuilder {
  count = 0;
  private low = new Uint32Array(1024);
  private high = new Uint32Array(1024);
  private sizes = new Float64Array(1024);
  private bindings = new Uint8Array(1024);

  /** A symbol of size 0 reaches to the next one, but no further than `reach` bytes. */
  add(low: number, high: number, size: number, binding: number, reach: number): void {
    const entry = this.count++;
    if (entry === this.low.length) {
      this.low = withRoom(this.low, this.count);
      this.high = withRoom(this.high, this.count);
      this.sizes = withRoom(this.sizes, this.count);
      this.bindings = withRoom(this.bindings, this.count);
    }
    this.low[entry] = low;
    this.high[entry] = high;
    this.sizes[entry] = size || -reach;
    this.bindings[entry] = binding;
  }

  addressOf(entry: number): bigint {
    return joinWords(this.low[entry], this.high[entry]);
  }

  /** `nameOf` takes the ordinal of an `add` call. With `lastWins`, a later entry replaces one at the same address. */
  build(nameOf: (entry: number) => string, lastWins = false): SymbolTable {
    const { low, high, sizes, count } = this;
    const order = orderByKeys(low, high, count);
    const chosen: number[] = [];
    let best = -1;
    for (let i = 0; i < count; i++) {
      const entry = order[i];
      const next = order[i + 1];
      const gap = i + 1 < count ? (high[next] - high[entry]) * TWO_32 + low[next] - low[entry] : Infinity;
      if (sizes[entry] <= 0) sizes[entry] = Math.min(gap, -sizes[entry]);
      if (best < 0 || lastWins || this.isBetter(entry, best, nameOf)) best = entry;
      if (gap > 0) {
        chosen.push(best);
        best = -1;
      }
    }
    const starts = new Uint32Array(2 * chosen.length);
    const chosenSizes = new Float64Array(chosen.length);
    for (let i = 0; i < chosen.length; i++) {
      starts[2 * i] = low[chosen[i]];
      starts[2 * i + 1] = high[chosen[i]];
      chosenSizes[i] = sizes[chosen[i]];
    }
    return new SymbolTable(starts, chosenSizes, (index) => nameOf(chosen[index]));
  }

  private isBetter(entry: number, rival: number, nameOf: (entry: number) => string): boolean {
    const bySize =
      Math.sign(this.sizes[entry]) - Math.sign(this.sizes[rival]) || this.bindings[entry] - this.bindings[rival];
    if (bySize) return bySize > 0;
    const [name, rivalName] = [nameOf(entry), nameOf(rival)];
    return (rivalName.search(/[^_]|$/) - name.search(/[^_]|$/) || name.length - rivalName.length) > 0;
  }
}
