import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from '@playwright/test';
import puppeteer from 'puppeteer-core';
import { FOLDERS } from './support/app';
import { findFirefox } from './support/browsers';
import { PerfWriter } from './support/perfWriter';
import { staticHost } from './support/staticHost';

// Playwright cannot drive a stock Firefox.
test('the main jobs work in Firefox', async () => {
  test.skip(!findFirefox(), 'Firefox is not installed');
  test.slow();
  const host = await staticHost(FOLDERS);
  const browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: findFirefox(),
    defaultViewport: { width: 1280, height: 720 },
  });
  try {
    const page = await browser.newPage();
    const see = (text: string) =>
      expect.poll(() => page.evaluate(() => document.body.textContent), { timeout: 30_000 }).toContain(text);
    const click = (text: string) =>
      page.$$eval(
        'button',
        (buttons, start) => buttons.find((button) => button.textContent.startsWith(start)).click(),
        text,
      );
    const pick = async (...paths: string[]) =>
      (await page.$('input[type="file"]')).uploadFile(...paths.map((path) => resolve(path)));
    await page.goto(`${host.origin}/tools/perflens/?url=demos/vecdemo.zip#v=1&tab=registers&register=YMM0`);
    await see('NaN in 347 samples');
    await click('First sample');
    await see('vdivps ymm0');

    await pick('e2e/fixtures/s390x/pipe-zstd.data', 'e2e/fixtures/s390x/demo');
    await see('701 samples');
    await page.type('#filter', 'sym ~ "^hold" and R6 != 0\n');
    await see('0xc0de060123456706');
    await click('Functions');
    await see('Arguments');
    await click('Flame graph');
    await see('all 100%');

    // More rows than Firefox's tallest element could hold.
    const COUNT = 1_000_000;
    const writer = new PerfWriter({ events: [{ fields: ['time'] }] });
    const data = Buffer.alloc(16 * COUNT, writer.sample({}));
    for (let i = 0; i < COUNT; i++) data.writeUInt32LE(1000 * i, 16 * i + 8);
    writeFileSync(test.info().outputPath('many.data'), writer.file([data]));
    await pick(test.info().outputPath('many.data'));
    await page.waitForSelector(`[aria-rowcount="${COUNT + 1}"]`);
    await page.$eval('[role="grid"]', (grid) => grid.scrollTo(0, 1e9));
    await see('0.999999');
  } finally {
    await browser.close();
    host.close();
  }
});
