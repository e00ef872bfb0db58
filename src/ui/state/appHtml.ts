export const IS_SINGLE_FILE = import.meta.env.MODE === 'single';

/** Taken before anything is drawn. */
const ownHtml = IS_SINGLE_FILE ? `<!doctype html>${document.documentElement.outerHTML}` : undefined;

const VIEW_TAG = 'perflens-view';

/** The link fragment that a packed folder was saved with, if this is one. */
export const SAVED_VIEW = document.querySelector<HTMLMetaElement>(`meta[name="${VIEW_TAG}"]`)?.content;

/** The app as one file, for a packed folder that opens on the view of a link fragment. */
export async function appHtml(fragment: string): Promise<string> {
  const tag = Object.assign(document.createElement('meta'), { name: VIEW_TAG, content: fragment }).outerHTML;
  const html = (await plainHtml()).replace(new RegExp(`<meta name="${VIEW_TAG}" content="#[^"]*">`), '');
  return html.replace(/<meta charset[^>]*>/, (charset) => charset + tag);
}

async function plainHtml(): Promise<string> {
  if (ownHtml) return ownHtml;
  const response = await fetch('perflens.html').catch(() => undefined);
  if (!response?.ok)
    throw new Error('perflens.html could not be fetched from this site, and a packed folder needs it.');
  return response.text();
}
