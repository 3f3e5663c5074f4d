import { defineConfig } from '@playwright/test';
import { findOnPath } from './harness/programs.ts';

const [chromium] = findOnPath('chromium');

export default defineConfig({
  testDir: 'tests',
  fullyParallel: true,
  // Two cores keep up, since the CLIs sleep between their retries.
  workers: 3,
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
