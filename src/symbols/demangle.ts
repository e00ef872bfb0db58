export type Demangler = (name: string) => string;

export function isMangled(name: string): boolean {
  return /^(__dl_)?_(Z|R[A-Z])/.test(name);
}

let loading: Promise<Demangler> | undefined;

export function loadDemangler(): Promise<Demangler> {
  loading ??= load();
  return loading;
}

async function load(): Promise<Demangler> {
  const glue = await import('gecko-profiler-demangle/index_bg.js');
  const { default: url } = await import('gecko-profiler-demangle/index_bg.wasm?url&inline');
  // Node takes longer to load its `fetch` than to do all of this.
  const module = await WebAssembly.compile(Uint8Array.fromBase64(url.slice(url.indexOf(',') + 1)));
  const start = (instance: WebAssembly.Instance): void => {
    glue.__wbg_set_wasm(instance.exports);
    (instance.exports.__wbindgen_start as () => void)();
  };
  const imports = { './index_bg.js': glue as unknown as WebAssembly.ModuleImports };
  start(await WebAssembly.instantiate(module, imports));
  return (name) => {
    const suffixAt = name.search(/@|$/);
    // Android's linker puts a prefix before its own names.
    const mangled = name.slice(0, suffixAt).replace(/^__dl_/, '');
    try {
      const plain = glue.demangle_any(mangled);
      // What it cannot read comes back without its underscore.
      return mangled.endsWith(plain) && plain.length + 1 >= mangled.length
        ? name
        : withSuffixedLiterals(withPlainSpecials(withoutParameters(plain))) + name.slice(suffixAt);
    } catch {
      // A name that traps the demangler leaves its stack in disorder.
      start(new WebAssembly.Instance(module, imports));
      return name;
    }
  };
}

/** The demangler writes `{vtable(T)}` where perf has `vtable for T`. perf keeps a thunk's parameters. */
function withPlainSpecials(name: string): string {
  return name
    .replace(/^\{vtable\((.*)\)\}/, 'vtable for $1')
    .replace(/^\{vtt\((.*)\)\}/, 'VTT for $1')
    .replace(/^\{virtual override thunk\(\{offset\([^)]*\)\}, (?!\{)(.*)\)\}/, 'non-virtual thunk to $1')
    .replace(/^\{virtual override thunk\(\{virtual offset\([^)]*\)\}, (?!\{)(.*)\)\}/, 'virtual thunk to $1')
    .replace(/^\{virtual override thunk\((?:\{[^}]*\}, ){2}(.*)\)\}/, 'covariant return thunk to $1');
}

const LITERAL_SUFFIXES: Record<string, string> = { int: '', 'unsigned int': 'u', long: 'l', 'unsigned long': 'ul' };

/** perf writes the template argument `(unsigned int)1` as `1u`. */
function withSuffixedLiterals(name: string): string {
  return name.replace(/\(((?:unsigned )?(?:int|long))\)(-?\d+)/g, (_, type, digits) => digits + LITERAL_SUFFIXES[type]);
}

/** `ns::f<int>(char*) const [clone .cold]` gives `ns::f<int>`, as perf prints it. */
function withoutParameters(name: string): string {
  const bare = name.replace(/( \[clone [^\]]*\])+$/, '').replace(/\)( (const|volatile|&&?))+$/, ')');
  if (!bare.endsWith(')')) return bare;
  for (let at = bare.length - 1, depth = 0; at > 0; at--) {
    depth += bare[at] === ')' ? 1 : bare[at] === '(' ? -1 : 0;
    if (depth === 0) return bare.slice(0, at);
  }
  return bare;
}
