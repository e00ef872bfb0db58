import { fileURLToPath } from 'node:url';

/** The built page. The command's chunks lie in a folder inside it. */
export const APP_FOLDER = fileURLToPath(import.meta.url).replace(/[/\\](cli[/\\])?[^/\\]+$/, '');
