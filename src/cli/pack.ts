import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError } from '../io/errors';
import { chunksOf } from '../io/source';
import { packedFiles } from '../query/export/pack';
import { MANIFEST_FILE, type Manifest } from '../query/opening/manifest';
import { APP_FOLDER } from './app';
import { explainWriteError } from './files';
import { type Call, UsageError } from './options';
import { withAnalysis } from './session';
import { print } from './terminal';

/** The files that an earlier pack made in a folder. A folder that holds anything else is refused. */
function earlierFiles(folder: string): string[] {
  if (!existsSync(folder) || readdirSync(folder).length === 0) return [];
  try {
    const { perflens, files } = JSON.parse(readFileSync(join(folder, MANIFEST_FILE), 'utf8')) as Manifest;
    if (perflens) return files.map(({ url }) => url).filter((url) => /^data\/[\w.]+\.(data|json)$/.test(url));
  } catch {
    // It has no manifest of ours.
  }
  throw new InputError(`${folder} is not empty, and perflens pack did not make it. Give a new folder.`);
}

export async function run(call: Call): Promise<void> {
  const folder = call.output;
  if (!folder) throw new UsageError('pack needs -o DIR.');
  try {
    const earlier = earlierFiles(folder);
    await withAnalysis(call, async (analysis, task) => {
      const files = await packedFiles(analysis, readFileSync(join(APP_FOLDER, 'perflens.html'), 'utf8'), task);
      // The recording may itself lie in the folder, so nothing is replaced until all is written.
      for (const { name, source } of files) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        await writeFile(join(folder, `${name}.new`), chunksOf(source));
      }
      for (const { name } of files) renameSync(join(folder, `${name}.new`), join(folder, name));
      for (const name of earlier)
        if (!files.some((file) => file.name === name)) rmSync(join(folder, name), { force: true });
    });
  } catch (error) {
    throw explainWriteError(error, folder);
  }
  await print(
    `Packed into ${folder}. Put it on any static host.\nWhoever can open it sees the register values, stack copies, paths, command line and host name.\n`,
  );
}
