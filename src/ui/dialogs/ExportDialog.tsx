import { type ReactNode, useState } from 'react';
import type { ExportFormat } from '../../query/export';
import { plural } from '../../values/units';
import { useColumnSources } from '../samples/chosenColumns';
import { saveBlob } from '../state/files';
import { call, reportFailure } from '../state/session';
import { showDialog, useSelection, useSummary, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Segmented } from '../widgets/Choice';
import { Facts } from '../widgets/Layout';

const FORMATS: Record<ExportFormat, [title: string, about: string]> = {
  csv: ['CSV', 'For spreadsheets.'],
  jsonl: ['JSONL', 'One object to a line, for jq and scripts.'],
  parquet: ['Parquet', 'For DuckDB or Spark. Integers keep all 64 bits.'],
  folded: ['Folded stacks', 'For other flame graph tools.'],
};

export function ExportDialog(): ReactNode {
  const { name } = useSummary();
  const [selection, sort, shown] = [useSelection(), useView('sort'), useColumnSources()];
  const [format, setFormat] = useState<ExportFormat>('csv');
  const [which, setWhich] = useState<'shown' | 'all'>('shown');
  const size = useAnswer('selectionSize', { selection }).value;
  const leftOut = (format === 'folded' && size?.leftOut) || 0;
  const count = size && size.samples - leftOut;
  const save = (): void => {
    const columns = which === 'shown' && format !== 'folded' ? shown : undefined;
    showDialog();
    call((engine, id) => engine.export(id, { selection, sort, format, columns })).result.then(
      (blob) => saveBlob(blob, `${name}.${format}`),
      reportFailure,
    );
  };
  const formats = Object.entries(FORMATS).map(([key, [title]]) => [key as ExportFormat, title] as const);
  const facts: [string, ReactNode][] = [
    ['Format', <Segmented key="format" label="Format" value={format} choices={formats} onChange={setFormat} />],
    [
      'Columns',
      <Segmented
        key="columns"
        label="Columns"
        value={which}
        choices={[
          ['shown', `The table's ${plural(shown.length, 'column')}`],
          ['all', 'Every field and register'],
        ]}
        onChange={setWhich}
      />,
    ],
  ];
  return (
    <>
      <Facts facts={facts.slice(0, format === 'folded' ? 1 : 2)} />
      <div className="row">
        <span className="dim spacer">
          {FORMATS[format][1]} {format !== 'folded' && 'Times are nanoseconds, as recorded.'}{' '}
          {leftOut > 0 && `It has ${size?.event} alone, since unlike events do not add up.`}
        </span>
        <button type="button" className="button primary" disabled={!count} onClick={save}>
          Save {count !== undefined && plural(count, 'sample')}
        </button>
      </div>
    </>
  );
}
