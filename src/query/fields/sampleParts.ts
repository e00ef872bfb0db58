import { READ_FORMAT } from '../../format/attr';
import { branchWords } from '../../format/fieldWords';
import type { SampleCursor } from '../../format/sampleCursor';
import type { Recording } from '../../recording/recording';
import type { RecordGroup } from '../../recording/recordStore';
import type { PlacedRegister } from '../../recording/registers';
import { stackWord, stackWordBytes } from './recordFields';

// The parts of a located sample that both the inspector and the export decode.

export function registerValue(cursor: SampleCursor, { at, qwords }: PlacedRegister): bigint {
  let value = 0n;
  for (let qword = qwords - 1; qword >= 0; qword--) value = (value << 64n) | cursor.u64(at + 8 * qword);
  return value;
}

export function countersOf(
  { events, parts }: Recording,
  cursor: SampleCursor,
): { event?: string; value: bigint; enabled?: bigint; running?: bigint }[] {
  const { readFormat } = cursor.attr;
  const enabled = readFormat & READ_FORMAT.enabled ? cursor.u64(cursor.readAt + 8) : undefined;
  const running =
    readFormat & READ_FORMAT.running ? cursor.u64(cursor.readAt + (enabled === undefined ? 8 : 16)) : undefined;
  return Array.from({ length: cursor.readCount }, (_, i) => {
    const idAt = cursor.counterIdAt(i);
    const event =
      readFormat & READ_FORMAT.id
        ? parts.reader.events.withId(cursor.low(idAt), cursor.high(idAt))
        : events.find((each) => each.cursor === cursor);
    return { event: event?.name, value: cursor.u64(cursor.counterValueAt(i)), enabled, running };
  });
}

export function branchesOf(cursor: SampleCursor): { from: bigint; to: bigint; flags: string }[] {
  return Array.from({ length: cursor.branchCount }, (_, i) => ({
    from: cursor.branch(i, 'from'),
    to: cursor.branch(i, 'to'),
    flags: branchWords(cursor.branch(i, 'flags'), cursor.little),
  }));
}

export function stackCopyOf(cursor: SampleCursor): bigint[] {
  return Array.from({ length: Math.floor(cursor.stackLength / stackWordBytes(cursor)) }, (_, i) =>
    stackWord(cursor, i),
  );
}

export async function recordOf({ parts }: Recording, row: number): Promise<RecordGroup> {
  return (await parts.store.groups(Uint32Array.of(row)).next()).value;
}
