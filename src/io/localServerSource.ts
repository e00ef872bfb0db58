import type { Bytes } from './bytes';
import { FileChangedError, InputError } from './errors';
import { CAN_READ_INTO } from './readInto';
import { SCAN_CHUNK, ScanStreams } from './scanStreams';
import type { ByteSource, Spare } from './source';

const SEEK_COST = 2 ** 19;

/** Ranged reads from Perflens's own local server, which answers 412 once the file has changed. */
export function localServerSource(url: string, name: string, size: number): ByteSource {
  const stopped = (): never => {
    throw new InputError('The perflens command has stopped. Run it again to go on.');
  };

  async function request(from: number, to: number): Promise<Response> {
    const response = await fetch(url, { headers: { Range: `bytes=${from}-${to - 1}` }, cache: 'no-store' }).catch(
      stopped,
    );
    if (response.status !== 206) throw new FileChangedError(name);
    return response;
  }

  // A request costs the browser as much as several megabytes of an answer.
  const streams = new ScanStreams(async (from) => (await request(from, size)).body as ReadableStream, SEEK_COST);
  const verify = async (): Promise<void> => void (await request(0, 1));

  async function read(position: number, length: number, spare?: Spare): Promise<Bytes> {
    if (length === 0) return new Uint8Array();
    const streamed = spare && CAN_READ_INTO ? streams.read(position, length, spare) : undefined;
    const bytes = await (streamed ?? (await request(position, position + length)).bytes()).catch(() => undefined);
    // An answer that breaks off gives no reason, but the next one does.
    return bytes?.length === length ? bytes : verify().then(stopped);
  }

  return { size, seekCost: SEEK_COST, chunkSize: SCAN_CHUNK, read, verify };
}
