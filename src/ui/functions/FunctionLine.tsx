import { Rows3 } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { FunctionRow } from '../../query/views/functions';
import { quoted } from '../../values/clauses';
import { formatCount } from '../../values/units';
import { narrow, setView } from '../state/store';
import { IconButton } from '../widgets/IconButton';
import { roving } from '../widgets/roving';
import { Meter } from '../widgets/Values';

interface Props {
  readonly row: FunctionRow;
  /** The weight that shares are of. */
  readonly whole: number;
  readonly hasTotals: boolean;
  /** False for a library, a thread or an instruction. */
  readonly isFunction: boolean;
  readonly isFirst: boolean;
  readonly isChosen: boolean;
}

function FunctionLineView({ row, whole, hasTotals, isFunction, isFirst, isChosen }: Props): ReactNode {
  const { label, detail, alias, self, total, clause } = row;
  const choose = (): void => setView({ func: label });
  const showSamples = (): void =>
    narrow(self.samples === 0 && isFunction ? `stack == ${quoted(label)}` : clause, { tab: 'samples' });
  return (
    <tr className="clickable" aria-current={isChosen}>
      <td>
        <Meter part={self.weight} whole={whole} />
      </td>
      {hasTotals && (
        <td className="total">
          <Meter part={total?.weight ?? 0} whole={whole} />
        </td>
      )}
      <td className="number dim">{formatCount(self.samples)}</td>
      <td className="grow" title={[label, alias, detail].filter(Boolean).join('\n')}>
        <button
          type="button"
          className="mono clip"
          {...roving(isFirst)}
          onFocus={isFunction ? choose : undefined}
          onClick={isFunction ? choose : () => narrow(clause)}
        >
          {label}
        </button>{' '}
        {!`${label}+`.startsWith(`${detail}+`) && <small className="dim">{detail}</small>}
        {alias && <small className="dim clip alias">also named {alias}</small>}
      </td>
      <td>
        <IconButton label={`Samples of ${label}`} icon={Rows3} tabIndex={-1} onClick={showSamples} />
      </td>
    </tr>
  );
}

export const FunctionLine = memo(FunctionLineView);
