import type { Addressing } from '../format/embeddedSymbols';
import { hasMagic, textOf } from '../io/bytes';
import { InputError } from '../io/errors';
import type { Image } from './image';
import type { Library } from './library';
import { SymbolTable } from './symbolTable';
import type { FrameRule } from './unwind/frameRule';

/** Packed folders hold this format, so every version of it must stay readable. docs/sharing.md describes it. */
const VERSION = 1;

interface PackedLibrary {
  path: string;
  buildId?: string;
  addressing: Addressing;
  bias: string;
  segments: [offset: number, address: string, size: number, isExecutable: boolean][];
  symbols: [address: string, size: number, name: string][];
  rules: [address: number, rule: FrameRule][];
}

export interface UsedNames {
  readonly library: Library;
  readonly image: Image;
  readonly symbols: Iterable<number>;
  readonly rules: Iterable<[number, FrameRule]>;
}

export function isPackedNames(head: Uint8Array): boolean {
  return hasMagic(head, '{"perflensNames":');
}

export function packNames(used: readonly UsedNames[]): string {
  const libraries = used.map(
    ({ library: { path, buildId }, image, symbols, rules }): PackedLibrary => ({
      path,
      buildId,
      addressing: image.addressing,
      bias: String(image.bias),
      segments: image.segments.map(({ offset, address, memorySize, isExecutable }) => [
        offset,
        String(address),
        memorySize,
        isExecutable,
      ]),
      symbols: Array.from(symbols, (index) => image.table.at(index)).map(({ address, size, name }) => [
        String(address),
        size,
        name,
      ]),
      rules: [...rules],
    }),
  );
  return JSON.stringify({ perflensNames: VERSION, libraries });
}

export function packedKey({ path, buildId }: Pick<Library, 'path' | 'buildId'>): string {
  return `${buildId ?? ''} ${path}`;
}

function checked(rule: FrameRule): FrameRule {
  const isCode = (bytes: readonly number[] = []): boolean => bytes.every(Number.isInteger);
  const isSound =
    [rule.cfaRegister, rule.cfaOffset, rule.returnRegister].every(Number.isInteger) &&
    isCode(rule.cfaExpression) &&
    rule.saved.every(
      ({ register, how, value, expression }) => [register, how, value].every(Number.isInteger) && isCode(expression),
    );
  if (!isSound) throw new InputError('one of its unwinding rules is damaged');
  return rule;
}

/** The images, by `packedKey`. */
export function unpackNames(bytes: Uint8Array): [string, Image][] {
  const { perflensNames, libraries } = JSON.parse(textOf(bytes)) as {
    perflensNames: number;
    libraries: PackedLibrary[];
  };
  if (perflensNames !== VERSION) throw new InputError('it was packed by a newer Perflens');
  return libraries.map((library) => [
    packedKey(library),
    {
      table: SymbolTable.of(
        library.symbols.map(([address, size, name]) => ({ address: BigInt(address), size, name: String(name) })),
      ),
      addressing: library.addressing,
      bias: BigInt(library.bias),
      segments: library.segments.map(([offset, address, size, isExecutable]) => ({
        offset,
        address: BigInt(address),
        fileSize: size,
        memorySize: size,
        isExecutable,
      })),
      files: [],
      rules: new Map(library.rules.map(([address, rule]) => [address, checked(rule)])),
    },
  ]);
}
