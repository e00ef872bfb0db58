import type { Task } from '../../io/task';
import type { Image } from '../../symbols/image';
import type { Library } from '../../symbols/library';
import { shellWord } from '../../values/escape';
import type { Analysis } from '../analysis';

export interface LibraryStatus {
  /** Left out for the samples that lie in no mapping of code. */
  readonly path?: string;
  readonly buildId?: string;
  readonly samples: number;
  readonly unnamed: number;
  readonly origin?: string;
  readonly isByName?: boolean;
  readonly refusal?: string;
  /** What to run on the recording machine to get its names. */
  readonly command?: string;
}

function commandFor(
  { kind, path, buildId: recorded }: Library,
  image: Image | undefined,
  recordingName: string,
): string | undefined {
  if (kind === 'kernel' || kind === 'module') return 'sudo cat /proc/kallsyms > kallsyms';
  const buildId = image && (recorded ?? image.files[0]?.buildId);
  if (buildId) return `debuginfod-find debuginfo ${buildId}`;
  if (path.startsWith('/')) return `cp ${shellWord(path)} .`;
  return recorded && `perf archive ${shellWord(recordingName)}`;
}

/** The libraries that samples or stacks lie in, those with the most unnamed samples first. */
export async function libraries(analysis: Analysis, _: object, task: Task): Promise<LibraryStatus[]> {
  const { locations, names, recording } = analysis;
  const { isFromPerf } = recording.parts.features;
  const leaves = await analysis.leaves(task);
  const counts = new Float64Array(locations.count);
  for (let row = 0; row < leaves.length; row++) counts[leaves[row]]++;
  const totals = new Map<Library, { samples: number; unnamed: number }>();
  let unmapped = 0;
  counts.forEach((count, location) => {
    const library = locations.mapping(location)?.library;
    if (!library || library.kind === 'memory') unmapped += count;
    if (!library || library.kind === 'generated' || library.kind === 'memory') return;
    const total = totals.getOrInsertComputed(library, () => ({ samples: 0, unnamed: 0 }));
    total.samples += count;
    if (names.offsetOf[location] < 0) total.unnamed += count;
  });
  const statuses = [...totals]
    .map(([library, total]): LibraryStatus => {
      const { image, ...binding } = names.bindings.get(library) ?? {};
      return {
        path: library.path,
        buildId: library.buildId,
        ...total,
        ...binding,
        command: isFromPerf ? commandFor(library, image, recording.parts.name) : undefined,
      };
    })
    .sort((a, b) => b.unnamed - a.unnamed || b.samples - a.samples);
  const hasIps = recording.events.some(({ attr }) => attr.fields.has('IP'));
  return unmapped > 0 && hasIps ? [...statuses, { samples: unmapped, unnamed: unmapped }] : statuses;
}
