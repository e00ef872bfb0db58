import { getOrCreate } from '../../columns/arrays';
import { DUMPS } from '../../format/attr';
import type { SampleCursor } from '../../format/sampleCursor';
import type { Task } from '../../io/task';
import type { PerfEvent } from '../../recording/events';
import type { PlacedRegister } from '../../recording/registers';
import { decimalOfWords, hex, hexOfWords, printable } from '../../values/format';
import type { Analysis } from '../analysis';
import { stackWordBytes, traceValue } from '../recordFields';
import { branchesOf, countersOf } from '../views/sampleParts';
import { encode, type TextSink } from './textSink';

/** JSON that is also safe to print on a terminal. */
export function json(value: unknown): string {
  return printable(JSON.stringify(value, (_, each) => (typeof each === 'bigint' ? String(each) : each)));
}

const QUOTE = 0x22;
const MAX_REMEMBERED = 100_000;

function remembered<K>(make: (key: K) => string): (key: K) => Uint8Array {
  const known = new Map<K, Uint8Array>();
  return (key) => {
    if (known.size > MAX_REMEMBERED) known.clear();
    return known.get(key) ?? getOrCreate(known, key, () => encode(make(key)));
  };
}

function writeRegister(sink: TextSink, cursor: SampleCursor, { at, qwords }: PlacedRegister): void {
  let top = at + 8 * (qwords - 1);
  while (top > at && (cursor.low(top) | cursor.high(top)) === 0) top -= 8;
  sink.hex(cursor.low(top), cursor.high(top));
  for (let next = top - 8; next >= at; next -= 8) sink.hexDigits(cursor.low(next), cursor.high(next));
}

/** Every field of each sample, one object to a line. docs/command-line.md lists the keys. */
export async function writeSamplesAsJson(
  analysis: Analysis,
  rows: Uint32Array,
  sink: TextSink,
  task: Task,
): Promise<void> {
  const { recording, names, locations, stacks, catalog } = analysis;
  const { contexts, samples, traces } = recording;
  const { sites } = await analysis.callTree(task);
  const named = (location: number): { sym?: string; dso?: string } => ({
    sym: names.perfName(location),
    dso: names.path(names.functionOf[location]) || undefined,
  });
  const members = (object: object): string => json(object).slice(1, -1).replace(/^./, ',$&');
  const contextText = remembered((context: number) => {
    const { fields } = recording.events[contexts.owner(context)].attr;
    const task = fields.has('TID') && { pid: contexts.pid(context), tid: contexts.tid(context) };
    return json({
      event: recording.events[contexts.event(context)].name,
      ...task,
      cpu: fields.has('CPU') ? contexts.cpu(context) : undefined,
    }).slice(0, -1);
  });
  const commText = remembered((comm: number) =>
    members({ comm: recording.threadNames.names.strings[comm] || undefined }),
  );
  const leafText = remembered((location: number) => members(named(location)));
  const frameText = remembered((location: number) =>
    json({ ip: hex(locations.address(location)), ...named(location) }),
  );
  const keyText = remembered((name: string) => `"${name}":"`);
  const fields = [...analysis.fields.values()].filter(({ isList, key }) => !isList && !key.startsWith('field.'));
  const readers = new Map(recording.events.map((event) => [event, fields.map((field) => field.readerFor(event))]));
  const words = new Uint32Array(2);

  function writeRest(owner: PerfEvent, cursor: SampleCursor): void {
    readers.get(owner)?.forEach((read, i) => {
      const { key, style, dictionary } = fields[i];
      if (read?.(words, 0))
        sink.text(
          `,"${key}":${json(dictionary?.strings[words[0]] ?? (style === 'hex' ? hexOfWords(words[0], words[1]) : decimalOfWords(words[0], words[1], false)))}`,
        );
    });
    if (owner.format && cursor.rawAt >= 0) {
      const values = owner.format.fields.map((field) => {
        const value = traceValue(owner, field);
        return [
          field.name,
          typeof value !== 'bigint'
            ? value
            : field.kind === 'pointer'
              ? hex(value)
              : field.size < 8
                ? Number(value)
                : value,
        ];
      });
      sink.text(members({ fields: Object.fromEntries(values) }));
    }
    if (cursor.readCount > 0) sink.text(members({ read: countersOf(recording, cursor) }));
    if (cursor.branchCount > 0)
      sink.text(
        members({
          branches: branchesOf(cursor).map(({ from, to, flags }) => ({ from: hex(from), to: hex(to), flags })),
        }),
      );
    const wordBytes = stackWordBytes(cursor);
    for (let at = cursor.stackAt; at + wordBytes <= cursor.stackAt + cursor.stackLength; at += wordBytes) {
      sink.ascii(at === cursor.stackAt ? ',"stack_copy":["' : '","');
      if (wordBytes === 8) sink.hex(cursor.low(at), cursor.high(at));
      else sink.hex(cursor.view.getUint32(at, cursor.little), 0);
    }
    if (cursor.stackLength >= wordBytes) sink.ascii('"]');
  }

  function writeSample(row: number, cursor: SampleCursor): void {
    const site = sites.ofRow[row];
    sink.raw(contextText(samples.context[row]));
    if (cursor.tidOffset) sink.raw(commText(recording.comm(row)));
    if (cursor.timeOffset)
      sink.ascii(`,"time":"${decimalOfWords(samples.timeLow[row], samples.timeHigh[row], false)}"`);
    sink.ascii(`,"period":"${decimalOfWords(samples.periodLow[row], samples.periodHigh[row], false)}"`);
    if (cursor.ipOffset) {
      sink.ascii(',"ip":"');
      sink.hex(traces.ipLow(samples.trace[row]), traces.ipHigh(samples.trace[row]));
      sink.byte(QUOTE);
      sink.raw(leafText(sites.leaf(site)));
    }
    for (const dump of DUMPS) {
      const registers = catalog.placed(cursor[dump]);
      for (let i = 0; i < registers.length; i++) {
        sink.ascii(i === 0 ? `,"${dump}":{` : '",');
        sink.raw(keyText(registers[i].name));
        writeRegister(sink, cursor, registers[i]);
      }
      if (registers.length > 0) sink.ascii('"}');
    }
    const frames = stacks.frames(sites.stack(site));
    for (let i = 0; i < frames.length; i++) {
      sink.ascii(i === 0 ? ',"stack":[' : ',');
      sink.raw(frameText(frames[i]));
    }
    if (frames.length > 0) sink.ascii(']');
    writeRest(recording.ownerOf(row), cursor);
    sink.ascii('}\n');
  }

  let done = 0;
  for await (const group of recording.parts.store.groups(rows)) {
    for (let i = 0; i < group.rows.length; i++) {
      writeSample(group.rows[i], recording.locate(group, i));
      const flushing = sink.flushIfFull();
      if (flushing) await Promise.all([flushing, task.step('Exporting', done + i, rows.length)]);
    }
    done += group.rows.length;
  }
}
