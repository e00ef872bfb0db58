// Writes perf.data files for tests, demos and benchmarks, from the format notes. It shares no code with the reader.

export const BIT = {
  ip: 0,
  tid: 1,
  time: 2,
  addr: 3,
  read: 4,
  chain: 5,
  id: 6,
  cpu: 7,
  period: 8,
  streamId: 9,
  raw: 10,
  branches: 11,
  user: 12,
  stack: 13,
  weight: 14,
  dataSrc: 15,
  identifier: 16,
  transaction: 17,
  intr: 18,
  physAddr: 19,
  aux: 20,
  cgroup: 21,
  dataPageSize: 22,
  codePageSize: 23,
};
export const FLAG = { sampleIdAll: 18, deferCallchain: 38 };
export const MARKER = { kernel: -128n, user: -512n, deferred: -640n };
export const X86_GPRS = 0xff0fffn;

class Out {
  bytes: number[] = [];
  readonly little: boolean;

  constructor(little: boolean) {
    this.little = little;
  }

  int(size: number, ...values: (bigint | number)[]) {
    for (const value of values) {
      const digits = Array.from({ length: size }, (_, i) => Number(BigInt.asUintN(8, BigInt(value) >> BigInt(8 * i))));
      this.bytes.push(...(this.little ? digits : digits.reverse()));
    }
    return this;
  }

  raw(bytes: Iterable<number>) {
    for (const byte of bytes) this.bytes.push(byte);
    return this;
  }

  text(text: string) {
    const bytes = Buffer.from(text);
    return this.raw(bytes).raw(Buffer.alloc(8 - (bytes.length % 8)));
  }

  sized(text: string) {
    const { bytes } = new Out(this.little).text(text);
    return this.int(4, bytes.length).raw(bytes);
  }
}

/** `events`: { name, fields, intrMask, userMask, vectors, vectorQwords, predicates, flags, readFormat, branchFormat }. */
export class PerfWriter {
  readonly options;
  readonly little: boolean;

  constructor(options) {
    this.options = options;
    this.little = options.little ?? true;
  }

  out() {
    return new Out(this.little);
  }

  record(type: number, misc: number, body: Out) {
    return Buffer.from(
      this.out()
        .int(4, type)
        .int(2, misc, 8 + body.bytes.length)
        .raw(body.bytes).bytes,
    );
  }

  sample(sample) {
    const {
      event: index = 0,
      pid = 1,
      tid = pid,
      chain = [],
      raw = [0, 0, 0, 0],
      branches = [],
      stack = [],
      aux = [],
    } = sample;
    const event = this.options.events[index];
    const out = this.out();
    const word = (name: string) => () => out.int(8, sample[name] ?? 0);
    const id = () => out.int(8, 100 + index);
    const dump = (name: string) => () => {
      const { values, abi = 2, vectors = [], predicates = [] } = sample[name] ?? { abi: 0, values: [] };
      const hasBlock = abi !== 0 && event.vectorQwords !== undefined;
      out.int(8, abi | (hasBlock ? 4 : 0), ...values);
      if (!hasBlock) return;
      out.int(8, vectors.length, event.vectorQwords, predicates.length, event.predicates ? 1 : 0);
      for (const vector of vectors)
        for (let qword = 0; qword < event.vectorQwords; qword++) out.int(8, vector >> BigInt(64 * qword));
      out.int(8, ...predicates);
    };
    const writers = {
      identifier: id,
      ip: word('ip'),
      tid: () => out.int(4, pid, tid),
      time: word('time'),
      addr: word('addr'),
      id,
      streamId: id,
      cpu: () => out.int(4, sample.cpu ?? 0, 0),
      period: word('period'),
      read: () => out.int(8, ...sample.read),
      chain: () => out.int(8, chain.length, ...chain),
      raw: () => out.int(4, raw.length).raw(raw),
      branches: () =>
        out.int(
          8,
          branches.length,
          ...(sample.branchIndex ?? []),
          ...branches.flat(),
          ...(sample.branchCounters ?? []),
        ),
      user: dump('user'),
      stack: () => (stack.length > 0 ? out.int(8, 8 * stack.length, ...stack, 8 * stack.length) : out.int(8, 0)),
      weight: word('weight'),
      dataSrc: word('dataSrc'),
      transaction: word('transaction'),
      intr: dump('intr'),
      physAddr: word('physAddr'),
      cgroup: word('cgroup'),
      dataPageSize: word('dataPageSize'),
      codePageSize: word('codePageSize'),
      aux: () => out.int(8, aux.length).raw(aux),
    };
    for (const [field, write] of Object.entries(writers)) if (event.fields.includes(field)) write();
    return this.record(9, sample.kernel ? 1 : 2, out);
  }

  mmap({
    pid = 1,
    start,
    length,
    offset = 0,
    path,
    time = 0,
    kernel = false,
    buildId = '',
    inode = 0n,
    isData = false,
  }) {
    const id = Buffer.from(this.out().int(8, 0, inode, 0).bytes);
    id[0] = id.write(buildId, 4, 'hex');
    const body = this.out()
      .int(4, pid, pid)
      .int(8, start, length, offset)
      .raw(id)
      .int(4, isData ? 3 : 5, 2)
      .text(path);
    return this.sideband(10, (kernel ? 1 : 2) | (buildId ? 1 << 14 : 0), body, pid, time);
  }

  comm({ pid = 1, tid = pid, name, time = 0, exec = false }) {
    return this.sideband(3, exec ? 1 << 13 : 0, this.out().int(4, pid, tid).text(name), pid, time);
  }

  fork({ pid, parent, tid = pid, time }) {
    return this.sideband(7, 0, this.out().int(4, pid, parent, tid, parent).int(8, time), pid, time);
  }

  sideband(type: number, misc: number, body: Out, pid: number, time: number | bigint) {
    const has = (field: string) => this.options.events[0].fields.includes(field);
    if (has('tid')) body.int(4, pid, pid);
    if (has('time')) body.int(8, time);
    for (const field of ['id', 'streamId', 'cpu', 'identifier']) if (has(field)) body.int(8, field === 'cpu' ? 0 : 100);
    return this.record(type, misc, body);
  }

  /** What goes before and after `dataSize` bytes of records. */
  frame(dataSize: number): [Buffer, Buffer] {
    const { events, pipe, arch = 'x86_64', host = 'generated', command = 'generated' } = this.options;
    const attrs = events.map((event) => this.attr(event));
    const names = this.out().int(4, events.length, attrs[0].length);
    for (const [i, { name = 'cpu-clock' }] of events.entries())
      names
        .raw(attrs[i])
        .int(4, 1)
        .sized(name)
        .int(8, 100 + i);
    const text = (value: string) => this.out().sized(value).bytes;
    const features: [number, number[]][] = [
      [3, text(host)],
      [4, text('7.4.0')],
      [5, text('7.4')],
      [6, text(arch)],
      [7, this.out().int(4, 8, 8).bytes],
      [11, this.out().int(4, 1).sized(command).bytes],
      [12, names.bytes],
    ];
    const head = this.out().int(8, 0x32454c4946524550n);
    if (pipe) {
      head.int(8, 16);
      for (const [i, attr] of attrs.entries())
        head.raw(
          this.record(
            64,
            0,
            this.out()
              .raw(attr)
              .int(8, 100 + i),
          ),
        );
      for (const [feature, bytes] of features) head.raw(this.record(80, 0, this.out().int(8, feature).raw(bytes)));
      return [Buffer.from(head.bytes), Buffer.alloc(0)];
    }
    const [entry, attrsAt] = [attrs[0].length + 16, 104 + 8 * events.length];
    const dataAt = attrsAt + entry * events.length;
    head.int(
      8,
      104,
      entry,
      attrsAt,
      entry * events.length,
      dataAt,
      dataSize,
      0,
      0,
      features.reduce((mask, [bit]) => mask | (1 << bit), 0),
      0,
      0,
      0,
    );
    head.int(8, ...events.map((_, i) => 100 + i));
    for (const [i, attr] of attrs.entries()) head.raw(attr).int(8, 104 + 8 * i, 8);
    const tail = this.out();
    let at = dataAt + dataSize + 16 * features.length;
    for (const [, bytes] of features) {
      tail.int(8, at, bytes.length);
      at += bytes.length;
    }
    return [Buffer.from(head.bytes), Buffer.from(tail.raw(features.flatMap(([, bytes]) => bytes)).bytes)];
  }

  file(records: Buffer[]) {
    const data = Buffer.concat(records);
    const [head, tail] = this.frame(data.length);
    return new Uint8Array(Buffer.concat([head, data, tail]));
  }

  private attr({
    fields,
    type = 1,
    config = 0,
    period = 1,
    readFormat = 0,
    branchFormat = 0,
    flags = [],
    intrMask = 0n,
    userMask = 0n,
    vectorQwords,
    vectors = 0n,
    predicates = 0,
  }) {
    const flagBytes = Buffer.alloc(8);
    for (const flag of [FLAG.sampleIdAll, ...flags])
      flagBytes[flag >> 3] |= this.little ? 1 << (flag & 7) : 128 >> (flag & 7);
    const sampleType = fields.reduce((mask, field) => mask | (1 << BIT[field]), 0);
    // Without SIMD fields it has perf 6.1's size, which that perf can read.
    const isLong = this.options.events.some((event) => event.vectorQwords !== undefined);
    const out = this.out()
      .int(4, type, isLong ? 176 : 128)
      .int(8, config, period, sampleType, readFormat)
      .raw(flagBytes);
    out.int(8, 0, 0, 0, branchFormat, userMask, 0, intrMask, 0, 0, 0);
    if (isLong)
      out
        .int(8, 0, 0)
        .int(2, vectorQwords === undefined ? 0 : 1, predicates ? 1 : 0, vectorQwords ?? 0, 0)
        .int(4, predicates, 0)
        .int(8, vectors, 0);
    return out.bytes;
  }
}

/** Lanes as one number, lane 0 lowest. */
export function vectorOf(lanes: Float32Array | Float64Array | Int32Array | Uint8Array) {
  return BigInt(`0x${Buffer.from(lanes.buffer.slice(0)).reverse().toString('hex')}`);
}

/** Numbers from 0 to 1, the same for the same seed. */
export function seededRandom(seed: number) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
