import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect } from '@playwright/test';
import { expectRows, filterBox, filterBy, goTo, grid, inspector, pick, region, test } from './support/app';
import { PerfWriter } from './support/perfWriter';
import { staticHost } from './support/staticHost';

const KNOWN = {
  x86_64: { BX: 'c0de030123456703', R12: 'c0de120123456712', R15: 'c0de150123456715' },
  aarch64: { x19: 'c0de190123456719', x24: 'c0de240123456724', x28: 'c0de280123456728' },
  ppc64le: { r14: 'c0de140123456714', r20: 'c0de200123456720', r29: 'c0de290123456729' },
  s390x: { R6: 'c0de060123456706', R9: 'c0de090123456709', R10: 'c0de100123456710' },
  armv7: { r4: 'c0de0104', r8: 'c0de0108', r10: 'c0de0110' },
  i686: { BX: 'c0de0103', SI: 'c0de0106', DI: 'c0de0107' },
  mips64el: { $16: 'c0de160123456716', $20: 'c0de200123456720', $23: 'c0de230123456723' },
  riscv64: { s1: 'c0de090123456709', s2: 'c0de180123456718', s11: 'c0de270123456727' },
};
const regs = () => gunzipSync(readFileSync('e2e/fixtures/x86_64/regs.data.gz'));

for (const [arch, constants] of Object.entries(KNOWN)) {
  test(`${arch} shows the known constants under the right names`, async ({ page, app }) => {
    await page.goto(app);
    await pick(page, `${arch}/regs.data.gz`, `${arch}/demo`);
    await filterBy(page, 'sym == "hold_known_registers"');
    await grid(page).getByRole('row').nth(5).getByText('hold_known_registers').click();
    for (const [name, value] of Object.entries(constants)) {
      await expect(
        inspector(page)
          .getByRole('row')
          .filter({ has: page.getByRole('rowheader', { name, exact: true }) }),
      ).toContainText(`0x${value}`);
    }
  });
}

test('the NaN is in lane 5, and leads to vdivps and the zero in its input', async ({ page, app }) => {
  await page.goto(app);
  await page.getByRole('link', { name: /YMM lanes/ }).click();
  await goTo(page, 'Registers');
  await page.getByRole('button', { name: 'YMM0', exact: true }).click();
  await region(page, 'NaN in 347 samples')
    .getByRole('button', { name: /First sample/ })
    .click();
  await expectRows(page, 347);
  await expect(region(page, 'Lanes').getByRole('button', { name: 'YMM0.f32[5]: NaN' })).toBeVisible();
  const previous = inspector(page).getByRole('listitem', { name: 'previous instruction' });
  await expect(previous).toContainText('vdivps ymm0, ymm1');
  await expect(previous).toContainText('vecdemo lengths');
  await expect(previous.getByRole('button', { name: 'YMM1.f32[5]: 0', exact: true })).toBeVisible();
});

test('a mask is laid over the lanes, and a ZMM register narrows to its XMM part', async ({ page, app }) => {
  await page.goto(`${app}?url=/files/layouts/example-1.data`);
  const lanes = region(page, 'Lanes');
  await lanes.getByLabel('Lane type').selectOption('u32');
  await lanes.getByLabel('Mask to lay over the lanes').selectOption('OPMASK1');
  await expect(lanes.getByRole('button', { name: /^ZMM0\.u32.*masked off/ })).toHaveCount(15);
  await expect(lanes.getByRole('button', { name: 'ZMM0.u32[5]: 0', exact: true })).toBeVisible();
  await lanes.getByRole('button', { name: 'XMM', exact: true }).click();
  await expect(lanes.getByRole('button', { name: /^ZMM0\.u32/ })).toHaveCount(4);
});

test('a filtered register comes first, and the last of 32 vectors is drawn when it is scrolled to', async ({
  page,
  app,
}) => {
  await page.goto(`${app}?url=/files/layouts/v4-shrinking.data#v=1&filter=has(R15) and has(ZMM31)`);
  await expect(grid(page).getByRole('columnheader')).toContainText(['code', 'R15', 'AX']);
  const lanes = region(page, 'Lanes');
  await lanes.getByRole('button', { name: 'ZMM31', exact: true }).scrollIntoViewIfNeeded();
  await expect(lanes.getByRole('button', { name: /^ZMM31\.\w+\[1\]/ })).toBeVisible();
});

test('the table works by keyboard: move, copy, sort, filter, and Back', async ({ page, app, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.goto(app);
  await pick(page, regs());
  await expectRows(page, 638);
  await grid(page).press('End');
  await expect(inspector(page)).toContainText('Sample 638');
  for (const key of ['Home', 'ArrowDown', 'ArrowRight', 'ArrowRight']) await grid(page).press(key);
  await expect(page.locator('#active-cell')).toHaveText('152');
  await grid(page).press('c');
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('152');
  for (const key of 'ss') await grid(page).press(key);
  await expect(grid(page).getByRole('columnheader', { name: 'tid' })).toHaveAttribute('aria-sort', 'descending');
  await expect(page.locator('#active-cell')).toHaveText('156');
  await grid(page).press('Enter');
  await expect(filterBox(page)).toHaveValue('tid == 156');
  await page.goBack();
  await expectRows(page, 638);
  const marks = await page.evaluate(() => performance.getEntriesByType('mark').map(({ name }) => name));
  expect(marks).toEqual(['perflens:open', 'perflens:first-rows', 'perflens:ready']);
});

test('columns are computed, pinned, resized and exported', async ({ page, app }) => {
  await page.goto(`${app}?url=/files/layouts/example-4.data#v=1&columns=["r0"]`);
  await page.getByRole('button', { name: 'Columns' }).click();
  await page.getByLabel('Computed column').fill('msr.PR + 41');
  await page.getByLabel('Computed column').press('Enter');
  await page.getByRole('button', { name: 'Pin msr.PR + 41' }).click();
  await page.keyboard.press('Escape');
  await expect(grid(page).getByRole('gridcell')).toHaveText(['41', '0xc00000000012b77c']);
  const header = grid(page).getByRole('columnheader').first();
  const { x, y, width } = await header.boundingBox();
  await page.mouse.move(x + width - 3, y + 12);
  await page.mouse.down();
  await page.mouse.move(x + width + 57, y + 12, { steps: 3 });
  await page.mouse.up();
  await expect(header).toHaveCSS('width', `${width + 60}px`);
  await page.getByRole('button', { name: 'Export' }).click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Save 1 sample' }).click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8')).toBe('r0,msr.PR + 41\n0xc00000000012b77c,41\n');
});

test('the filter box completes names, and mends a near miss', async ({ page, app }) => {
  await page.goto(`${app}?url=demos/x86_64.zip`);
  await filterBox(page).pressSequentially('fla');
  await page.keyboard.press('Tab');
  await filterBox(page).pressSequentially('.z');
  await page.getByRole('option', { name: /ZF/ }).click();
  await expect(filterBox(page)).toHaveValue('FLAGS.ZF');
  await filterBy(page, 'commm == "demo-child"');
  await expect(page.getByRole('alert')).toContainText('Did you mean comm?');
  await page.getByRole('tab', { name: 'Samples' }).click();
  await page.getByRole('button', { name: 'Use it' }).click();
  await expect(grid(page).getByRole('row').nth(1)).toContainText('demo-child');
});

test('a scaled scroll bar reaches every row, and a long load shows rows early', async ({ page, app }, info) => {
  const COUNT = 3_000_000;
  const writer = new PerfWriter({ events: [{ fields: ['time'] }] });
  const data = Buffer.alloc(16 * COUNT, writer.sample({}));
  for (let i = 0; i < COUNT; i++) data.writeUInt32LE(1000 * i, 16 * i + 8);
  writeFileSync(info.outputPath('many.data'), writer.file([data]));
  await page.goto(app);
  await page.evaluate(() =>
    new MutationObserver(() => document.body.textContent.includes('so far') && performance.mark('early')).observe(
      document.body,
      { subtree: true, childList: true },
    ),
  );
  await pick(page, info.outputPath('many.data'));
  await expectRows(page, COUNT);
  expect(await page.evaluate(() => performance.getEntriesByName('early').length)).toBeGreaterThan(0);
  await grid(page).evaluate((element) => element.scrollTo(0, 1e9));
  await expect(grid(page).getByRole('row').last()).toContainText('2.999999');
  await expect(grid(page).getByRole('row').last()).toBeInViewport();
  await grid(page).hover();
  await page.mouse.wheel(0, -240);
  await expect(grid(page).getByRole('row').last()).toContainText(/2\.9999(89|90)/);
});

test('a long load and a long query show progress, and can be cancelled', async ({ page, app }) => {
  const writer = new PerfWriter({ events: [{ fields: ['time'] }] });
  const stalled = await staticHost(
    {},
    {
      intercept: (_, response) => {
        response.writeHead(200, { 'Access-Control-Allow-Origin': '*' }).write('PERFILE2');
        return true;
      },
    },
  );
  await page.goto(`${app}?url=${stalled.origin}/perf.data`);
  await expect(page.getByRole('progressbar')).toBeVisible();
  await page.getByRole('button', { name: 'Cancel' }).click();
  stalled.close();
  await pick(page, writer.file([Buffer.alloc(16e6, writer.sample({ time: 2n ** 62n }))]));
  await expectRows(page, 1e6);
  await filterBy(page, `time${' / 1'.repeat(300)} == 0`);
  await expect(page.getByRole('progressbar', { name: 'Computing' })).toBeVisible();
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expect(page.getByRole('tabpanel')).toContainText('Cancelled.');
  await expect(page.getByRole('progressbar')).toHaveCount(0);
  await page.goBack();
  await expectRows(page, 1e6);
});

test('after each bad input the next file opens without a reload', async ({ page, app }) => {
  await page.goto(app);
  for (const [bytes, message] of [
    [new Uint8Array(), 'is empty'],
    [Buffer.from('hello'), 'not a perf recording'],
    [readFileSync('e2e/fixtures/x86_64/demo'), 'program or library'],
  ] as const) {
    await pick(page, bytes);
    await expect(page.getByRole('alert')).toContainText(message);
  }
  await pick(page, regs().subarray(0, 100_000));
  await expect(page.getByRole('alert')).toContainText('cut short');
  await expect(grid(page).getByRole('row').nth(3)).toContainText('demo');
  await pick(page, regs());
  await expectRows(page, 638);
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('a file that is replaced while open says so, and opens again', async ({ page, app }, info) => {
  const path = info.outputPath('perf.data');
  writeFileSync(path, regs());
  await page.goto(app);
  await pick(page, path);
  await expectRows(page, 638);
  copyFileSync('e2e/fixtures/x86_64/zstd.data', path);
  await expect(page.getByRole('alert')).toContainText('has changed since it was opened');
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByRole('button', { name: 'Open it again' }).click(),
  ]);
  await chooser.setFiles(path);
  await expectRows(page, 632);
});

test('a --threads folder opens, and a killed recording asks for its architecture', async ({ page, app }) => {
  await page.goto(app);
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByRole('button', { name: 'Choose a folder' }).click(),
  ]);
  await chooser.setFiles('e2e/fixtures/x86_64/threads.data');
  await expectRows(page, 318);
  await pick(page, 'x86_64/killed.data.gz');
  await expect(inspector(page).getByRole('rowheader', { name: 'REG0', exact: true })).toBeVisible();
  await page.getByRole('button', { name: /Use x86/ }).click();
  await expect(inspector(page).getByRole('rowheader', { name: 'AX' })).toBeVisible();
});

test('symbols dropped later name the code, and a dropped recording replaces the open one', async ({ page, app }) => {
  const drop = async (name: string) => {
    const dataTransfer = await page.evaluateHandle(async (path) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([await (await fetch(`/files/${path}`)).blob()], path.split('/').pop()));
      return transfer;
    }, name);
    await page.dispatchEvent('body', 'drop', { dataTransfer });
  };
  await page.goto(app);
  await drop('x86_64/dwarf.data.gz');
  await goTo(page, 'Flame graph');
  await expect(page.getByRole('button', { name: /ended early: binary missing/ })).toBeVisible();
  await drop('x86_64/demo');
  await expect(region(page, '/opt/demo/demo')).toContainText('all named');
  await page.keyboard.press('Escape');
  await goTo(page, 'Samples');
  await filterBy(page, 'sym == "hold_known_registers"');
  await region(page, 'Stack')
    .getByRole('button', { name: /^stage_inner/ })
    .click();
  await expect(region(page, 'Registers')).toContainText('As recovered for stage_inner');
  await drop('s390x/regs.data.gz');
  await expectRows(page, 823);
});

test('a closed recording comes back with its view and its added symbols', async ({ page, app }) => {
  await page.goto(app);
  await pick(page, 'x86_64/regs.data.gz');
  await page.getByRole('button', { name: 'Symbols', exact: true }).click();
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('dialog').getByRole('button', { name: /files/ }).click();
  await (await chooser).setFiles('e2e/fixtures/x86_64/demo');
  await expect(page.getByRole('dialog')).toContainText('From demo');
  await page.keyboard.press('Escape');
  await filterBy(page, 'sym == "hold_known_registers"');
  const selected = page.getByLabel('Selected samples');
  await expect(selected).toHaveText(/^[1-9].* of /);
  const before = await selected.textContent();
  await page.getByTitle('Close this recording').click();
  await expect(page).toHaveURL(app);
  await page.getByRole('button', { name: /^Back to regs/ }).click();
  await expect(selected).toHaveText(before);
  await expect(page).toHaveURL(/filter=/);
});

test('the part of the inspector that is out of sight follows the selected sample', async ({ page, app }) => {
  const writer = new PerfWriter({ events: [{ fields: ['ip', 'tid', 'time', 'chain'] }] });
  const chain = Array.from({ length: 100 }, (_, i) => 0x1000 + i);
  await page.goto(app);
  await pick(page, writer.file([1, 2, 3].map((n) => writer.sample({ pid: 1, ip: 0x1000, time: 1111 * n, chain }))));
  await expect(region(page, 'Fields')).toContainText('1111 ns');
  await expect(region(page, 'Fields')).not.toBeInViewport();
  await grid(page).press('End');
  await expect(region(page, 'Fields')).toContainText('3333 ns');
});
