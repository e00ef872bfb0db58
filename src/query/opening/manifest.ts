/** Tells a copy of the app what to open. Packed folders store it, so every version of it must stay readable. */
export interface Manifest {
  readonly perflens: number;
  /** URLs are relative to the manifest. A size is given only by the local server, whose files are read by ranges. */
  readonly files: readonly ManifestFile[];
  readonly architecture?: string;
  /** Where the local server finds the machine's binaries. */
  readonly locator?: string;
}

export interface ManifestFile {
  readonly url: string;
  readonly name: string;
  readonly size?: number;
  /** Given for its symbols; a recording among such files is not opened. */
  readonly isForSymbols?: boolean;
}

export const MANIFEST_VERSION = 1;
export const MANIFEST_FILE = 'perflens.json';

export function withManifestLink(html: string): string {
  const tag = `<meta name="perflens-manifest" content="${MANIFEST_FILE}">`;
  return html.replace(`<head>${tag}`, '<head>').replace('<head>', `<head>${tag}`);
}
