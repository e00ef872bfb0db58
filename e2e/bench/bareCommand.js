// The least that a command can cost in Node: reading a file, or expanding a -z file. Not TypeScript, which starts slower.
// usage: node bareCommand.js FILE [expand]
import { openSync, readFileSync, readSync } from 'node:fs';

const [path, expands] = process.argv.slice(2);
const COMPRESSED = 81;

function* payloadsOf(file) {
  const [start, length] = [40, 48].map((at) => Number(file.readBigUInt64LE(at)));
  for (let at = start; at < start + length; at += file.readUInt16LE(at + 6))
    if (file.readUInt32LE(at) === COMPRESSED) yield file.subarray(at + 8, at + file.readUInt16LE(at + 6));
}

let bytes = 0;
if (expands) {
  const decoder = new (await import('zstddec/stream')).ZSTDDecoder();
  await decoder.init();
  try {
    for (const piece of decoder.decodeStreaming(payloadsOf(readFileSync(path)))) {
      bytes += piece.length;
      piece.buffer.transfer(0);
    }
  } catch {
    // perf never ends its frame.
  }
} else {
  const [file, chunk] = [openSync(path), new Uint8Array(2 ** 18)];
  for (let count = 1; count > 0; bytes += count) count = readSync(file, chunk);
}
console.log(bytes);
