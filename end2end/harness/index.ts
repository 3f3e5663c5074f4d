// The fixtures. A spec imports all it needs from here.
import { test as base, expect } from '@playwright/test';
import { ScriptedModel } from '../model/index.ts';
import { Goalpost } from './goalpost.ts';
import type { Server } from './server.ts';
import { Site } from './sources.ts';
import { Ui } from './ui.ts';
import { World } from './world.ts';

export { paths, textOf } from './contract.ts';
export { goalArgs, goalSubmission } from './goalpost.ts';
export { PICTURES } from './pictures.ts';
export { CLIS, familyOf, GOALPOST, MORE_CLIS } from './programs.ts';
export { listing, packageFiles, publish, skillFile, zip } from './sources.ts';
export {
  access,
  button,
  changedFile,
  confirm,
  diffLines,
  field,
  hydrated,
  link,
  outcome,
  row,
  section,
  shelf,
} from './ui.ts';
export { expect };

interface Fixtures {
  model: ScriptedModel;
  world: World;
  goalpost: Goalpost;
  /** Starts before the test's body. To set the world up first, use `beforeEach` or `goalpost.serve()`. */
  server: Server;
  /** Console messages that the test provokes. Any other error or warning fails it. */
  expectedInConsole: RegExp[];
  /** Drives `page`, with a server of its own that also loads the world's packages. */
  ui: Ui;
  site: Site;
}

const LOG_TAIL = 4000;

export const test = base.extend<Fixtures>({
  model: async ({}, use) => {
    const model = await ScriptedModel.start();
    await use(model);
    model.close();
    expect(model.errors, 'errors in the scripted model').toEqual([]);
  },

  world: async ({ model }, use, testInfo) => {
    const world = World.create(model.url);
    await use(world);
    await world.destroy();
    if (testInfo.status === testInfo.expectedStatus) return;
    for (const { command, stdout, stderr } of world.started) {
      const body = `${stdout.slice(-LOG_TAIL)}\n${stderr.slice(-LOG_TAIL)}`;
      await testInfo.attach(command.slice(1, 3).join(' '), { body });
    }
  },

  goalpost: ({ world }, use) => use(new Goalpost(world)),

  server: async ({ goalpost }, use) => use(await goalpost.serve()),

  expectedInConsole: ({}, use) => use([]),

  page: async ({ page, expectedInConsole }, use) => {
    const complaints: string[] = [];
    page.on('pageerror', (error) => complaints.push(String(error)));
    page.on('console', (message) => {
      if (['error', 'warning'].includes(message.type())) complaints.push(message.text());
    });
    await use(page);
    const unexpected = complaints.filter((text) => !expectedInConsole.some((pattern) => pattern.test(text)));
    expect(unexpected, 'errors and warnings in the console').toEqual([]);
  },

  ui: async ({ world, goalpost, page }, use) => {
    await use(new Ui(page, goalpost, world.root.folder('packages')));
    await page.context().close();
  },

  site: async ({}, use) => {
    const site = await Site.start();
    await use(site);
    site.close();
  },
});
