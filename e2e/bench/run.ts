// usage: npm run bench [-- PART...]. It needs Linux, perf, gcc and 20 GB of disk; samply is used if it is on the PATH.
import { readFileSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { gunzipSync } from 'node:zlib';
import { serve } from '../support/app.ts';
import { findProgram } from '../support/browsers.ts';
import * as inputs from './inputs.ts';
import { startPage } from './page.ts';
import { faster, line, median, middleOf, ms, near, race, same, time, timed, within } from './report.ts';

// Where extra certificates are named, Node spends 50 ms on them at each start.
const NODE = 'env -u NODE_EXTRA_CA_CERTS node';
const CLI = `${NODE} dist/cli.js`;
const GPRS = 'AX,BX,CX,DX,SI,DI,BP,SP,IP,FLAGS,CS,SS,R8,R9,R10,R11,R12,R13,R14,R15';
const LIBC = timed(`ldd ${inputs.busy()}`).output.match(/\/\S+libc\.so\S*|\/\S+ld-linux\S*/g);
const app = await startPage();
const gigabytes = (bytes: number) => `${(bytes / 1e9).toFixed(2)} GB`;
const countIn = (table: string) => Number(/([\d,]+) samples/.exec(table)[1].replaceAll(',', ''));
const bareRead = async (path: string) => (await app.baseline(path)).ms;
const openAnew = async (paths: string[], view = '') => {
  await app.home(view);
  return app.open(paths);
};
const load = (paths: string[], view = '', measure = 'ready') =>
  median(
    () => openAnew(paths, view),
    (result) => result[measure],
  );

/** The pair with the median ratio. The two take turns, since the machine's speed drifts. */
const paired = (theirs: () => number | Promise<number>, ours: () => Promise<number>, runs = 3) =>
  median(
    async () => ({ theirs: await theirs(), ours: await ours() }),
    (pair) => pair.ours / pair.theirs,
    runs,
  );

async function fullLoad(job: string, path: string, target?: number) {
  const { ours, theirs } = await paired(
    () => bareRead(path),
    async () => (await openAnew([path])).ready,
  );
  near(job, ours, theirs, target);
  return { ready: ours, bare: theirs };
}

/** A step of a few frames varies by a whole frame, so it is run more often. */
const quick = (view: () => string) => median(() => app.show(view()), Number, 9);

/** A first question needs the file opened anew. */
async function firstQuestion(job: string, paths: string[], filter: string, target: number) {
  const { ours, theirs } = await paired(
    () => bareRead(paths[0]),
    () => openAnew(paths).then(() => app.show(`filter=${filter}`)),
    5,
  );
  near(job, ours, theirs, target);
  await checkSelected(paths[0], filter);
}

/** The page reads a file in another way than the command does. */
async function checkSelected(path: string, filter: string) {
  const shown = await app.page.getByLabel('Selected samples').textContent();
  same(
    filter,
    Number(shown.replace(/ of .*|,/g, '')),
    countIn(timed(`${CLI} top ${path} --by event --filter '${filter}'`).output),
  );
}

const SAMPLY_OUTPUT = `${inputs.FOLDER}/samply.json.gz`;
const samply = (path: string) => (findProgram('samply') ? [`samply import -s -n -o ${SAMPLY_OUTPUT} ${path}`] : []);

/** samply leaves out a sample that repeats the time of the one before. */
function checkSamply(samples: number) {
  const { threads } = JSON.parse(gunzipSync(readFileSync(SAMPLY_OUTPUT)).toString());
  const theirs = threads.reduce((sum, thread) => sum + thread.samples.length, 0);
  same('thousands of samples', Math.round((samples - theirs) / 1000), 0);
}

const report = (path: string) => `perf report -i ${path} --stdio --no-children -g none --sort sym`;

const PARTS = {
  async load() {
    const path = inputs.regs();
    const [csv, script] = race(
      `${CLI} export ${path} --format csv --columns ip,${GPRS} | wc -l`,
      `perf script -i ${path} -G -F ip,iregs | wc -l`,
    );
    const opened = await load([path], '', 'firstRows');
    same('samples', opened.samples, Number(script.output));
    line(`**${opened.samples.toLocaleString('en')} samples, ${gigabytes(statSync(path).size)}**`, '');
    within('first rows', opened.firstRows, 200);
    const { ready, bare } = await fullLoad('full load', path, 1.25);
    faster('full load', ready, '`perf script`', script.ms, 4);
    for (const [job, file] of [
      ['drop to flame graph', path],
      ['– the same without registers', inputs.chains()],
    ]) {
      const [command] = samply(file);
      const { ours, theirs } = await paired(
        () => (command ? timed(command).ms : 1),
        async () => {
          const { painted, samples } = await openAnew([file, inputs.busy(), ...LIBC], 'tab=flame');
          if (command) checkSamply(samples);
          return painted;
        },
        5,
      );
      if (command) faster(job, ours, '`samply import`', theirs, 6);
      else within(job, ours);
    }
    const served = await serve([path]);
    await app.page.goto(served.url);
    await app.page.waitForFunction(() => performance.getEntriesByName('perflens:ready').length, null, { polling: 250 });
    near(
      'full load through `perflens FILE`',
      await app.page.evaluate(() => performance.getEntriesByName('perflens:ready')[0].startTime),
      bare,
    );
    served.stop();
    same('lines', Number(csv.output) - 1, opened.samples);
    faster('`export --format csv`', csv.ms, '`perf script`', script.ms, 2);
  },

  async views() {
    await firstQuestion('first filter on a register', [inputs.regs(), inputs.busy(), ...LIBC], 'DX>=4096', 1.2);
    let bound = 0;
    within('later filter on it', await quick(() => `filter=DX>${++bound}`), 50);
    // Recent orders are remembered, so each run spells the register another way.
    const sorts = [];
    for (const by of ['DX', 'dx', 'rdx']) {
      sorts.push([await app.show(`sort={"by":"${by}","descending":false}`), await app.scrollTo(1e6)]);
      await app.scrollTo(0);
    }
    const middle = (step: number) => middleOf(sorts.map((times) => times[step]));
    within('sort by it', middle(0), 300);
    within('– then a jump far down, which needs the whole order', middle(1));
    within('its page, with every chart', await app.show('tab=registers&register=DX'));
    within(
      'later histogram of it',
      await quick(() => `tab=registers&register=DX&scale=${++bound % 2 ? 'linear' : 'log2'}&signed=true`),
      50,
    );
    within('overview of all registers', await app.show('tab=registers'));
    const views = {
      Samples: 'tab=samples',
      'the overview of registers': 'tab=registers',
      'the page of DX': 'tab=registers&register=DX',
      Functions: 'tab=functions',
      'the flame graph': 'tab=flame',
    };
    for (const [name, view] of Object.entries(views)) {
      await app.show(view);
      within(`new time range: ${name}`, await quick(() => `${view}&range=[${++bound}e8,${bound + 250}e8]`), 100);
    }
    // The browser reports only tasks of over 50 ms.
    const longest = (await app.page.evaluate('longest')) as number;
    line(
      'longest freeze of the page in those',
      longest ? ms(longest) : 'none over 50 ms',
      '',
      '',
      '≤ 50 ms',
      longest === 0,
    );
    await app.show('');
    await frameRates('');
  },

  async commands() {
    const path = inputs.regs();
    const bySymbol = (job: string, file: string, target?: number) => {
      const [ours, peer] = race(`${CLI} top ${file} --by sym`, report(file));
      faster(job, ours.ms, '`perf report`', peer.ms, target);
    };
    bySymbol('`top --by sym`', path, 2);
    bySymbol('– the same without registers', inputs.chains(), 2);
    bySymbol('– the same with `-z`, on 800,000 samples', inputs.regsCompressed(), 2);
    bySymbol('– the same on 300 samples', inputs.tiny(), 2);
    const [ours, pipeline] = race(
      `${CLI} top ${path} --by DX --format jsonl --limit 5`,
      `perf script -i ${path} -G -F iregs | awk '{ print $5 }' | sort | uniq -c | sort -rn | head -5`,
    );
    same(
      'top values',
      ours.output.replace(/{"key":\["(\w+)"\],"samples":(\d+).*/g, '$2 DX:$1'),
      pipeline.output.replace(/^ +/gm, ''),
    );
    faster('`top --by DX`', ours.ms, '`perf script` pipeline', pipeline.ms, 10);
    const [info, read] = race(`${CLI} info ${path}`, `cat ${path} > /dev/null`);
    near('`info`', info.ms, read.ms, undefined, '`cat`');
    const [all, whole] = [
      `${CLI} export ${path} > /dev/null`,
      `perf script -i ${path} --no-inline -F comm,pid,tid,time,period,event,ip,sym,dso,iregs,uregs > /dev/null`,
    ].map(timed);
    faster('`export`, all fields', all.ms, '`perf script`', whole.ms);
    within('`export --format folded`', time(`${CLI} export ${path} --format folded`).ms);
    within(
      '`export --format parquet`, 4 columns',
      time(`${CLI} export ${path} --format parquet --columns time,sym,ip,DX > /dev/null`).ms,
    );
    within('`pack`', timed(`${CLI} pack ${path} -o ${inputs.FOLDER}/site && rm -r ${inputs.FOLDER}/site`).ms);
  },

  async dwarf() {
    for (const [name, path] of [
      ['a compiler', inputs.compilerDwarf()],
      ['a small program', inputs.dwarf()],
    ]) {
      const [ours, script, peer] = race(
        `${CLI} top ${path} --by caller`,
        `perf script -i ${path} --no-inline -F ip | awk -v RS= 'END { print NR }'`,
        ...samply(path),
      );
      if (peer) checkSamply(countIn(ours.output));
      same('samples', countIn(ours.output), Number(script.output));
      faster(
        `unwinding ${countIn(ours.output).toLocaleString('en')} samples of ${name}`,
        ours.ms,
        '`perf script`',
        script.ms,
        5,
      );
      if (peer) faster('– the same', ours.ms, '`samply import`', peer.ms, 1);
    }
    within(
      '– in the page, drop to flame graph',
      (await load([inputs.dwarf(), inputs.busy(), ...LIBC], 'tab=flame', 'painted')).painted,
    );
  },

  async vectors() {
    const path = inputs.zmm();
    const { bare } = await fullLoad('500,000 ZMM samples: full load', path, 1.25);
    await firstQuestion('NaNs in all their lanes', [path], 'any(isnan(vec.f32))', 1.5);
    near('the page of ZMM0', await app.show('tab=registers&register=ZMM0'), bare);
    near('the page of OPMASK1', await app.show('tab=registers&register=OPMASK1'), bare);
    let start = 0;
    for (const [name, view] of [
      ['the overview of registers', 'tab=registers'],
      ['the page of ZMM0', 'tab=registers&register=ZMM0'],
    ]) {
      await app.show(view);
      within(`new time range: ${name}`, await quick(() => `${view}&range=[${++start}e6,${start + 250}e6]`));
    }
    await app.show('');
    await frameRates(', with 32 ZMM registers');
  },

  async huge() {
    for (const [name, path, expands] of [
      ['DWARF', inputs.hugeDwarf(), false],
      ['`-z`', inputs.compressed(), true],
    ] as const) {
      await app.baseline(path, expands);
      const bare = await app.baseline(path, expands);
      await app.home();
      const { ready } = await app.open([path]);
      near(
        `${name}, ${gigabytes(bare.bytes)}: full load`,
        ready,
        bare.ms,
        expands ? 1.5 : 1.25,
        expands ? 'only expanding' : undefined,
      );
      line('its peak memory', gigabytes(app.memory().peak), '', '', '≤ 1.5 GB', app.memory().peak <= 1.5e9);
    }
  },

  async shapes() {
    const shapes = {
      '2 million small samples': inputs.twoMillion,
      'big-endian': inputs.bigEndian,
      pipe: inputs.pipe,
      '5,000 threads, 200,000 mappings': inputs.crowded,
      'stacks 1,000 deep': inputs.deep,
      'all values distinct': inputs.distinct,
    };
    for (const [name, input] of Object.entries(shapes)) {
      const path = input();
      await fullLoad(`${name}: full load`, path, 1.25);
      line(
        '– then its flame graph, the page of DX',
        `${ms(await app.show('tab=flame'))}, ${ms(await app.show('tab=registers&register=DX'))}`,
      );
      const [ours, peer] = race(`${CLI} top ${path} --by sym`, `${report(path)} -n`);
      same(
        `samples of ${name}`,
        countIn(ours.output),
        [...peer.output.matchAll(/^ +[\d.]+% +(\d+)/gm)].reduce((sum, [, count]) => sum + Number(count), 0),
      );
      faster('– `top --by sym`', ours.ms, '`perf report`', peer.ms, 2);
    }
    within('300 samples: full load', (await load([inputs.tiny()])).ready);
    const withSymbols = (option: string) => time(`${CLI} top ${inputs.deep()} --by sym ${option}`).ms;
    within('a library of 200,000 symbols', withSymbols(`--symbols ${inputs.manySymbols()}`) - withSymbols(''), 300);
  },

  async scale() {
    const [small, large] = [await load([inputs.twoMillion()]), await load([inputs.twentyMillion()])];
    near('20 million samples: full load', large.ready, small.ready, 11, '2 million');
    await app.home();
    const empty = app.memory().now;
    await app.open([inputs.twentyMillion()]);
    await app.show('tab=flame');
    await collectGarbage();
    const perSample = (app.memory().now - empty) / large.samples;
    line('its memory, with stacks built', `${perSample.toFixed(0)} bytes a sample`, '', '', '≤ 64', perSample <= 64);
    await app.home();
    await app.open([inputs.fiftyMillion()]);
    await app.page.getByRole('grid').press('End');
    await app.page.locator('[aria-rowindex="50000001"]').getByText('50.00').waitFor();
    await app.page.getByRole('grid').press('Home');
    await frameRates(', 50 million rows');
  },

  async leaks() {
    await app.home();
    const storage = () =>
      app.page.evaluate('navigator.storage.estimate().then(({ usage }) => usage)') as Promise<number>;
    const visit = async (path: string) => {
      await app.open([path]);
      await app.page.getByTitle('Close this recording').click();
    };
    const state = async () => {
      await collectGarbage();
      return `${Math.round(app.memory().now / 1e6)} MB, ${Math.round((await storage()) / 1e6)} MB stored`;
    };
    await visit(inputs.tiny());
    const before = await state();
    for (let i = 0; i < 20; i++) await visit(i === 10 ? inputs.compressed() : inputs.twoMillion());
    line('after 20 files', await state(), `before: ${before}`);
  },

  /** For each target that is missed: the time that it allows, beside what part of the job takes alone. */
  async limits() {
    const limit = (job: string, least: number, allowed: number) => near(job, least, allowed, undefined, 'allowed');
    const onAllCores = (busy: number) => busy / availableParallelism();
    line('**What stops the missed targets**', '');
    for (const [name, path] of [
      ['0.93 GB', inputs.regs()],
      ['ZMM', inputs.zmm()],
      ['small samples', inputs.twoMillion()],
    ]) {
      const bare = await median(
        () => app.baseline(path),
        ({ ms }) => ms,
      );
      limit(`${name}: the bare read's processor time, over both cores`, onAllCores(bare.busy), 1.25 * bare.ms);
      limit('– that of the full load', onAllCores((await load([path], '', 'busy')).busy), 1.25 * bare.ms);
    }
    for (const [name, path] of [
      ['flame graph: processor time over both cores', inputs.regs()],
      ['– the same without registers', inputs.chains()],
    ])
      for (const command of samply(path))
        limit(
          name,
          onAllCores((await load([path, inputs.busy(), ...LIBC], 'tab=flame', 'busy')).busy),
          (await median(() => timed(command).ms)) / 6,
        );
    for (const [name, path, option] of [
      ['`-z`: Node only expands the file', inputs.regsCompressed(), 'expand'],
      ['stacks 1,000 deep: Node only reads the file', inputs.deep(), ''],
    ]) {
      const [bare, peer] = race(`${NODE} e2e/bench/bareCommand.js ${path} ${option}`, report(path));
      same('whether all was read', Number(bare.output) >= statSync(path).size, true);
      limit(name, bare.ms, peer.ms / 2);
    }
  },
};

async function collectGarbage() {
  await app.page.requestGC();
  await app.page.waitForTimeout(3000);
}

async function frameRates(suffix: string) {
  const steps = {
    scrolling: `grid.dispatchEvent(new WheelEvent('wheel', { deltaY: 72, cancelable: true }))`,
    'dragging the scroll bar': 'grid.scrollTop += 72',
    'stepping through samples': `grid.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowDown', bubbles: true }))`,
  };
  for (const [job, step] of Object.entries(steps)) {
    const place = () => app.page.locator('[role="rowgroup"]').innerText();
    const before = await place();
    const rate = await app.framesPerSecond(step);
    same(`whether ${job} moved the rows`, (await place()) !== before, true);
    line(job + suffix, `${rate.toFixed(0)} frames a second`, '', '', '60', rate >= 58.5);
  }
}

console.log('| Job | Perflens | Beside it | Ratio | Target |\n|---|---|---|---|---|');
try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
    await PARTS[name]().catch((error) => {
      console.error(`${name} failed:`, error);
      process.exitCode = 1;
    });
  }
} finally {
  await app.close();
}
