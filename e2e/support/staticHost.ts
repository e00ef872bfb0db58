import { createReadStream, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { createGzip } from 'node:zlib';

const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.webmanifest': 'application/manifest+json',
};

interface Options {
  ranges?: boolean;
  gzip?: boolean;
  /** Returns true if it has answered. */
  intercept?: (request: IncomingMessage, response: ServerResponse) => boolean | undefined;
}

/** A plain static server on the loopback address. `folders` maps URL prefixes to folders. */
export async function staticHost(folders: Record<string, string>, { ranges, gzip, intercept }: Options = {}) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    if (intercept?.(request, response)) return;
    const { pathname } = new URL(request.url, 'http://host');
    const prefix = Object.keys(folders).find((each) => pathname.startsWith(each));
    const path = prefix && join(folders[prefix], pathname.slice(prefix.length) || 'index.html');
    const stats = path && statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile?.()) return void response.writeHead(404).end();
    const start = Number((ranges && /bytes=(\d+)-/.exec(request.headers.range ?? '')?.[1]) || 0);
    const headers = {
      'Content-Type': TYPES[extname(path)] ?? 'application/octet-stream',
      'Last-Modified': stats.mtime.toUTCString(),
    };
    response.writeHead(start ? 206 : 200, {
      ...headers,
      ...(gzip ? { 'Content-Encoding': 'gzip' } : { 'Content-Length': stats.size - start }),
    });
    const body = createReadStream(path, { start });
    (gzip ? body.pipe(createGzip()) : body).pipe(response);
  });
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close };
}
