import { hasMagic, textOf, viewOf } from './bytes';
import { InputError } from './errors';
import { LIMITS } from './limits';
import { type ByteSource, readUpTo, sliceSource } from './source';

export interface ZipEntry {
  readonly name: string;
  readonly deflated: boolean;
  readonly data: ByteSource;
}

const IN_ZIP64_FIELD = 0xffffffff;

/**
 * Reads the central directory. fflate's streaming reader instead searches the data for signatures, which
 * misreads a stored entry that happens to contain one.
 */
export async function* zipEntries(source: ByteSource): AsyncGenerator<ZipEntry> {
  const directory = await readDirectory(source);
  const view = viewOf(directory);
  for (let at = 0; hasMagic(directory, 'PK\x01\x02', at);) {
    const [nameLength, extraLength, commentLength] = [28, 30, 32].map((field) => view.getUint16(at + field, true));
    const name = textOf(directory.subarray(at + 46, at + 46 + nameLength));
    const method = view.getUint16(at + 10, true);
    if (view.getUint16(at + 8, true) & 1) throw new InputError('it is encrypted');
    if (method !== 0 && method !== 8) throw new InputError(`it uses compression method ${method}`);

    let wide = at + 46 + nameLength;
    const extraEnd = wide + extraLength;
    while (wide < extraEnd && view.getUint16(wide, true) !== 1) wide += 4 + view.getUint16(wide + 2, true);
    const [, storedSize, headerAt] = [24, 20, 42].map((field) => {
      const value = view.getUint32(at + field, true);
      if (value !== IN_ZIP64_FIELD) return value;
      wide += 8;
      return Number(view.getBigUint64(wide - 4, true));
    });
    const header = viewOf(await readUpTo(source, headerAt, 30));
    const start = headerAt + 30 + header.getUint16(26, true) + header.getUint16(28, true);
    if (start + storedSize > source.size) throw new InputError('it ends early');
    if (!name.endsWith('/')) yield { name, deflated: method === 8, data: sliceSource(source, start, storedSize) };
    at = extraEnd + commentLength;
  }
}

async function readDirectory(source: ByteSource): Promise<Uint8Array> {
  const tail = await readUpTo(source, Math.max(0, source.size - 66_000), 66_000);
  const end = tail.findLastIndex((byte, at) => byte === 0x50 && hasMagic(tail, 'PK\x05\x06', at));
  if (end < 0) throw new InputError('its list of files is missing, as when a download is cut short');
  let size = viewOf(tail).getUint32(end + 12, true);
  let position = viewOf(tail).getUint32(end + 16, true);
  if (hasMagic(tail, 'PK\x06\x07', end - 20)) {
    const zip64 = viewOf(await readUpTo(source, Number(viewOf(tail).getBigUint64(end - 12, true)), 56));
    size = Number(zip64.getBigUint64(40, true));
    position = Number(zip64.getBigUint64(48, true));
  }
  return readUpTo(source, position, Math.min(size, LIMITS.sectionBytes));
}
