import type { DumpCursor } from '../../format/dumpCursor';
import type { SampleCursor } from '../../format/sampleCursor';
import type { Task } from '../../io/task';
import type { PerfEvent } from '../../recording/events';
import type { RegisterCatalog } from '../../recording/registers';
import { EMPTY_STACK } from '../../recording/stacks';
import { json } from '../../values/escape';
import { decimalOfWords, hex, hexOfWords } from '../../values/words';
import type { Analysis } from '../analysis';
import { stackWordBytes, traceValue } from '../fields/recordFields';
import { branchesOf, countersOf } from '../fields/sampleParts';
import { encode, Label, type TextSink } from './textSink';

const bigintAsText = (_: string, value: unknown): unknown => (typeof value === 'bigint' ? String(value) : value);

const QUOTE = 0x22;
const MAX_REMEMBERED_BYTES = 2 ** 26;

function remembered<K>(make: (key: K) => string): (key: K) => Uint8Array {
  const known = new Map<K, Uint8Array>();
  let bytes = 0;
  const add = (key: K): Uint8Array => {
    if (bytes > MAX_REMEMBERED_BYTES) {
      known.clear();
      bytes = 0;
    }
    const encoded = encode(make(key));
    known.set(key, encoded);
    bytes += 200 + encoded.length;
    return encoded;
  };
  return (key) => known.get(key) ?? add(key);
}

/** The registers of a dump, each with the text that goes before its value. Most samples of an event share one. */
type DumpTemplate = { readonly before: Label; readonly offset: number; readonly qwords: number }[];

const [TIME, PERIOD, IP, STACK, END_OF_DUMP] = [',"time":"', ',"period":"', ',"ip":"', ',"stack":[', '"}'].map(
  (text) => new Label(text),
);

/** A number that is the same for dumps whose registers lie alike. */
function shapeOf({ abi, vectorCount, vectorQwords, predicateCount, predicateQwords, request }: DumpCursor): number {
  const vectors = vectorCount && 256 * vectorQwords + vectorCount;
  const predicates = predicateCount && 256 * predicateQwords + predicateCount;
  return abi + (request.layout === 'C' ? 8 : 0) + 16 * (vectors + 2 ** 16 * predicates);
}

function dumpWriter(catalog: RegisterCatalog, sink: TextSink): (cursor: SampleCursor, dump: DumpCursor) => void {
  const templates = new Map<DumpCursor, Map<number, DumpTemplate>>();
  const addTemplate = (dump: DumpCursor): DumpTemplate => {
    const template = catalog.placed(dump).map(({ name, at, qwords }, i) => ({
      before: new Label(`${i === 0 ? `,"${dump.dump}":{` : '",'}"${name}":"`),
      offset: at - dump.valuesAt,
      qwords,
    }));
    templates.getOrInsertComputed(dump, () => new Map()).set(shapeOf(dump), template);
    return template;
  };
  return (cursor, dump) => {
    if (dump.abi !== 0)
      writeRegisters(sink, cursor, dump.valuesAt, templates.get(dump)?.get(shapeOf(dump)) ?? addTemplate(dump));
  };
}

function writeRegisters(
  sink: TextSink,
  { view, lowHalf, highHalf, little }: SampleCursor,
  valuesAt: number,
  template: DumpTemplate,
): void {
  for (let i = 0; i < template.length; i++) {
    const { before, offset, qwords } = template[i];
    const lowest = valuesAt + offset;
    sink.label(before);
    for (let at = lowest + 8 * (qwords - 1), isFirst = true; at >= lowest; at -= 8) {
      const low = view.getInt32(at + lowHalf, little);
      const high = view.getInt32(at + highHalf, little);
      if (!isFirst) sink.hexDigits(low, high);
      else if ((low | high) !== 0 || at === lowest) {
        sink.hex(low, high);
        isFirst = false;
      }
    }
  }
  if (template.length > 0) sink.label(END_OF_DUMP);
}

/** Every field of each sample, one object to a line. docs/command-line.md lists the keys. */
export async function writeSamplesAsJson(
  analysis: Analysis,
  rows: Uint32Array,
  sink: TextSink,
  task: Task,
): Promise<void> {
  const { recording, names, locations, stacks, catalog } = analysis;
  const { contexts, samples, spots } = recording;
  const [{ stacks: whole }, leaves] = [await analysis.callTree(task), await analysis.leaves(task)];
  const named = (location: number): { sym?: string; dso?: string } => ({
    sym: names.perfName(location),
    dso: names.path(names.functionOf[location]) || undefined,
  });
  const members = (object: object): string => json(object, bigintAsText).slice(1, -1).replace(/^./, ',$&');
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
  const frames = new Map<number, string>();
  const frameText = (location: number): string =>
    frames.getOrInsertComputed(location, () => json({ ip: hex(locations.address(location)), ...named(location) }));
  const topFrameText = remembered(frameText);
  const framesText = remembered((stack: number) => stacks.frames(stack).map(frameText).join());
  const writeDump = dumpWriter(catalog, sink);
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

  function writeCount(key: Label, low: number, high: number): void {
    sink.label(key);
    sink.decimal(low, high, false);
    sink.byte(QUOTE);
  }

  function writeStack(marked: number, leaf: number): void {
    const [stack, lacksLeaf] = [marked >> 1, marked & 1];
    if (stack === EMPTY_STACK && !lacksLeaf) return;
    sink.label(STACK);
    if (lacksLeaf) sink.raw(topFrameText(leaf));
    if (lacksLeaf && stack !== EMPTY_STACK) sink.ascii(',');
    sink.raw(framesText(stack));
    sink.ascii(']');
  }

  function writeSample(row: number, cursor: SampleCursor): void {
    sink.raw(contextText(samples.context[row]));
    if (cursor.tidOffset) sink.raw(commText(recording.comm(row)));
    if (cursor.timeOffset) writeCount(TIME, samples.timeLow[row], samples.timeHigh[row]);
    writeCount(PERIOD, samples.periodLow[row], samples.periodHigh[row]);
    if (cursor.ipOffset) {
      sink.label(IP);
      sink.hex(spots.ipLow(samples.spot[row]), spots.ipHigh(samples.spot[row]));
      sink.byte(QUOTE);
      sink.raw(leafText(leaves[row]));
    }
    writeDump(cursor, cursor.intr);
    writeDump(cursor, cursor.user);
    writeStack(whole.of(row), leaves[row]);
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
