import { createContext, type ReactNode, use, useRef } from 'react';
import type { InstructionDetail } from '../../query/views/instruction';
import type { RegisterDetail } from '../../query/views/registerDumps';
import { floatLiteral } from '../../values/clauses';
import {
  FLOAT_FORMATS,
  LANE_TESTS,
  LANE_WORDS,
  type LaneType,
  laneBits,
  readLanes,
  shortLane,
} from '../../values/lanes';
import { bytesAsText } from '../../values/readings';
import { hex } from '../../values/words';
import { narrow } from '../state/store';
import type { LaneReading } from '../state/view';
import { roving } from '../widgets/roving';
import { useIsNear } from '../widgets/useIsNear';

/** In a narrow pane, lines are half as long. */
export const IsNarrow = createContext(false);

function typeOfReading(reading: LaneReading): LaneType {
  return reading === 'hex' ? 'u32' : reading === 'text' ? 'u8' : reading;
}

/** As many as are sure to fit a line. */
const LINE_CHARACTERS = 56;

/** A float can be rounded to fit, but a long integer needs a wider lane. */
function lanesInLine({ value, qwords }: RegisterDetail, reading: LaneReading): number {
  if (reading === 'text') return 32;
  const type = typeOfReading(reading);
  const usual = { 8: 16, 64: 4 }[laneBits(type)] ?? 8;
  const isWideInteger = /^[iu](32|64)$/.test(reading);
  return isWideInteger && readLanes(value, qwords, type).some(({ text }) => text.length > LINE_CHARACTERS / usual)
    ? usual / 2
    : usual;
}

interface Props {
  readonly register: RegisterDetail;
  readonly reading: LaneReading;
  /** How many of its low bits to show. */
  readonly bits?: number;
  /** Lanes whose bit is clear here are struck out. */
  readonly mask?: bigint;
  /** Low in a list. Its lanes are drawn once they are scrolled near, since 32 vectors have up to 2,048. */
  readonly isLate?: boolean;
}

/** The lanes of one vector, lane 0 first, in lines of 256 bits or of 16 bytes. A heavier line ends each 128 bits. */
export function Lanes({ register, reading, bits = 64 * register.qwords, mask, isLate }: Props): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  const isDrawn = useIsNear(ref, !isLate) || !isLate;
  const type = typeOfReading(reading);
  const width = laneBits(type);
  const longest = lanesInLine(register, reading);
  const columns = Math.min(bits / width, use(IsNarrow) ? longest / 2 : longest);
  const lines = Math.ceil(bits / width / columns);
  /** Each clipped lane costs a step of its own to paint. */
  const room = Math.floor(LINE_CHARACTERS / longest);
  return (
    <div
      ref={ref}
      className={`lanes mono ${reading}`}
      style={{
        containIntrinsicHeight: 29 * lines - 1,
        gridTemplate: `repeat(${lines}, 28px) / repeat(${columns}, minmax(0, 1fr))`,
      }}
      data-roving={columns}
    >
      {[...(isDrawn ? readLanes(register.value, bits / 64, type) : []).entries()].map(
        ([index, { text, kind, bits: raw }]) => {
          const lane = `${register.source}.${type}[${index}]`;
          const clause =
            kind === 'zero' || kind === 'normal'
              ? `${lane} == ${reading === 'hex' ? hex(raw) : FLOAT_FORMATS[type] ? floatLiteral(text) : text}`
              : `${LANE_TESTS[kind]}(${lane})`;
          const shown =
            reading === 'hex'
              ? raw.toString(16).padStart(8, '0')
              : reading === 'text'
                ? bytesAsText(raw, 1, true)
                : shortLane(text, type in FLOAT_FORMATS, width === 64 ? 11 : 6);
          const isOff = mask !== undefined && ((mask >> BigInt(index)) & 1n) === 0n;
          const labelWith = (value: string): string =>
            `${lane}: ${[value, kind === 'subnormal' && LANE_WORDS[kind], isOff && 'masked off'].filter(Boolean).join(', ')}`;
          const edge = ((index + 1) * width) % 128 === 0 && (index + 1) % columns !== 0 ? ' edge' : '';
          return (
            <button
              key={index}
              type="button"
              {...roving(index === 0)}
              className={`${kind}${isOff ? ' off' : ''}${edge}${shown.length > room && reading !== 'hex' ? ' cut' : ''}`}
              aria-label={labelWith(shown)}
              title={labelWith(reading === 'hex' ? hex(raw) : text)}
              onClick={() => narrow(clause)}
            >
              <small>{(reading !== 'text' || index % 8 === 0) && index}</small>
              {shown}
            </button>
          );
        },
      )}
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
  const placeOf = (bit: number): number => bit + 0.4 * (bit >> 3);
  const barsOf = (state: bigint, down: string, top: number): string =>
    Array.from({ length: lanes }, (_, bit) =>
      ((shown >> BigInt(bit)) & 1n) === state ? `M${placeOf(bit) + 0.5} ${top}${down}` : '',
    ).join('');
  return (
    <button type="button" className="mask-strip row" title={`Filter: ${clause}`} onClick={() => narrow(clause)}>
      <svg className="bits" aria-hidden="true" viewBox={`0 0 ${placeOf(lanes - 1) + 1} 10`} preserveAspectRatio="none">
        <path d={barsOf(0n, 'v4', 3)} />
        <path d={barsOf(1n, 'v10', 0)} className="on" />
      </svg>
      <span className="number">
        {countOf(shown)} of {lanes}
      </span>
      <code className="dim clip">{hex(value)}</code>
    </button>
  );
}

/** An instruction states its type, but a move serves any, so there the bits decide. */
export function likelyReading(register: RegisterDetail, instruction?: InstructionDetail): LaneReading {
  const isMove = instruction?.mnemonic.includes('mov');
  return (isMove ? register.laneType : undefined) ?? instruction?.laneType ?? register.laneType ?? 'hex';
}
