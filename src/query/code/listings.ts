import { abiOf, architectureOfElf } from '../../arch';
import type { InstructionSet } from '../../arch/types';
import { disassemble, type Instruction } from '../../symbols/disassembly/disassemble';
import { LineTable, readLineSections } from '../../symbols/disassembly/lineTable';
import { addressInImage, type Image } from '../../symbols/image';
import type { Mapping } from '../../symbols/library';
import { hex } from '../../values/words';
import type { Analysis } from '../analysis';
import { TARGET, targetOf } from './operands';

/** The instructions around a location: its whole function, where that is known and not too long. */
export interface Listing {
  readonly instructions: Instruction[];
  /** The address that the image knows the location by. */
  readonly address: bigint;
  /** The index of the instruction there, or -1. */
  readonly at: number;
  /** Where its function starts, if it has a symbol. */
  readonly origin?: bigint;
  readonly mapping: Mapping;
  readonly image: Image;
  readonly set: InstructionSet;
  readonly wordBytes: number;
}

const MAX_FUNCTION_BYTES = 2 ** 17;
const BYTES_WITHOUT_FUNCTION = 256;

/** From the first address that is near the hottest, which comes first, to past the last. */
function stretchAround(addresses: readonly bigint[]): { address: bigint; size: number } {
  const distances = addresses
    .map((each) => Number(each - addresses[0]))
    .filter((distance) => Math.abs(distance) < MAX_FUNCTION_BYTES / 2)
    .sort((a, b) => a - b);
  const [first, last] = [distances[0], distances[distances.length - 1]];
  return { address: addresses[0] + BigInt(first), size: last - first + BYTES_WITHOUT_FUNCTION };
}

/** `+0x20` in a function, and else the address that objdump shows. */
export function placeIn({ origin }: Listing, address: bigint): string {
  return origin === undefined ? hex(address) : `+${hex(address - origin)}`;
}

/** Disassembles the code of a recording's binaries on demand. */
export class Listings {
  private readonly functions = new Map<string, Promise<Instruction[]>>();
  private readonly lineTables = new Map<Image, Promise<LineTable | undefined>>();

  constructor(private readonly analysis: Analysis) {}

  /** Undefined without the binary, or for an architecture that the disassembler lacks. `others` are locations in the same function. */
  async at(location: number, others: readonly number[] = []): Promise<Listing | undefined> {
    const { locations, names } = this.analysis;
    const mapping = locations.mapping(location);
    const image = mapping && (await names.bind(mapping.library)).image;
    const binary = image?.files.find((elf) => elf.hasCode);
    const set = binary && abiOf(architectureOfElf(binary.machine), binary.wordBytes === 4)?.instructions;
    if (!mapping || !image || !binary || !set) return undefined;
    const [address, ...otherAddresses] = [location, ...others].map((each) =>
      addressInImage(image, locations.mapping(each) ?? mapping, locations.address(each)),
    );
    const index = image.table.find(address);
    const symbol = index < 0 ? undefined : image.table.at(index);
    const anchors = [address, ...otherAddresses];
    const { address: start, size } = symbol && symbol.size <= MAX_FUNCTION_BYTES ? symbol : stretchAround(anchors);
    const decode = async (anchors: bigint[]): Promise<Instruction[]> => {
      const isThumb = image.thumbStarts?.has(symbol?.address ?? -1n) ?? false;
      return disassemble({
        bytes: await binary.bytesAt(start, size),
        address: start,
        set,
        little: binary.little,
        isThumb,
        anchors: anchors.map((each) => Number(each - start)).filter((each) => each >= 0),
      });
    };
    let instructions = await this.functions.getOrInsertComputed(`${mapping.library.id} ${start} ${size}`, () =>
      decode([]),
    );
    const decoded = new Set(instructions.flatMap((each) => (each.mnemonic === '.byte' ? [] : [each.address])));
    if (!anchors.every((each) => decoded.has(each))) instructions = await decode(anchors);
    const at = instructions.findIndex((each) => each.address === address);
    return instructions.length > 0
      ? { instructions, address, at, origin: symbol?.address, mapping, image, set, wordBytes: binary.wordBytes }
      : undefined;
  }

  /** An instruction's operands, with the target of a jump or call as a place in the listing, or by name. */
  async operandText(listing: Listing, instruction: Instruction): Promise<string> {
    const { operands } = instruction;
    const target = targetOf(instruction, listing.set);
    if (target === undefined) return operands;
    const symbol = await this.analysis.names.lookUp(listing.mapping, 0n, target);
    if (!symbol)
      return listing.set.relativeJumps?.test(instruction.mnemonic) ? operands.replace(TARGET, hex(target)) : operands;
    const isWithin = symbol.offset > 0 && target - BigInt(symbol.offset) === listing.origin;
    return operands.replace(
      TARGET,
      () => (isWithin ? '' : symbol.name) + (symbol.offset > 0 ? `+${hex(symbol.offset)}` : ''),
    );
  }

  lines(image: Image): Promise<LineTable | undefined> {
    return this.lineTables.getOrInsertComputed(image, async () => {
      const sections = await readLineSections(image.files);
      return sections && new LineTable(sections);
    });
  }
}
