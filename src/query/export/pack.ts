import { baseName } from '../../io/bytes';
import { type InputFile, memorySource } from '../../io/source';
import type { Task } from '../../io/task';
import { packNames } from '../../symbols/packedNames';
import type { Analysis } from '../analysis';
import { MANIFEST_FILE, MANIFEST_VERSION, type Manifest, withManifestLink } from '../opening/manifest';

const NAMES_FILE = 'data/names.json';

function textFile(name: string, text: string): InputFile {
  return { name, source: memorySource(new TextEncoder().encode(text)) };
}

/** The files of a packed folder: the app, the recording, and only the names and unwinding rules that its samples need. */
export async function packedFiles(analysis: Analysis, appHtml: string, task: Task): Promise<InputFile[]> {
  const { recording, names, unwinder, options } = analysis;
  const { name, sources } = recording.parts;
  await analysis.callTree(task);
  const rules = unwinder.guides.usedRules();
  const used = [...names.bindings].flatMap(([library, { image, origin }]) =>
    image && origin !== 'the recording'
      ? [{ library, image, symbols: names.usedSymbols(image), rules: rules.get(library) ?? [] }]
      : [],
  );
  // Fixed names on disk, so that no name from the user's machine has to be safe in a URL.
  const parts = sources.map((source, i) => ({ name: `data/recording${i === 0 ? '' : `.${i - 1}`}.data`, source }));
  const manifest: Manifest = {
    perflens: MANIFEST_VERSION,
    files: [
      ...parts.map((part, i) => ({
        url: part.name,
        name: sources.length === 1 ? baseName(name) : `${name}/data${i === 0 ? '' : `.${i - 1}`}`,
      })),
      { url: NAMES_FILE, name: 'names.json' },
    ],
    architecture: options.architecture?.name,
  };
  return [
    textFile(MANIFEST_FILE, JSON.stringify(manifest)),
    textFile('index.html', withManifestLink(appHtml)),
    textFile(NAMES_FILE, packNames(used)),
    ...parts,
  ];
}
