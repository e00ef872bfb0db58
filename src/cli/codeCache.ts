import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';

export const CACHE_SUFFIX = '.cache';

/** A CommonJS file as a function of its module's variables. V8 ignores a cache that another version of it made. */
export function scriptOf(filename: string, cachedData?: Buffer): Script {
  const source = readFileSync(filename, 'utf8');
  return new Script(`(function (exports, require, module, __filename, __dirname) {${source}\n})`, {
    filename,
    cachedData,
  });
}
