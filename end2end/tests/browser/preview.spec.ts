// A real Vite app is previewed on a run's work, beside the user's own dev server.

import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

import { button, expect, field, link, PICTURES, section, test } from '../../harness/index.ts';

const PACKAGES = join(import.meta.dirname, '../../vite-app/node_modules');
const FILES = {
  '.gitignore': 'node_modules\n',
  'package.json': { type: 'module', scripts: { dev: 'vite --port 5173 --strictPort' }, devDependencies: { vite: '*' } },
  'index.html': '<link rel="icon" href="data:,"><h1></h1><script type="module" src="/main.js"></script>',
  'main.js': "document.querySelector('h1').append('Mine');\n",
};

test('the preview shows the work before and after a follow-up, and holds up no keep', async ({
  world,
  goalpost,
  ui,
  page,
  context,
}) => {
  const shop = world.repository('shop', FILES);
  cpSync(PACKAGES, shop.at('node_modules'), { recursive: true, verbatimSymlinks: true });
  symlinkSync(join(process.execPath, '../npm'), world.bin.at('npm'));
  expect((await goalpost.json('init', '--project', shop.path)).json).toMatchObject({ preview: 'npm run dev' });
  await world.spawn('npm', '--prefix', shop.path, 'run', 'dev').prints(/5173/);
  const agent = world.plainAgent(`echo "document.querySelector('h1').append('Round $round');" > main.js; met`);
  await ui.watchGoal(agent, shop, {
    workspace: 'copy',
    doneWhen: `echo ${PICTURES.red} | base64 -d > shot.png; grep Round main.js`,
  });
  await expect(section(page, 'Pictures').getByRole('img', { name: 'shot.png' })).toHaveJSProperty('naturalWidth', 64);

  await button(page, 'Preview').click();
  const opened = context.waitForEvent('page');
  await link(page, 'Open the preview').click({ timeout: 30_000 });
  const preview = await opened;
  await expect(preview.getByRole('heading')).toHaveText('Round 1');
  expect(
    await preview.evaluate(() => [localStorage.length, document.cookie, document.referrer, window.opener]),
  ).toEqual([0, '', '', null]);

  await field(page, 'Message').fill('Once more');
  await button(page, 'Continue').click();
  // Only Vite's websocket reloads the page.
  await preview.bringToFront();
  await expect(preview.getByRole('heading')).toHaveText('Round 2', { timeout: 30_000 });
  expect(await (await fetch('http://localhost:5173/main.js')).text()).toContain('Mine');

  await page.bringToFront();
  await ui.keep();
  await button(page, 'Stop the preview').click();
  await expect(link(page, 'Open the preview')).toBeHidden();
  await expect(fetch(preview.url())).rejects.toThrow();
});
