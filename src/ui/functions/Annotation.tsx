import { maxIndex } from 'd3-array';
import { Fragment, type ReactNode } from 'react';
import type { AnnotatedInstruction } from '../../query/views/annotate';
import { formatShare, plural } from '../../values/units';
import { showDialog, useSelection } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Answered } from '../widgets/Answered';
import { Empty, Table } from '../widgets/Layout';
import { scrollIntoView } from '../widgets/scrollIntoView';
import { Narrow, ValueChips } from '../widgets/Values';

function Lines({
  instructions,
  whole,
  isFirst,
}: {
  instructions: readonly AnnotatedInstruction[];
  whole: number;
  isFirst: boolean;
}): ReactNode {
  const hottest = isFirst ? maxIndex(instructions, ({ weight }) => weight) : -1;
  return instructions.map(({ offset, mnemonic, operands, samples, weight, clause, values, source }, i) => (
    <tr key={offset} ref={i === hottest ? scrollIntoView : undefined} className={samples > 0 ? undefined : 'dim'}>
      <td
        className="number heat"
        style={{ backgroundSize: `${(100 * weight) / whole}% 18px` }}
        title={plural(samples, 'sample')}
      >
        {samples > 0 && <Narrow clause={clause}>{formatShare(weight, whole)}</Narrow>}
      </td>
      <td className="number mono faint">{offset}</td>
      <td className="grow mono" title={operands}>
        {mnemonic} {operands}
        {values.map(({ name, distinct, top }) => (
          <div key={name} className="clip">
            <span className="dim">
              {name} {top.length === 0 && `has ${plural(distinct, 'value')}, all rare`}
            </span>
            <ValueChips
              values={top.map((value) => ({ ...value, clause: value.clause && `${clause} and ${value.clause}` }))}
              whole={weight}
            />
          </div>
        ))}
      </td>
      <td className="dim">
        {source !== instructions[i - 1]?.source && (
          <span className="clip source" title={source}>
            <bdi>{source}</bdi>
          </span>
        )}
      </td>
    </tr>
  ));
}

export function Annotation({ func }: { func: string }): ReactNode {
  const answer = useAnswer('annotate', { selection: useSelection(), label: func });
  return (
    <div className="scroll annotation">
      <Answered answer={answer}>
        {({ bodies, whole, leftOut, missing }) =>
          missing ? (
            <Empty title="No instructions to show">
              {missing}{' '}
              <button type="button" className="link" onClick={() => showDialog('symbols')}>
                Symbols
              </button>
            </Empty>
          ) : (
            <div>
              {leftOut > 0 && (
                <p className="toolbar dim">Not listed: {plural(leftOut, 'sample')} in other code of this name.</p>
              )}
              <Table
                label="Instructions"
                headings={['Share', 'At', 'Instruction, and top values of its inputs', 'Source']}
                numeric={[0, 1]}
              >
                {bodies.map(({ title, instructions }, i) => (
                  <Fragment key={title}>
                    {bodies.length > 1 && (
                      <tr>
                        <td colSpan={4} className="body-title">
                          Function {i + 1} of {bodies.length} with this name: <code>{title}</code>
                        </td>
                      </tr>
                    )}
                    <Lines instructions={instructions} whole={whole.weight} isFirst={i === 0} />
                  </Fragment>
                ))}
              </Table>
            </div>
          )
        }
      </Answered>
    </div>
  );
}
