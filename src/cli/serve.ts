import { randomBytes, timingSafeEqual } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import sirv from 'sirv';
import { InputError } from '../io/errors';
import { chunksOf, type InputFile } from '../io/source';
import { Spill } from '../io/spill';
import {
  MANIFEST_FILE,
  MANIFEST_VERSION,
  type Manifest,
  type ManifestFile,
  withManifestLink,
} from '../query/opening/manifest';
import type { LibraryQuery } from '../symbols/binder';
import { APP_FOLDER } from './app';
import { inputsAt, openNodeScratch } from './files';
import { locatorFor } from './locate';
import { type Call, wholeNumber } from './options';
import { symbolInputs } from './session';
import { print, tell } from './terminal';

/** Any port, so that SSH can forward from another one. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

class LocalServer {
  readonly prefix = `/${randomBytes(16).toString('hex')}/`;
  /** A file's URL is its index here. */
  private readonly files: InputFile[] = [];
  private readonly serveApp = sirv(APP_FOLDER, { dev: true });

  constructor(
    private readonly call: Call,
    private readonly spill: Spill,
    private readonly piped?: InputFile[],
  ) {}

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const end = (status: number, body?: string, type = 'text/plain'): void =>
      void response
        .writeHead(status, { 'Content-Type': type, 'Content-Length': Buffer.byteLength(body ?? '') })
        .end(body);
    response.setHeader('Cache-Control', 'no-store').setHeader('Referrer-Policy', 'no-referrer');
    response
      .setHeader('X-Content-Type-Options', 'nosniff')
      .setHeader('Cross-Origin-Resource-Policy', 'same-origin')
      .setHeader('X-Frame-Options', 'DENY');
    // A page of another site can point its own name at 127.0.0.1, but cannot change this header.
    if (!LOOPBACK_HOST.test(request.headers.host ?? ''))
      return end(403, 'Perflens answers on the loopback address only.');
    const url = request.url ?? '';
    const given = Buffer.alloc(this.prefix.length, url.padEnd(this.prefix.length));
    if (!timingSafeEqual(given, Buffer.from(this.prefix)) || !['GET', 'HEAD'].includes(request.method ?? ''))
      return end(404, 'Use the whole address that perflens printed.');
    const [path, query] = url.slice(this.prefix.length).split('?');
    const file = /^files\/\d+$/.test(path) && this.files[Number(path.slice('files/'.length))];
    if (path === '' || path === 'index.html') {
      const html = readFileSync(join(APP_FOLDER, 'index.html'), 'utf8');
      return end(200, withManifestLink(html), 'text/html; charset=utf-8');
    }
    if (path === MANIFEST_FILE) return end(200, JSON.stringify(await this.manifest()), 'application/json');
    if (path === 'locate') {
      const { files, refusal } = await locatorFor(this.call.file)(libraryOf(new URLSearchParams(query)));
      return end(200, JSON.stringify({ files: this.offer(files), refusal }), 'application/json');
    }
    if (!file) return this.serveApp(Object.assign(request, { url: `/${path}` }), response);
    const [, from = 0, to = file.source.size - 1] = (/^bytes=(\d+)-(\d+)$/.exec(request.headers.range ?? '') ?? []).map(
      Number,
    );
    if (from > to + 1 || to >= file.source.size) return end(416);
    await file.source.verify?.();
    if (request.headers.range) response.setHeader('Content-Range', `bytes ${from}-${to}/${file.source.size}`);
    response.writeHead(request.headers.range ? 206 : 200, {
      'Content-Type': 'application/octet-stream',
      'Content-Length': to - from + 1,
    });
    for await (const chunk of chunksOf(file.source, from, to + 1)) {
      // A chunk is only lent, so it must be sent before the next is asked for.
      const failure = await new Promise((sent) => response.write(chunk, sent));
      if (failure) return;
    }
    response.end();
  }

  /** The files are listed anew for each page load, so that a reload opens what perf has recorded since. */
  async manifest(): Promise<Manifest> {
    const { call, spill } = this;
    const inputs = this.piped ?? (call.file === undefined ? [] : await inputsAt(call.file, spill));
    // A recording that cannot be read is reported at once.
    await inputs[0]?.source.verify?.();
    const symbols = this.offer(await symbolInputs(call, spill)).map((file) => ({ ...file, isForSymbols: true }));
    return {
      perflens: MANIFEST_VERSION,
      files: [...this.offer(inputs), ...symbols],
      architecture: call.architecture?.name,
      locator: 'locate',
    };
  }

  private offer(files: readonly InputFile[]): ManifestFile[] {
    return files.map((file) => ({
      url: `files/${this.files.push(file) - 1}`,
      name: file.name,
      size: file.source.size,
    }));
  }
}

function libraryOf(query: URLSearchParams): LibraryQuery {
  const inode = query.get('inode');
  return {
    path: query.get('path') ?? '',
    kind: query.get('kind') as LibraryQuery['kind'],
    buildId: query.get('buildId') || undefined,
    host: query.get('host') ?? '',
    is32Bit: query.get('is32Bit') === 'true',
    inode: inode ? BigInt(inode) : undefined,
  };
}

/** Other users can read a process's arguments, so the browser gets the address through a private file. */
async function openBrowser(url: string): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'perflens-'));
  const path = join(folder, 'open.html');
  writeFileSync(
    path,
    `<!doctype html><meta http-equiv="refresh" content="0;url=${url}"><a href="${url}">Open Perflens</a>`,
    { mode: 0o600 },
  );
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const { default: open } = await import('open');
  const tellToOpen = (): void => tell('No browser could be started. Open the address above.');
  await open(pathToFileURL(path).href).then((child) => child.on('error', tellToOpen), tellToOpen);
}

export async function run(call: Call): Promise<void> {
  const port = wholeNumber('port', call.port ?? '0', 65_535);
  const spill = new Spill(openNodeScratch);
  const local = new LocalServer(call, spill, call.file === '-' ? await inputsAt('-', spill) : undefined);
  await local.manifest();
  const server = createServer((request, response) => {
    local
      .handle(request, response)
      .catch((error: Error) =>
        response.headersSent
          ? response.destroy()
          : response.writeHead(error instanceof InputError ? 412 : 400).end(error.message),
      );
  });
  await new Promise<void>((listening, failed) => {
    server
      .on('error', (error) => failed(new InputError(`Port ${port} cannot be used: ${error.message}`)))
      .listen(port, '127.0.0.1', listening);
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${local.prefix}`;
  await print(`${url}\n`);
  tell('Serving on this machine only. Press Ctrl+C to stop.');
  if (!call['no-open']) await openBrowser(url);
}
