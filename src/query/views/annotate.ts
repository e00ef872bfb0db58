import { spelling } from '../../arch';
import { heaviest } from '../../columns/ranking';
import { baseName } from '../../io/bytes';
import type { Task } from '../../io/task';
import { addressInImage } from '../../symbols/image';
import { isInKernel, type Mapping } from '../../symbols/library';
import { quoted } from '../../values/clauses';
import type { LaneType } from '../../values/lanes';
import { hex } from '../../values/words';
import type { Analysis } from '../analysis';
import { type Listing, placeIn } from '../code/listings';
import { laneTypeOf, type Operand, operandsOf } from '../code/operands';
import { GroupCounts } from '../groups/groupCounts';
import { Groups } from '../groups/grouping';
import { type Amount, Tally } from '../groups/tally';
import { type BreakdownRow, placesOf } from '../registers/breakdown';
import type { Selection } from '../selection/selector';

export interface AnnotatedInstruction extends Amount {
  readonly offset: string;
  readonly mnemonic: string;
  readonly operands: string;
  readonly source?: string;
  readonly clause?: string;
  /** The most frequent values of the registers that it reads; none where no value has a notable share. */
  readonly values: { readonly name: string; readonly distinct: number; readonly top: BreakdownRow['values'] }[];
}

/** One function of a name. Overloads, generics and static functions give a name several. */
export interface Body {
  /** Its library, and its address there. */
  readonly title: string;
  readonly instructions: AnnotatedInstruction[];
}

export interface Annotation {
  readonly bodies: Body[];
  readonly whole: Amount;
  /** Samples at instructions that are not listed. */
  readonly leftOut: number;
  /** Why there are no instructions, if there are none. */
  readonly missing?: string;
}

const MAX_BODIES = 8;
/** The bits of an address that are the same in every process. */
const PAGE_MASK = 0xfffn;
/** Each costs a pass over the function's samples. Sixteen registers have this many names. */
const MAX_INPUTS = 64;
const TOP_VALUES = 2;
const NOTABLE_SHARE = 0.01;

export async function annotate(
  analysis: Analysis,
  { selection, label }: { selection: Selection; label: string },
  task: Task,
): Promise<Annotation> {
  const { names, locations, listings, recording } = analysis;
  const leaves = await analysis.leaves(task);
  const wanted = names.labels.strings.indexOf(label);
  const labelled = (await analysis.selector.profile(selection, task)).rows.filter(
    (row) => names.labelId(names.functionOf[leaves[row]]) === wanted,
  );
  const tally = new Tally(locations.count);
  for (const row of labelled) tally.add(leaves[row], recording.weights[row]);
  const sampled = tally.top(locations.count);
  const groups = Map.groupBy(sampled, (location) => bodyKey(analysis, location));
  const bodies: Body[] = [];
  for (const members of groups.values()) {
    if (bodies.length === MAX_BODIES) break;
    const listing = await listings.at(members[0], members);
    if (!listing) continue;
    const isMember = new Set(members);
    const rows = labelled.filter((row) => isMember.has(leaves[row]));
    bodies.push({
      title: `${baseName(listing.mapping.library.path)} at ${hex(listing.instructions[0].address)}`,
      instructions: await annotateBody(
        analysis,
        { listing, members, rows, tally, hasNamesakes: groups.size > 1 },
        task,
      ),
    });
  }
  const whole = tally.total();
  const listed = bodies.flatMap(({ instructions }) => instructions).reduce((sum, { samples }) => sum + samples, 0);
  return {
    bodies,
    whole,
    leftOut: whole.samples - listed,
    missing: bodies.length > 0 ? undefined : whyMissing(analysis, sampled[0]),
  };
}

function bodyKey({ locations, names }: Analysis, location: number): string {
  const mapping = locations.mapping(location);
  const symbol = mapping && names.symbolAt(mapping, locations.address(location));
  return `${mapping?.library.id} ${symbol?.index}`;
}

function whyMissing({ locations, names }: Analysis, hottest: number | undefined): string {
  if (hottest === undefined) return 'No selected sample was taken in this function itself.';
  const library = locations.mapping(hottest)?.library;
  return library && names.bindings.get(library)?.image?.files.some((elf) => elf.hasCode)
    ? 'The disassembler does not know this architecture.'
    : `Add the binary ${baseName(library?.path ?? '')} under Symbols to see its instructions.`;
}

/** The expression for as much of a register as the operand stands for. */
function sourceOf({ register, written, bits }: Operand, laneType: LaneType = 'u64'): string {
  if (register.kind === 'vector') return `${written}.${laneType}`;
  return bits ? `${spelling(register.name)} & ${hex(2 ** bits - 1)}` : spelling(register.name);
}

interface SampledBody {
  readonly listing: Listing;
  /** Its sampled locations, and their rows. */
  readonly members: readonly number[];
  readonly rows: Uint32Array;
  /** By location. */
  readonly tally: Tally;
  readonly hasNamesakes: boolean;
}

async function annotateBody(
  analysis: Analysis,
  { listing, members, rows, tally, hasNamesakes }: SampledBody,
  task: Task,
): Promise<AnnotatedInstruction[]> {
  const { names, locations, listings, catalog, recording } = analysis;
  const { instructions, image, set } = listing;
  const byAddress = new Map<bigint, Amount & { code: string; ip: bigint }>();
  for (const location of members) {
    const address = addressInImage(image, locations.mapping(location) as Mapping, locations.address(location));
    const amount = byAddress.getOrInsertComputed(address, () => ({
      samples: 0,
      weight: 0,
      code: names.describe(location),
      ip: locations.address(location),
    }));
    amount.samples += tally.samples[location];
    amount.weight += tally.weights[location];
  }
  // The user dump is not the state of a kernel instruction.
  const isKernel = isInKernel((locations.mapping(members[0]) as Mapping).library);
  const inputs = instructions.map((instruction) =>
    (byAddress.has(instruction.address) ? operandsOf(instruction, set, catalog) : [])
      .filter(({ isRead, register }) => isRead && (!isKernel || register.dumps.has('intr')))
      .map((operand) => ({ name: operand.written, source: sourceOf(operand, laneTypeOf(instruction, set)) })),
  );
  const tops = new Map<string, Map<string | undefined, BreakdownRow>>();
  const weights = Float64Array.from(instructions, ({ address }) => byAddress.get(address)?.weight ?? 0);
  const sources = heaviest(weights, byAddress.size).flatMap((i) => inputs[i].map(({ source }) => source));
  for (const source of [...new Set(sources)].slice(0, MAX_INPUTS)) {
    const groups = await Groups.of(analysis, rows, ['code', source], task);
    const places = await placesOf(new GroupCounts(recording, groups), byAddress.size, task);
    tops.set(source, new Map(places.rows.map((row) => [row.text, row])));
  }
  const start = instructions[0].address;
  const lineAt = (await listings.lines(image))?.linesIn(
    Number(start),
    Number(instructions[instructions.length - 1].address) + 1,
  );
  return Array.fromAsync(instructions, async (instruction, i) => {
    const { samples = 0, weight = 0, code, ip = 0n } = byAddress.get(instruction.address) ?? {};
    const line = lineAt?.(Number(instruction.address));
    const values = inputs[i].flatMap(({ name, source }) => {
      const { values: all, distinct = 0 } = tops.get(source)?.get(code) ?? {};
      const isNotable = (value: Amount): boolean =>
        distinct <= TOP_VALUES || (value.samples > 1 && value.weight >= NOTABLE_SHARE * weight);
      return all ? [{ name, distinct, top: all.filter(isNotable).slice(0, TOP_VALUES) }] : [];
    });
    return {
      offset: placeIn(listing, instruction.address),
      mnemonic: instruction.mnemonic,
      operands: await listings.operandText(listing, instruction),
      samples,
      weight,
      values,
      source: line ? `${baseName(line.file)}:${line.line}` : lineAt && 'no line',
      clause:
        code && `code == ${quoted(code)}${hasNamesakes ? ` and ip & ${hex(PAGE_MASK)} == ${hex(ip & PAGE_MASK)}` : ''}`,
    };
  });
}
