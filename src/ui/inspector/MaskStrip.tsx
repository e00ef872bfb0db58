import type { ReactNode } from 'react';
import type { RegisterDetail } from '../../query/views/registerDumps';
import { hex } from '../../values/words';
import { narrow } from '../state/store';

function setBitCount(mask: bigint): number {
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
  const clause = qwords === 1 ? `${source} == ${hex(value)}` : `popcount(${source}) == ${setBitCount(value)}`;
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
        {setBitCount(shown)} of {lanes}
      </span>
      <code className="dim clip">{hex(value)}</code>
    </button>
  );
}
