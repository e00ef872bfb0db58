// Types for the dependencies that ship none, as far as Perflens uses them.

declare module 'seek-bzip' {
  class Stream {
    readByte: () => number;
    writeByte: (byte: number) => void;
  }
  export default class Bunzip {
    static Stream: typeof Stream;
    constructor(input: Stream, output: Stream);
    reader: { read(bits: number): number };
    _init_block(): boolean;
    _read_bunzip(): void;
  }
}

declare module 'gecko-profiler-demangle/index_bg.js' {
  export function __wbg_set_wasm(exports: WebAssembly.Exports): void;
  export function __wbindgen_init_externref_table(): void;
  export function demangle_any(name: string): string;
}

declare module '@alexaltea/capstone-js' {
  export interface CapstoneInstruction {
    size: number;
    mnemonic: string;
    op_str: string;
  }
  export interface Capstone {
    disasm(bytes: Uint8Array, address: bigint, limit?: number): CapstoneInstruction[];
  }
  export type CapstoneModule = { Capstone: new (architecture: number, mode: number) => Capstone } & Record<
    `${'ARCH' | 'MODE'}_${string}`,
    number
  >;
  export default function load(options: { wasmBinary: ArrayBuffer }): Promise<CapstoneModule>;
}
