import type { Task } from '../io/task';
import { compilerFor } from '../query/expression/compile';
import { splitList } from '../query/expression/parse';
import { RECORD_OPTIONS } from '../query/expression/vocabulary';
import { GroupCounts } from '../query/groups/groupCounts';
import { Groups } from '../query/groups/grouping';
import { json, printable } from '../values/escape';
import { formatCount, formatShare, plural } from '../values/units';
import { type Call, oneOf, UsageError, wholeNumber } from './options';
import { tellNonePasses, withAnalysis } from './session';
import { aligned, print, tell } from './terminal';

const TABLE_ROWS = 30;
const ROWS_AT_ONCE = 2 ** 16;

export async function run(call: Call): Promise<void> {
  if (call.by === undefined) throw new UsageError('top needs --by, such as --by sym.');
  const isTable = oneOf('format', call.format, ['table', 'jsonl']) === 'table';
  const limit =
    call.limit === undefined ? (isTable ? TABLE_ROWS : Infinity) : wholeNumber('limit', call.limit) || Infinity;
  const keys = splitList(call.by);
  // Code without a symbol is grouped by library and offset, not as one unknown.
  const sources = keys.map((key) => (key === 'sym' ? 'func' : key));
  await withAnalysis(call, async (analysis, task) => {
    const compiler = await compilerFor(analysis, sources);
    for (const source of sources) compiler.value(source);
    const selected = await analysis.selector.rows({ event: '', filter: call.filter ?? '' }, task);
    if (selected.length === 0) tellNonePasses(analysis, call.filter);
    // Unlike events are never added up: each has its own list.
    const parts = selected.length > 0 ? analysis.selector.split(selected) : [];
    for (const { choice, rows } of parts) {
      const groups = new GroupCounts(analysis.recording, await Groups.of(analysis, rows, sources, task));
      const ids = groups.top(limit);
      if (isTable)
        await printTable(groups, ids, keys, `${printable(choice.label)}: ${plural(rows.length, 'sample')}`, task);
      else await printLines(groups, ids, parts.length > 1 ? `,"event":${json(choice.label)}` : '', task);
      const [onlyKey = []] = groups.count === 1 ? await groups.keys(ids, task) : [];
      for (const [i, { text }] of onlyKey.entries()) if (text === undefined) tellAbsent(keys[i], choice.label);
    }
  });
}

function tellAbsent(key: string, event: string): void {
  const option = RECORD_OPTIONS.get(key);
  tell(`No selected sample of ${event} has ${key}.${option ? ` Record it with perf record ${option}.` : ''}`);
}

async function printTable(
  groups: GroupCounts,
  ids: number[],
  keys: string[],
  title: string,
  task: Task,
): Promise<void> {
  const { weight } = groups.byHead.total();
  const rows = (await groups.keys(ids, task)).map((cells, i) => {
    const { samples, weight: own } = groups.at(ids[i]);
    return [
      formatShare(own, weight),
      formatCount(samples),
      String(groups.period(ids[i])),
      ...cells.map(({ text }) => text ?? '-'),
    ];
  });
  const shown =
    ids.length < groups.count ? `, the ${formatCount(ids.length)} heaviest shown (--limit 0 shows all)` : '';
  await print(
    `# ${title} in ${plural(groups.count, 'group')}${shown}\n${aligned([['share', 'samples', 'period', ...keys], ...rows], 3)}`,
  );
}

async function printLines(groups: GroupCounts, ids: number[], eventMember: string, task: Task): Promise<void> {
  for (let from = 0; from < ids.length; from += ROWS_AT_ONCE) {
    const lines = (await groups.keys(ids.slice(from, from + ROWS_AT_ONCE), task, true)).map((cells, i) => {
      const id = ids[from + i];
      const key = json(cells.map(({ text }) => text ?? null));
      return `{"key":${key},"samples":${groups.at(id).samples},"period":"${groups.period(id)}"${eventMember}}\n`;
    });
    await print(lines.join(''));
  }
}
