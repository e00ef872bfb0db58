import { PbfReader } from 'pbf';
import type { Reader } from '../io/reader';

export interface NamedRange {
  readonly address: bigint;
  readonly size: number;
  readonly name: string;
}

/** How a sampled address becomes one of a symbol table's: as it is, from its file offset, or from the mapping's start. */
export type Addressing = 'absolute' | 'file' | 'mapping';

/** The symbols that simpleperf or hiperf stored for one file. */
export interface EmbeddedSymbols {
  readonly path: string;
  readonly addressing: Addressing;
  /** Added to the offset. */
  readonly bias: bigint;
  readonly symbols: NamedRange[];
}

const KIND = { kernel: 0, module: 1, elf: 2, dex: 3, symbolMap: 4 };
const NOT_KNOWN = 2n ** 64n - 1n;

export function simpleperfFile(
  path: string,
  kind: number,
  lowest: bigint,
  offset: bigint | undefined,
  symbols: NamedRange[],
): EmbeddedSymbols {
  if (kind === KIND.kernel || kind === KIND.symbolMap) return { path, addressing: 'absolute', bias: 0n, symbols };
  if (kind === KIND.dex) return { path, addressing: 'file', bias: 0n, symbols };
  const known = offset === NOT_KNOWN ? undefined : offset;
  const addressing = kind === KIND.elf && known !== undefined ? 'file' : 'mapping';
  return { path, addressing, bias: lowest - (known ?? 0n), symbols };
}

export function readSimpleperfFiles(section: Reader): EmbeddedSymbols[] {
  return section.untilEnd(() => {
    const reader = section.part(section.u32());
    const [path, kind, lowest] = [reader.text(), reader.u32(), reader.u64()];
    const symbols = reader.list(() => ({ address: reader.u64(), size: reader.u32(), name: reader.text() }));
    return simpleperfFile(
      path,
      kind,
      lowest,
      kind !== KIND.dex && reader.left >= 8 ? reader.u64() : undefined,
      symbols,
    );
  });
}

export function readSimpleperfFiles2(section: Reader): EmbeddedSymbols[] {
  return section.untilEnd(() => {
    const bytes = section.bytes(section.u32());
    const message = new PbfReader(bytes);
    // The library gives numbers, and kernel addresses need all 64 bits.
    const u64 = (): bigint => {
      const start = message.pos;
      message.readVarint();
      return bytes.subarray(start, message.pos).reduceRight((value, byte) => (value << 7n) | BigInt(byte & 127), 0n);
    };
    const fields = (read: (tag: number) => void): void => {
      message.readFields(read, undefined, Math.min(bytes.length, message.readVarint() + message.pos));
    };
    const file = { path: '', kind: 0, lowest: 0n, offset: 0n, symbols: [] as NamedRange[] };
    message.readFields((tag) => {
      if (tag === 1) file.path = message.readString();
      else if (tag === 2) file.kind = message.readVarint();
      else if (tag === 3) file.lowest = u64();
      else if (tag === 4) {
        const symbol = { address: 0n, size: 0, name: '' };
        fields((inner) => {
          if (inner === 1) symbol.address = u64();
          else if (inner === 2) symbol.size = message.readVarint();
          else if (inner === 3) symbol.name = message.readString();
        });
        file.symbols.push(symbol);
      } else if (tag === 6 || tag === 7) {
        fields((inner) => {
          if (inner === 1) file.offset = u64();
        });
      }
    }, undefined);
    return simpleperfFile(file.path, file.kind, file.lowest, file.offset, file.symbols);
  });
}

export function readHiperfSymbols(reader: Reader): EmbeddedSymbols[] {
  return reader.list(() => {
    const [path, kind, textAddress, textOffset] = [reader.sizedText(), reader.u32(), reader.u64(), reader.u64()];
    reader.sizedText();
    const symbols = reader.list(() => ({ address: reader.u64(), size: reader.u32(), name: reader.sizedText() }));
    if (kind === KIND.kernel || kind === KIND.module) return { path, addressing: 'absolute', bias: 0n, symbols };
    return { path, addressing: 'file', bias: textAddress === NOT_KNOWN ? 0n : textAddress - textOffset, symbols };
  });
}
