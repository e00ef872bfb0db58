import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export function findProgram(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names
    .flatMap((name) => (name.startsWith('/') ? [name] : folders.map((folder) => join(folder, name))))
    .find(existsSync);
}

/** Undefined leaves it to Playwright's own download. */
export const findChromium = () =>
  process.env.CHROMIUM ??
  findProgram(
    'chromium',
    'chromium-browser',
    'google-chrome',
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  );
export const findFirefox = () =>
  process.env.FIREFOX ?? findProgram('firefox-esr', 'firefox', '/Applications/Firefox.app/Contents/MacOS/firefox');

export const chromiumOptions = () => ({
  executablePath: findChromium(),
  chromiumSandbox: process.getuid?.() !== 0,
  args: ['--disable-background-networking', '--disable-component-update'],
});
