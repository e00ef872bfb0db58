import { partitionPoint, TWO_32, withRoom } from '../columns/arrays';
import { orderByKeys } from '../columns/sort';
import type { NamedRange } from '../format/embeddedSymbols';
import { joinWords, splitWords } from '../values/words';

export const BINDING = { weak: 0, local: 1, global: 2 } as const;

/** Bounds a symbol that has no size; the kernel's last one would else take in the gap before the modules. */
export const LONGEST_FUNCTION = 2 ** 20;

/** How far back a symbol that encloses smaller ones is looked for. */
const MAX_NESTED = 16;

/** Symbols as a file lists them. An entry is the ordinal of an `add` call. */
export class SymbolList {
  count = 0;
  low: Uint32Array;
  high: Uint32Array;
  /** Minus the reach where the symbol has no size. */
  sizes: Float64Array;
  bindings: Uint8Array;
  /** By which the file's reader finds the name. */
  tags: Uint32Array;

  constructor(expected = 1024) {
    this.low = new Uint32Array(expected);
    this.high = new Uint32Array(expected);
    this.sizes = new Float64Array(expected);
    this.bindings = new Uint8Array(expected);
    this.tags = new Uint32Array(expected);
  }

  /** A symbol of size 0 reaches to the next one, but no further than `reach` bytes. */
  add(low: number, high: number, size: number, binding: number, reach: number, tag = 0): void {
    const entry = this.count++;
    if (entry === this.low.length) {
      this.low = withRoom(this.low, this.count);
      this.high = withRoom(this.high, this.count);
      this.sizes = withRoom(this.sizes, this.count);
      this.bindings = withRoom(this.bindings, this.count);
      this.tags = withRoom(this.tags, this.count);
    }
    this.low[entry] = low;
    this.high[entry] = high;
    this.sizes[entry] = size || -reach;
    this.bindings[entry] = binding;
    this.tags[entry] = tag;
  }

  addressOf(entry: number): bigint {
    return joinWords(this.low[entry], this.high[entry]);
  }
}

/**
 * Named address ranges. It chooses among aliases and sizes the symbols that have no size as perf does, so that both
 * give the same names. A profile needs few of a file's symbols, so that is done only for those that are looked up.
 */
export class SymbolTable {
  /** The entries by address. An index is a place in this. */
  private readonly order: Uint32Array;
  /** By the index after some aliases: the first of them, and the one that stands for them all. */
  private readonly aliases = new Map<number, { first: number; chosen: number }>();

  /** With `lastWins`, a later entry replaces one at the same address. */
  constructor(
    private readonly list: SymbolList,
    private readonly nameOf: (entry: number) => string,
    private readonly lastWins = false,
  ) {
    this.order = orderByKeys(list.low, list.high, list.count);
  }

  static of(symbols: readonly NamedRange[]): SymbolTable {
    const list = new SymbolList(symbols.length);
    for (const { address, size } of symbols) list.add(...splitWords(address), size, BINDING.global, LONGEST_FUNCTION);
    return new SymbolTable(list, (entry) => symbols[entry].name);
  }

  get length(): number {
    return this.order.length;
  }

  /** The index of the symbol that holds the address, or -1. */
  find(address: bigint): number {
    if (address < 0n) return -1;
    const [low, high] = [Number(address & 0xffffffffn), Number(address >> 32n)];
    let end = partitionPoint(this.length, (index) => this.distanceTo(index, low, high) >= 0);
    for (let nested = 0; end > 0 && nested < MAX_NESTED; nested++) {
      const { first, chosen } = this.aliasesBefore(end);
      if (this.distanceTo(chosen, low, high) < this.sizeAt(chosen)) return chosen;
      end = first;
    }
    return -1;
  }

  startAt(index: number): bigint {
    return this.list.addressOf(this.order[index]);
  }

  nameAt(index: number): string {
    return this.nameOf(this.order[index]);
  }

  /** The names of all symbols at the same address. */
  namesAt(index: number): string[] {
    let end = index + 1;
    while (this.gapAfter(end - 1) === 0) end++;
    const { first } = this.aliasesBefore(end);
    return Array.from({ length: end - first }, (_, i) => this.nameAt(first + i));
  }

  at(index: number): NamedRange {
    return { address: this.startAt(index), size: this.sizeAt(index), name: this.nameAt(index) };
  }

  private distanceTo(index: number, low: number, high: number): number {
    const entry = this.order[index];
    return (high - this.list.high[entry]) * TWO_32 + (low - this.list.low[entry]);
  }

  private gapAfter(index: number): number {
    const next = this.order[index + 1];
    return index + 1 < this.length ? this.distanceTo(index, this.list.low[next], this.list.high[next]) : Infinity;
  }

  private sizeAt(index: number): number {
    const size = this.list.sizes[this.order[index]];
    return size > 0 ? size : Math.min(this.gapAfter(index), -size);
  }

  private aliasesBefore(end: number): { first: number; chosen: number } {
    let first = end - 1;
    const hasAlias = (): boolean => first > 0 && this.gapAfter(first - 1) === 0;
    if (!hasAlias()) return { first, chosen: first };
    return this.aliases.getOrInsertComputed(end, () => {
      while (hasAlias()) first--;
      let chosen = first;
      for (let index = first + 1; index < end; index++)
        if (this.lastWins || this.isBetter(index, chosen)) chosen = index;
      return { first, chosen };
    });
  }

  private isBetter(index: number, rival: number): boolean {
    const { order, list } = this;
    const bySize =
      Math.sign(this.sizeAt(index)) - Math.sign(this.sizeAt(rival)) ||
      list.bindings[order[index]] - list.bindings[order[rival]];
    if (bySize) return bySize > 0;
    const [name, rivalName] = [this.nameAt(index), this.nameAt(rival)];
    return (rivalName.search(/[^_]|$/) - name.search(/[^_]|$/) || name.length - rivalName.length) > 0;
  }
}
