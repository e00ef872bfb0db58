import { withRoom } from '../columns/arrays';
import { TripleInterner } from '../columns/interner';
import { type Attr, type Dump, EVENT_TYPE, READ_FORMAT, type SimdRequest } from '../format/attr';
import { nameFromAttr } from '../format/eventNames';
import type { Features } from '../format/features';
import { tooManyEvents } from '../format/header';
import { SampleCursor } from '../format/sampleCursor';
import type { TracepointFormat } from '../format/tracingData';
import { LIMITS } from '../io/limits';
import { splitWords } from '../values/words';

/** What the samples showed about one dump of an event; the attr alone does not settle it. */
export interface DumpShape {
  /** Bit n is set if a sample had `abi` n. */
  abis: number;
  simd?: SimdRequest;
}

export class PerfEvent {
  name = '';
  format?: TracepointFormat = undefined;
  sampleCount = 0;
  readonly shapes: Record<Dump, DumpShape> = { intr: { abis: 0 }, user: { abis: 0 } };
  readonly periodWords: [number, number];
  /** Its samples carry counts by event id, and become a row for each. */
  readonly hasCounterRows: boolean;
  /** From an EVENT_UPDATE record. */
  updatedName?: string;

  constructor(
    readonly index: number,
    readonly attr: Attr,
    readonly cursor: SampleCursor,
  ) {
    this.periodWords = splitWords(attr.period);
    this.hasCounterRows = attr.fields.has('READ') && (attr.readFormat & READ_FORMAT.id) !== 0;
  }
}

/** The events of a file, and the ids by which records name them. */
export class EventTable {
  readonly all: PerfEvent[] = [];
  private readonly ids = new TripleInterner();
  /** The event's index + 1 for each interned id. */
  private owners = new Uint32Array(64);

  constructor(
    private readonly little: boolean,
    private readonly features: Features,
  ) {}

  add(attr: Attr, ids: readonly bigint[]): void {
    if (this.all.length === LIMITS.events) throw tooManyEvents();
    this.all.push(new PerfEvent(this.all.length, attr, new SampleCursor(attr, this.little, this.features)));
    for (const id of ids) this.addId(id, this.all.length - 1);
  }

  addId(id: bigint, index: number): void {
    const slot = this.ids.intern(...splitWords(id), 0);
    this.owners = withRoom(this.owners, slot + 1);
    this.owners[slot] = index + 1;
  }

  /** Id 0 marks what perf made up itself, which belongs to the first event. */
  withId(low: number, high: number): PerfEvent | undefined {
    const slot = this.ids.find(low, high, 0);
    return slot >= 0 ? this.all[this.owners[slot] - 1] : low === 0 && high === 0 ? this.all[0] : undefined;
  }

  /** Names come from several places, some of which arrive only with the records. */
  assignNames(eventTypes: ReadonlyMap<bigint, string>): void {
    const { eventNames, metaInfo, tracepoints } = this.features;
    const byId = new Map(
      eventNames.flatMap(({ name, ids }) =>
        ids.length > 0 ? [[this.withId(...splitWords(ids[0])), name] as const] : [],
      ),
    );
    const listed = new Map(
      metaInfo
        .get('event_type_info')
        ?.split('\n')
        .map((line) => [line.slice(line.indexOf(',') + 1), line.split(',')[0]]),
    );
    for (const event of this.all) {
      const { type, config } = event.attr;
      const isTracepoint = type === EVENT_TYPE.tracepoint;
      event.format = isTracepoint ? tracepoints.get(Number(config)) : undefined;
      event.name =
        event.updatedName ||
        byId.get(event) ||
        eventNames[event.index]?.name ||
        listed.get(`${type},${config}`) ||
        (type > EVENT_TYPE.breakpoint && listed.get(`${type},0`)) ||
        event.format?.name ||
        (isTracepoint && eventTypes.get(config)) ||
        nameFromAttr(event.attr);
    }
  }
}
