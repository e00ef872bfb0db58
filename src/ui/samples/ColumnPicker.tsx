import { ArrowDown, ArrowUp, Pin, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { ExpressionBox } from '../filter/ExpressionBox';
import { setView, useSummary, useView } from '../state/store';
import { IconButton } from '../widgets/IconButton';
import { roving } from '../widgets/roving';
import { columnOf, useColumnSources, usePinned, withColumns } from './chosenColumns';

export function ColumnPicker(): ReactNode {
  const { words, registers } = useSummary();
  const [columns, pinned, lanes, sort] = [useColumnSources(), usePinned(), useView('lanes'), useView('sort')];
  const toggled = (list: readonly string[], source: string): string[] =>
    list.includes(source) ? list.filter((each) => each !== source) : [...list, source];
  const add = (...sources: string[]): void =>
    setView({
      columns: withColumns(
        columns,
        sources.filter((source) => !columns.includes(source)),
      ),
    });
  const remove = (...sources: string[]): void =>
    setView({
      columns: columns.filter((source) => !sources.includes(source)),
      ...(sort && sources.includes(sort.by) && { sort: undefined }),
    });
  const ordered = [
    ...pinned.filter((source) => columns.includes(source)),
    ...columns.filter((source) => !pinned.includes(source)),
  ];
  const canMove = (from: number, to: number): boolean =>
    to in ordered && pinned.includes(ordered[from]) === pinned.includes(ordered[to]);
  const move = (from: number, to: number): void => {
    if (!canMove(from, to)) return;
    const swapped = ordered.with(from, ordered[to]).with(to, ordered[from]);
    setView({ columns: swapped, pinned: swapped.filter((source) => pinned.includes(source)) });
  };
  const groups = {
    Sample: words.filter(({ group }) => group === 'sample').map(({ name }) => name),
    Registers: registers.map(({ source, kind }) => columnOf(source, kind, lanes)),
    'User dump': registers
      .filter(({ dumps }) => dumps.length > 1)
      .map(({ source, kind }) => columnOf(`user.${source}`, kind, lanes)),
  };
  return (
    <div className="column-picker">
      <section>
        <ExpressionBox
          label="Computed column"
          placeholder="A computed column: type it, then Enter"
          onSubmit={(source) => source && add(source)}
        />
        {Object.entries(groups).map(
          ([title, sources]) =>
            sources.length > 0 && (
              <div key={title} data-roving>
                <div className="row">
                  <h3 className="spacer">{title}</h3>
                  <button type="button" className="link" aria-label={`${title}: all`} onClick={() => add(...sources)}>
                    All
                  </button>
                  <button
                    type="button"
                    className="link"
                    aria-label={`${title}: none`}
                    onClick={() => remove(...sources)}
                  >
                    None
                  </button>
                </div>
                {sources.map((source, i) => (
                  <button
                    key={source}
                    type="button"
                    className="chip mono"
                    {...roving(i === 0)}
                    aria-pressed={columns.includes(source)}
                    onClick={() => (columns.includes(source) ? remove(source) : add(source))}
                  >
                    {source}
                  </button>
                ))}
              </div>
            ),
        )}
      </section>
      <section>
        <div className="row">
          <h3 className="spacer">{ordered.length} shown</h3>
          <button
            type="button"
            className="link"
            onClick={() => setView({ columns: undefined, pinned: undefined, widths: undefined })}
          >
            Reset
          </button>
        </div>
        <ol data-roving={4}>
          {ordered.map((source, i) => (
            <li key={source} className="row">
              <code className="clip spacer">{source}</code>
              <IconButton
                {...roving(i === 0)}
                label={`Pin ${source}`}
                icon={Pin}
                aria-pressed={pinned.includes(source)}
                onClick={() => setView({ pinned: toggled(pinned, source) })}
              />
              <IconButton
                {...roving(false)}
                label={`Move ${source} left`}
                icon={ArrowUp}
                aria-disabled={!canMove(i, i - 1)}
                onClick={() => move(i, i - 1)}
              />
              <IconButton
                {...roving(false)}
                label={`Move ${source} right`}
                icon={ArrowDown}
                aria-disabled={!canMove(i, i + 1)}
                onClick={() => move(i, i + 1)}
              />
              <IconButton {...roving(false)} label={`Remove ${source}`} icon={X} onClick={() => remove(source)} />
            </li>
          ))}
        </ol>
      </section>
    </div>
  );
}
