import type { ReactNode } from 'react';
import type { RegisterDetail } from '../../query/views/registerDumps';
import { bytesAsText, hex } from '../../values/format';
import { LANE_TESTS, type LaneType, laneBits, readLanes } from '../../values/lanes';
import { narrow } from '../state/store';
import type { LaneReading } from '../state/view';
import { roving } from '../widgets/roving';
import { LANE_WORDS, shortLane } from '../widgets/Values';

function typeOfReading(reading: LaneReading): LaneType {
  return reading === 'hex' ? 'u32' : reading === 'text' ? 'u8' : reading;
}

interface Props {
  readonly register: RegisterDetail;
  readonly reading: LaneReading;
  /** How many of its low bits to show. */
  readonly bits?: number;
  /** Lanes whose bit is clear here are struck out. */
  readonly mask?: bigint;
}

/** The lanes of one vector, lane 0 first, in lines of 256 bits or of 16 bytes. A heavier line ends each 128 bits. */
export function Lanes({ register, reading, bits = 64 * register.qwords, mask }: Props): ReactNode {
  const type = typeOfReading(reading);
  const width = laneBits(type);
  const columns = Math.min(bits / width, reading === 'text' ? 32 : width === 8 ? 16 : width === 64 ? 4 : 8);
  return (
    <div
      className={`lanes mono ${reading}`}
      style={{ gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))` }}
      data-roving={columns}
    >
      {[...readLanes(register.value, bits / 64, type).entries()].map(([index, { text, kind, bits: raw }]) => {
        const lane = `${register.source}.${type}[${index}]`;
        const clause =
          kind === 'zero' || kind === 'normal'
            ? `${lane} == ${reading === 'hex' ? hex(raw) : text}`
            : `${LANE_TESTS[kind]}(${lane})`;
        const shown =
          reading === 'hex'
            ? raw.toString(16).padStart(8, '0')
            : reading === 'text'
              ? bytesAsText(raw, 1, true)
              : shortLane(text);
        const isOff = mask !== undefined && ((mask >> BigInt(index)) & 1n) === 0n;
        const labelWith = (value: string): string =>
          `${lane}: ${[value, kind === 'subnormal' && LANE_WORDS[kind], isOff && 'masked off'].filter(Boolean).join(', ')}`;
        const edge = ((index + 1) * width) % 128 === 0 && (index + 1) % columns !== 0 ? ' edge' : '';
        return (
          <button
            key={index}
            type="button"
            {...roving(index === 0)}
            className={`${kind}${isOff ? ' off' : ''}${edge}`}
            aria-label={labelWith(shown)}
            data-lane={reading !== 'text' || index % 8 === 0 ? index : undefined}
            title={labelWith(reading === 'hex' ? hex(raw) : text)}
            onClick={() => narrow(clause)}
          >
            {shown}
          </button>
        );
      })}
    </div>
  );
}

function countOf(mask: bigint): number {
  return mask.toString(2).replaceAll('0', '').length;
}

/** A mask as a strip of bits, bit 0 first. */
export function MaskStrip({
  register: { value, qwords, source },
  lanes = 64 * qwords,
}: {
  register: RegisterDetail;
  lanes?: number;
}): ReactNode {
  const shown = BigInt.asUintN(lanes, value);
  const clause = qwords === 1 ? `${source} == ${hex(value)}` : `popcount(${source}) == ${countOf(value)}`;
  return (
    <button type="button" className="mask-strip row" title={`Filter: ${clause}`} onClick={() => narrow(clause)}>
      <span className="bits" aria-hidden="true">
        {Array.from({ length: lanes }, (_, bit) => bit).map((bit) => (
          <i key={bit} className={(shown >> BigInt(bit)) & 1n ? 'on' : undefined} />
        ))}
      </span>
      <span className="number">
        {countOf(shown)} of {lanes}
      </span>
      <code className="dim clip">{hex(value)}</code>
    </button>
  );
}
