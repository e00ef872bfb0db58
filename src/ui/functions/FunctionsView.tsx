import './functions.css';
import { ArrowDown } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatCount, formatShare } from '../../values/units';
import { setView, showDialog, useSelection, useSummary, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Answered } from '../widgets/Answered';
import { Segmented } from '../widgets/Choice';
import { Empty, Split, Table } from '../widgets/Layout';
import { SearchBox } from '../widgets/SearchBox';
import { FunctionDetail } from './FunctionDetail';
import { FunctionLine } from './FunctionLine';

const GROUPS = [
  ['func', 'Function'],
  ['dso', 'Library'],
  ['tid', 'Thread'],
  ['code', 'Instruction'],
] as const;

/** Below a row's height, so that the first rows overflow any window. More are fetched as the list nears its end. */
const PIXELS_A_ROW = 22;
const MOST_ROWS = 1600;
const NOTABLE_SHARE = 0.1;

export function FunctionsView(): ReactNode {
  const { hasStacks } = useSummary();
  const [by = 'func', search = '', chosen] = [useView('group'), useView('search'), useView('func')];
  const [sortsByTotal, setSortsByTotal] = useState(false);
  const [limit, setLimit] = useState(Math.ceil(Math.max(innerHeight, screen.height) / PIXELS_A_ROW));
  const answer = useAnswer('functionList', { selection: useSelection(), by, sortsByTotal, search, limit });
  const isByFunction = answer.asked?.by === 'func';
  const func = chosen ?? (isByFunction ? answer.value?.rows[0]?.label : undefined);
  const hasTotals = hasStacks && answer.value?.rows[0]?.total !== undefined;
  const unnamedShare = (answer.value?.unnamed ?? 0) / (answer.value?.whole.weight || 1);
  const sortButton = (label: string, isTotal: boolean): ReactNode => (
    <button
      type="button"
      className="row sort"
      disabled={!hasTotals}
      aria-pressed={sortsByTotal === isTotal}
      onClick={() => setSortsByTotal(isTotal)}
    >
      {label} {hasTotals && sortsByTotal === isTotal && <ArrowDown size={12} />}
    </button>
  );
  const list = (
    <div className="pane">
      <div className="toolbar">
        <Segmented
          label="Group by"
          value={by}
          choices={GROUPS}
          onChange={(group) => setView({ group, search: undefined })}
        />
        <span className="spacer" />
        {unnamedShare >= NOTABLE_SHARE && (
          <button
            type="button"
            className="link"
            title="This share of the selection has no name. Add symbols. Until then, this code is grouped in blocks, which may span functions"
            onClick={() => showDialog('symbols')}
          >
            {formatShare(unnamedShare, 1)} unnamed
          </button>
        )}
        <SearchBox label="Search" />
      </div>
      <div
        className="scroll"
        onScroll={({ currentTarget: list }) =>
          list.scrollTop + 2 * list.clientHeight > list.scrollHeight &&
          !answer.isStale &&
          setLimit(Math.min(MOST_ROWS, 2 * limit))
        }
      >
        <Answered answer={answer} hasControls>
          {({ rows, count, whole }) => (
            <div>
              <Table
                label="Functions"
                headings={[
                  sortButton('Self', false),
                  ...(hasTotals ? [sortButton('Total', true)] : []),
                  'Samples',
                  'Name',
                  'Show',
                ]}
                numeric={[hasTotals ? 2 : 1]}
              >
                {rows.map((row, i) => (
                  <FunctionLine
                    key={`${row.label} ${row.detail}`}
                    row={row}
                    whole={whole.weight}
                    hasTotals={hasTotals}
                    isFunction={isByFunction}
                    isFirst={i === 0}
                    isChosen={isByFunction && row.label === func}
                  />
                ))}
              </Table>
              {rows.length === 0 && <Empty title={`No name contains “${search}”`} />}
              {count > rows.length && (
                <p className="toolbar dim">
                  {formatCount(count - rows.length)} lighter ones are not shown. Search to find them.
                </p>
              )}
            </div>
          )}
        </Answered>
      </div>
    </div>
  );
  return by === 'func' ? <Split main={list} side={func && <FunctionDetail func={func} />} sideSize="50%" /> : list;
}
