export const IS_SINGLE_FILE = import.meta.env.MODE === 'single';

/** Taken before anything is drawn. */
const ownHtml = IS_SINGLE_FILE ? `<!doctype html>${document.documentElement.outerHTML}` : undefined;

/** The app as one file, for a packed folder. */
export async function appHtml(): Promise<string> {
  if (ownHtml) return ownHtml;
  const response = await fetch('perflens.html').catch(() => undefined);
  if (!response?.ok)
    throw new Error('perflens.html could not be fetched from this site, and a packed folder needs it.');
  return response.text();
}
