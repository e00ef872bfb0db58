import { defineConfig } from '@playwright/test';
import { chromiumOptions } from './support/browsers';

export default defineConfig({
  testMatch: '*.spec.ts',
  outputDir: '../test-results',
  reporter: 'line',
  timeout: 60_000,
  workers: 2,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1280, height: 720 },
    launchOptions: chromiumOptions(),
    serviceWorkers: 'block',
    actionTimeout: 15_000,
  },
});
