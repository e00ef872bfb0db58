import { dirname } from 'node:path';

/** The built page. The command's chunks lie in a folder inside it. */
export const APP_FOLDER = dirname(__dirname);
