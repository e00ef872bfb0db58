import url from './worker?worker&url';

/** The page's content security policy binds a worker that starts from a blob, but not one that starts from a URL. */
const starter = URL.createObjectURL(
  new Blob([`import ${JSON.stringify(new URL(url, location.href).href)};`], { type: 'text/javascript' }),
);

export function startWorker(): Worker {
  return new Worker(starter, { type: 'module' });
}
