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
import { hex, hexDigits } from '../../values/words';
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
function lanesInLine(value: bigint, qwords: number, reading: LaneReading): number {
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

/** The lanes of one vector, lane 0 first, in as many lines as they need. A heavier line ends each 128 bits. */
export function Lanes({ register, reading, bits = 64 * register.qwords, mask, isLate }: Props): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  const isDrawn = useIsNear(ref, !isLate) || !isLate;
  const type = typeOfReading(reading);
  const width = laneBits(type);
  const longest = lanesInLine(register.value, bits / 64, reading);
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
              ? hexDigits(raw, 4)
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

/** An instruction states its type, but a move serves any, so there the bits decide. */
export function likelyReading(register: RegisterDetail, instruction?: InstructionDetail): LaneReading {
  const isMove = instruction?.mnemonic.includes('mov');
  return (isMove ? register.laneType : undefined) ?? instruction?.laneType ?? register.laneType ?? 'hex';
}
