import { defineConfig } from '@playwright/test';
import { findOnPath } from './harness/programs.ts';

// The same engine as the whole browser's, in a third less time.
const [chromium] = findOnPath('chromium-headless-shell');

export default defineConfig({
  testDir: 'tests',
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  // Generous, since a real CLI takes many seconds to start on a busy machine.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    locale: 'en-US',
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: chromium,
      args: ['--disable-background-networking', '--disable-component-update', '--disable-quic', '--disable-sync'],
    },
  },
});
