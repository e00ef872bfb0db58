import { abiOf, rolesOf, spelling } from '../../arch';
import type { BitField } from '../../arch/types';
import { DUMPS, type Dump, EVENT_TYPE } from '../../format/attr';
import { ABI_32 } from '../../format/dumpCursor';
import { MODE } from '../../format/recordTypes';
import type { SampleCursor } from '../../format/sampleCursor';
import type { RegisterKind } from '../../recording/registers';
import type { LaneType } from '../../values/lanes';
import type { Analysis } from '../analysis';
import { registerValue } from '../fields/sampleParts';
import { guessLaneType } from '../registers/laneTypes';

export interface RegisterDetail {
  readonly kind: RegisterKind;
  readonly name: string;
  /** How an expression names it. */
  readonly source: string;
  /** A 32-bit task's own name; empty if the register means nothing to it. */
  readonly taskName?: string;
  readonly index: number;
  readonly qwords: number;
  readonly value: bigint;
  /** In the thread's previous sample. */
  readonly previous?: bigint;
  readonly roles: string[];
  readonly bitFields?: readonly BitField[];
  /** The register whose value this one repeats, for want of a slot of its own. */
  readonly copyOf?: string;
  readonly isFloat?: boolean;
  /** The kernel wrote ones in place of a register that it had not saved. */
  readonly isUnsaved?: boolean;
  readonly laneType?: LaneType;
  pointer?: string;
}

export interface DumpDetail {
  readonly dump: Dump;
  readonly wordBytes: number;
  /** Empty where the event asks for the dump and this sample has none. */
  readonly registers: RegisterDetail[];
}

const SOFTWARE_EVENTS: number[] = [EVENT_TYPE.software, EVENT_TYPE.tracepoint, EVENT_TYPE.breakpoint];

export function dumpsOf(
  { catalog, recording }: Analysis,
  row: number,
  cursor: SampleCursor,
  before: readonly DumpDetail[] = [],
): DumpDetail[] {
  const { architecture } = catalog;
  const inKernel = recording.spots.mode(recording.samples.spot[row]) === MODE.kernel;
  const asked = DUMPS.filter((dump) => cursor.attr.fields.has(dump === 'intr' ? 'REGS_INTR' : 'REGS_USER'));
  return asked.map((dump) => {
    // The ABI is the task's: in the kernel, a 32-bit task's intr dump holds the 64-bit kernel's registers.
    const placed = catalog.placed(cursor[dump]);
    const isNarrowKernel = !/64|s390x/.test(recording.parts.features.archName ?? '64');
    const is32Bit = (cursor[dump].abi & ABI_32) !== 0 && (dump === 'user' || !inKernel || isNarrowKernel);
    const abi = abiOf(architecture, is32Bit);
    const earlier = before.find((each) => each.dump === dump)?.registers;
    // The user registers are those of the interrupt only where it came in user mode.
    const isOfPmu = !SOFTWARE_EVENTS.includes(cursor.attr.type) && (dump === 'intr' || !inKernel);
    const copies = new Map(architecture?.sharedSlots?.map(([own, other]) => (isOfPmu ? [other, own] : [own, other])));
    const registers = placed.map((register): RegisterDetail => {
      const { kind, name, index, qwords } = register;
      const value = registerValue(cursor, register);
      const isScalar = kind === 'scalar';
      const words = Uint32Array.from({ length: 2 * qwords }, (_, i) =>
        Number(BigInt.asUintN(32, value >> BigInt(32 * i))),
      );
      return {
        kind,
        name,
        index,
        qwords,
        value,
        source: (asked.length > 1 && dump === 'user' ? 'user.' : '') + spelling(name),
        taskName: isScalar && is32Bit && abi?.taskNames && !isNarrowKernel ? (abi.taskNames[index] ?? '') : undefined,
        previous: earlier?.find((each) => each.name === name)?.value,
        roles: isScalar && abi ? rolesOf(abi, index) : [],
        bitFields: copies.has(name) ? undefined : architecture?.bitFields[name],
        copyOf: copies.get(name),
        isFloat: architecture?.floats?.test(name),
        isUnsaved:
          isScalar &&
          dump === 'user' &&
          inKernel &&
          value === 2n ** 64n - 1n &&
          architecture?.unsavedAsOnes?.includes(index),
        laneType: kind === 'vector' ? guessLaneType(words) : undefined,
      };
    });
    const fits = registers.every(
      ({ kind, value, taskName }) => kind !== 'scalar' || taskName === '' || value >> 32n === 0n,
    );
    return { dump, wordBytes: is32Bit && fits ? 4 : 8, registers };
  });
}
