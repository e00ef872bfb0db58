import { execSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { build } from 'vite';
import { chromiumOptions } from '../support/browsers.ts';
import { staticHost } from '../support/staticHost.ts';
import { FOLDER } from './inputs.ts';

/** In the page: resolves when no view waits for an answer, and that state has been painted. */
const SETTLED = `async () => {
  const macrotask = () => new Promise((resolve) => setTimeout(resolve));
  // Asking in every frame would take processor time from the work.
  const change = () => new Promise((resolve) => {
    const observer = new MutationObserver(() => resolve(observer.disconnect()));
    observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ['aria-busy'] });
  });
  const isBusy = () => !document.querySelector('.start [role="alert"]') &&
    (document.querySelector('[aria-busy="true"], progress') || !document.querySelector('[role="tabpanel"]'));
  await macrotask();
  do {
    while (isBusy()) await change();
    await new Promise(requestAnimationFrame);
    await macrotask();
  } while (isBusy());
  return performance.now();
}`;

/** The production build in Chromium, with a persistent profile, as a user has. */
export async function startPage() {
  const profile = mkdtempSync(join(FOLDER, 'profile-'));
  const host = await staticHost({ '/': 'dist' });
  const context = await chromium.launchPersistentContext(profile, {
    ...chromiumOptions(),
    viewport: { width: 1280, height: 720 },
    serviceWorkers: 'block',
  });
  const page = await context.newPage();
  page.setDefaultTimeout(300_000);
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'silent',
    publicDir: false,
    build: { write: false, lib: { entry: 'e2e/bench/baseline.worker.ts', formats: ['iife'], name: 'baseline' } },
  });
  const home = async (view = '') => {
    await page.goto('about:blank');
    await page.goto(`${host.origin}/#v=1&${view}`);
    await page.evaluate(
      `window.longest = 0; new PerformanceObserver((list) => list.getEntries().forEach((task) => { longest = Math.max(longest, task.duration); })).observe({ type: 'longtask' })`,
    );
    // A user's pointer reaches the page before the file does.
    await page.mouse.move(300, 300);
    await page.waitForTimeout(400);
  };
  const timeUntilDrawn = (script: string) =>
    page.evaluate(
      `(async () => { const start = performance.now(); ${script}; return (await (${SETTLED})()) - start; })()`,
    ) as Promise<number>;
  const renderers = () =>
    execSync(`pgrep -f -- '--type=[r]enderer.*${profile}' || true`, { encoding: 'utf8' }).split('\n').filter(Boolean);
  /** In milliseconds, of all the browser's processes. */
  const processorTime = () =>
    execSync(`pgrep -f -- '[-]-user-data-dir=${profile}'`, { encoding: 'utf8' })
      .trim()
      .split('\n')
      .map((pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/.*\) /, '').split(' '))
      .reduce((sum, fields) => sum + 10 * (Number(fields[11]) + Number(fields[12])), 0);
  const memory = (field: string) =>
    1024 *
    Math.max(
      ...renderers().map((pid) =>
        Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0),
      ),
    );

  return {
    page,
    home,
    /** Bytes of the tab's process: now, and at its highest. */
    memory: () => ({ now: memory('RssAnon'), peak: memory('VmHWM') }),

    async baseline(path: string, expands = false) {
      await home();
      await page.evaluate(
        `document.body.append(Object.assign(document.createElement('input'), { type: 'file', id: 'bare' }))`,
      );
      await page.setInputFiles('#bare', path);
      const before = processorTime();
      const read = (await page.evaluate(`new Promise((resolve) => {
        const worker = new Worker(URL.createObjectURL(new Blob([${JSON.stringify(output[0].code)}])));
        worker.onmessage = ({ data }) => resolve(data);
        worker.postMessage({ file: bare.files[0], expands: ${expands} });
      })`)) as { ms: number; bytes: number };
      return { ...read, busy: processorTime() - before };
    },

    /** Milliseconds from the files' arrival. */
    async open(paths: string[]) {
      await page.evaluate('performance.clearMarks()');
      await page.evaluate(`void (window.opened = new Promise((resolve) => {
        new PerformanceObserver((list) => list.getEntriesByName('perflens:open').length && resolve()).observe({ type: 'mark' });
      }).then(${SETTLED}))`);
      const before = processorTime();
      await page.setInputFiles('#open-files', paths);
      const end = (await page.evaluate('opened')) as number;
      const busy = processorTime() - before;
      await page.waitForFunction(() => performance.getEntriesByName('perflens:ready').length);
      const marks = Object.fromEntries(
        await page.evaluate(`performance.getEntriesByType('mark').map(({ name, startTime }) => [name, startTime])`),
      );
      const since = (time: number) => time - marks['perflens:open'];
      const samples = Number(
        (await page.getByLabel('Selected samples').textContent({ timeout: 1000 })).replace(/.* of |\D/g, ''),
      );
      return {
        firstRows: since(marks['perflens:first-rows']),
        ready: since(marks['perflens:ready']),
        painted: since(end),
        samples,
        busy,
      };
    },

    /** Milliseconds from following a link to its view being drawn. */
    show: (view: string) => timeUntilDrawn(`location.hash = ${JSON.stringify(`v=1&${view}`)}`),

    scrollTo: (top: number) =>
      timeUntilDrawn(`await new Promise((resolve) => {
        const grid = document.querySelector('[role="grid"]');
        grid.addEventListener('scroll', resolve, { once: true });
        grid.scrollTop = ${top};
      })`),

    /** Frames a second while `step` runs once in each. */
    framesPerSecond: (step: string) =>
      page.evaluate(`(async () => {
        const grid = document.querySelector('[role="grid"]');
        const start = await new Promise(requestAnimationFrame);
        let end;
        for (let i = 0; i < 120; i++) { ${step}; end = await new Promise(requestAnimationFrame); }
        return 120000 / (end - start);
      })()`) as Promise<number>,

    async close() {
      await context.close();
      host.close();
      rmSync(profile, { recursive: true });
    },
  };
}
