import type { SampleField } from '../format/attr';
import type { Problems } from '../format/problems';
import { MISC, MODE, RECORD } from '../format/recordTypes';
import type { Reader } from '../io/reader';
import { type Library, type LibraryKind, type Mapping, VDSO } from '../symbols/library';
import { splitWords } from '../values/words';
import type { EventTable } from './events';

export const KERNEL_SPACE = -1;
export const GUEST_SPACE = -2;
const KERNEL_PATH = '[kernel.kallsyms]';

/** When a record took effect: its time if it has one, and how many rows came before it in the file. */
export interface Stamp {
  readonly time?: bigint;
  readonly rowsBefore: number;
}

export type Change = Stamp &
  (
    | { readonly kind: 'map'; readonly pid: number; readonly mapping: Mapping; readonly isRemoval?: boolean }
    | {
        readonly kind: 'comm';
        readonly pid: number;
        readonly tid: number;
        readonly name: string;
        readonly isExec: boolean;
      }
    | {
        readonly kind: 'fork';
        readonly pid: number;
        readonly parentPid: number;
        readonly tid: number;
        readonly parentTid: number;
        readonly isMadeUp: boolean;
      }
  );

export interface Loss extends Stamp {
  readonly count: number;
}

const ANONYMOUS = /^(\/\/anon|\/dev\/zero|\/anon_hugepage|\[anon|\[heap\]|\[stack|\/SYSV)/;
const PROT_EXEC = 4;
/** simpleperf's mark for code whose symbols have absolute addresses. */
const PROT_JIT = 0x4000;

/** Collects the kernel's records about tasks, mappings and losses. */
export class Sideband {
  readonly changes: Change[] = [];
  readonly mappings: Mapping[] = [];
  readonly libraries: Library[] = [];
  readonly losses: Loss[] = [];
  readonly cgroups = new Map<bigint, string>();
  /** The user parts of call chains that came after their samples, by `deferredKey`, as low and high words. */
  readonly deferredChains = new Map<string, Int32Array>();
  /** From LOST_SAMPLES records, in which newer perf repeats the total of the LOST ones. */
  droppedSamples = 0;
  private readonly librariesByKey = new Map<string, Library>();

  constructor(
    private readonly events: EventTable,
    private readonly problems: Problems,
    /** simpleperf names anonymous code itself. */
    private readonly usesPerfMaps: boolean,
  ) {}

  /** The reader stands after the record's header. */
  add(type: number, misc: number, reader: Reader, rowsBefore: number): void {
    const stamp = (): Stamp => ({ time: this.trailerField(reader, 'TIME')?.u64(), rowsBefore });
    if (type === RECORD.MMAP || type === RECORD.MMAP2) {
      this.addMapping(type === RECORD.MMAP2, misc, reader, stamp());
    } else if (type === RECORD.COMM) {
      this.changes.push({
        kind: 'comm',
        pid: reader.i32(),
        tid: reader.i32(),
        name: reader.text(),
        isExec: (misc & MISC.exec) !== 0,
        ...stamp(),
      });
    } else if (type === RECORD.FORK) {
      const [pid, parentPid, tid, parentTid] = reader.repeat(4, () => reader.i32());
      this.changes.push({
        kind: 'fork',
        pid,
        parentPid,
        tid,
        parentTid,
        isMadeUp: (misc & MISC.exec) !== 0,
        ...stamp(),
      });
    } else if (type === RECORD.KSYMBOL) {
      const [start, length, , flags] = [reader.u64(), reader.u32(), reader.u16(), reader.u16()];
      const mapping = this.newMapping(start, BigInt(length), 0n, this.library(reader.text(), 'generated'), true);
      this.changes.push({ kind: 'map', pid: KERNEL_SPACE, mapping, isRemoval: (flags & 1) === 1, ...stamp() });
    } else if (type === RECORD.LOST) {
      reader.skip(8);
      this.losses.push({ count: reader.size(), ...stamp() });
    } else if (type === RECORD.LOST_SAMPLES) {
      if (!(misc & MISC.idLength)) this.droppedSamples += reader.size();
    } else if (type === RECORD.CGROUP) {
      this.cgroups.set(reader.u64(), reader.text());
    } else if (type === RECORD.CALLCHAIN_DEFERRED) {
      const cookie = splitWords(reader.u64());
      const chain = Int32Array.from(reader.repeat(reader.size(), () => splitWords(reader.u64())).flat());
      const task = this.trailerField(reader, 'TID');
      task?.skip(4);
      this.deferredChains.set(deferredKey(task?.i32() ?? -1, ...cookie), chain);
    }
  }

  library(path: string, kind: LibraryKind, buildId?: string, inode?: bigint, is32Bit = false): Library {
    return this.librariesByKey.getOrInsertComputed(`${kind} ${buildId} ${is32Bit} ${path}`, () => {
      const library = { id: this.libraries.length, path, kind, buildId, inode, is32Bit };
      this.libraries.push(library);
      return library;
    });
  }

  private newMapping(
    start: bigint,
    length: bigint,
    fileOffset: bigint,
    library: Library,
    isExecutable: boolean,
  ): Mapping {
    const mapping = { id: this.mappings.length, start, end: start + length, fileOffset, library, isExecutable };
    this.mappings.push(mapping);
    return mapping;
  }

  private addMapping(isSecondVersion: boolean, misc: number, reader: Reader, stamp: Stamp): void {
    const pid = reader.i32();
    reader.skip(4);
    const [start, length, fileOffset] = [reader.u64(), reader.u64(), reader.u64()];
    let isExecutable = !(misc & MISC.data);
    let buildId: string | undefined;
    let inode: bigint | undefined;
    let isJit = false;
    if (isSecondVersion) {
      const identity = reader.from(reader.skip(24));
      if (misc & MISC.buildId) {
        const length = Math.min(20, identity.u8());
        identity.skip(3);
        buildId = identity.bytes(length).toHex() || undefined;
      } else {
        identity.skip(8);
        inode = identity.u64();
      }
      const protection = reader.u32();
      reader.skip(4);
      isJit = (protection & PROT_JIT) !== 0;
      if (protection) isExecutable = (protection & PROT_EXEC) !== 0;
    }
    if (misc & MISC.mapsCutShort)
      this.problems.warn(
        "perf gave up reading a process's mappings, so some code cannot be named. Raise --proc-map-timeout.",
      );
    const path = reader.text();
    const mode = misc & MISC.mode;
    const space = mode === MODE.kernel ? KERNEL_SPACE : mode === MODE.guestKernel ? GUEST_SPACE : pid;
    let library: Library;
    if (space === KERNEL_SPACE && path.startsWith(KERNEL_PATH)) {
      library = this.library(KERNEL_PATH, 'kernel', buildId);
      library.anchor ??= { name: path.slice(KERNEL_PATH.length), address: fileOffset };
    } else if (space === KERNEL_SPACE) {
      library = this.library(path, 'module', buildId);
    } else if (ANONYMOUS.test(path) && this.usesPerfMaps) {
      library = isExecutable ? this.library(`/tmp/perf-${pid}.map`, 'jit') : this.library(path, 'memory');
    } else {
      library = this.library(path, isJit ? 'jit' : 'file', buildId, inode, path === VDSO && start >> 32n === 0n);
    }
    this.changes.push({
      kind: 'map',
      pid: space,
      mapping: this.newMapping(start, length, fileOffset, library, isExecutable),
      time: stamp.time,
      rowsBefore: stamp.rowsBefore,
    });
  }

  /** A reader of one item of the `sample_id_all` trailer, if the record has it. */
  private trailerField(record: Reader, field: 'TID' | 'TIME'): Reader | undefined {
    const { all } = this.events;
    if (!all[0]?.attr.flags.has('sample_id_all')) return undefined;
    const { fields } = all[0].attr;
    const id =
      all.length > 1 ? (trailerItem(record, fields, 'IDENTIFIER') ?? trailerItem(record, fields, 'ID')) : undefined;
    return trailerItem(record, ((id && this.events.withId(...splitWords(id.u64()))) ?? all[0]).attr.fields, field);
  }
}

const TRAILER: readonly SampleField[] = ['TID', 'TIME', 'ID', 'STREAM_ID', 'CPU', 'IDENTIFIER'];

function trailerItem(record: Reader, fields: ReadonlySet<SampleField>, wanted: SampleField): Reader | undefined {
  let at = record.data.length;
  for (let i = TRAILER.indexOf(wanted); i < TRAILER.length; i++) if (fields.has(TRAILER[i])) at -= 8;
  return fields.has(wanted) && at >= 8 ? record.from(at) : undefined;
}

export function deferredKey(tid: number, cookieLow: number, cookieHigh: number): string {
  return `${tid} ${cookieLow | 0} ${cookieHigh | 0}`;
}
