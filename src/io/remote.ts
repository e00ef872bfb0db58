import { textOf } from './bytes';
import { valuesOf } from './decompress';
import { InputError, LimitError } from './errors';
import { LIMITS } from './limits';
import { type ByteSource, readUpTo } from './source';
import type { Spill } from './spill';
import type { Task } from './task';

const RESUMES = 3;

/** Downloads a file once, into the spill store. It needs no ranges, but resumes with them if the connection drops. */
export async function download(url: string, spill: Spill, task: Task): Promise<ByteSource> {
  const start = spill.size;
  let response = await request(url);
  // Across origins Content-Encoding is hidden, so the length is good for progress only.
  const length = Number(response.headers.get('Content-Length'));
  if (length > LIMITS.fileBytes) throw new LimitError(`${url} is past the limit of ${LIMITS.fileBytes / 2 ** 30} GiB.`);
  const version = versionOf(response);
  for (let resumes = 0; ; resumes++) {
    try {
      for await (const chunk of valuesOf(response.body ?? new ReadableStream())) {
        await spill.append(chunk);
        await task.step('Downloading', spill.size - start, spill.size - start <= length ? length : 0);
      }
      break;
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      const received = spill.size - start;
      const dropped = new InputError(
        `The connection dropped after ${received.toLocaleString('en')} bytes of ${url}. Try again.`,
      );
      const resumed = await request(url, { Range: `bytes=${received}-` }).catch(() => undefined);
      if (resumed && versionOf(resumed) !== version) throw changedMidway(url);
      // The rest of a file has the rest of its length only if the first answer was not compressed on the fly.
      const fits = resumed?.status === 206 && Number(resumed.headers.get('Content-Length')) === length - received;
      if (!resumed || !fits || resumes === RESUMES) throw dropped;
      response = resumed;
    }
  }
  const latest = await fetch(url, { method: 'HEAD', ...PRIVATE }).catch(() => undefined);
  if (latest?.ok && version && versionOf(latest) && versionOf(latest) !== version) throw changedMidway(url);
  const source = spill.since(start);
  if (/^\s*<(!doctype html|html|head)/i.test(textOf(await readUpTo(source, 0, 256)))) {
    throw new InputError(
      `${url} gave a web page, not a file. Use the link to the raw file; this one may need a login.`,
    );
  }
  return source;
}

const PRIVATE: RequestInit = { cache: 'no-store', referrerPolicy: 'no-referrer' };

function changedMidway(url: string): InputError {
  return new InputError(`${url} changed on the server while it was being downloaded. Try again.`);
}

/** Hosts give a compressed answer its own ETag, so the date is the better mark. */
function versionOf({ headers }: Response): string | null {
  return headers.get('Last-Modified') ?? headers.get('ETag');
}

async function request(url: string, headers: Record<string, string> = {}): Promise<Response> {
  let response: Response;
  try {
    response = await fetch(url, { headers, ...PRIVATE });
  } catch {
    // A request that needs no CORS tells a refusal from a host that is down.
    const answered = await fetch(url, { method: 'HEAD', mode: 'no-cors', ...PRIVATE }).then(Boolean, () => false);
    const { host } = new URL(url);
    throw new InputError(
      answered
        ? `${host} does not let other sites read ${url} (CORS). It must send the header Access-Control-Allow-Origin.`
        : `${host} could not be reached. Check the address and your connection.`,
    );
  }
  if (response.status === 404) throw new InputError(`${url} was not found on the server (404).`);
  if (!response.ok) throw new InputError(`The server refused ${url} (status ${response.status}).`);
  return response;
}
