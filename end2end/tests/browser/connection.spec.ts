// A slow first load, a lost connection, and many tabs.
import type { Page } from '@playwright/test';
import { button, expect, field, goalArgs, hydrated, link, outcome, test } from '../../harness/index.ts';

/** Opens a page whose wasm, or the script that loads it, arrives only when the returned function is called. */
async function openWithoutWasm(page: Page, url: string, late = '*.wasm'): Promise<() => Promise<void>> {
  const held = Promise.withResolvers<void>();
  await page.route(`**/${late}`, (route) => held.promise.then(() => route.continue()));
  await page.goto(url, { waitUntil: 'commit' });
  return async () => {
    await expect(page.locator('html[data-hydrated]')).toHaveCount(0);
    held.resolve();
    await hydrated(page);
  };
}

test("a run's goal and output are readable before the wasm has loaded", async ({ world, goalpost, ui, page }) => {
  const { id } = await goalpost.goal(
    world.plainAgent('echo "The greeting is written."; met'),
    world.repository(),
    '--set',
    'title=Greeting',
  );
  const output = page.getByRole('region', { name: 'Answer' }).getByText('The greeting is written.');

  const loadWasm = await openWithoutWasm(page, `${(await ui.server()).url}/runs/${id}`);

  await expect(page.getByText('Write the greeting', { exact: true })).toBeVisible();
  await expect(output).toBeVisible();
  await loadWasm();
  await expect(output).toBeVisible();
});

for (const late of ['*.wasm', 'boot.js']) {
  test(`hydration loses nothing that was typed or chosen before ${late} came`, async ({ world, ui, page }) => {
    world.preset('survey', { commands: ['count', 'ring'].map((id) => ({ id, prompt: `Now ${id} {topic}` })) });
    world.plainAgent('exit 1');
    const agent = world.plainAgent('echo Counted.');

    const loadWasm = await openWithoutWasm(page, `${(await ui.server()).url}/presets/survey`, late);
    await page.getByRole('checkbox', { name: 'ring' }).check();
    await field(page, 'Project').fill(world.repository().path);
    await field(page, 'Agent').selectOption(agent.name);
    await field(page, 'Topic').pressSequentially('the herons');
    await loadWasm();
    await page.keyboard.type(' at dawn');
    await button(page, 'Start').click();

    await ui.expectStatus('done');
    expect(agent.prompts()).toEqual([expect.stringContaining('Now ring the herons at dawn')]);
  });
}

test('a lost connection shows, and the transcript resumes where it was', async ({
  world,
  goalpost,
  ui,
  page,
  expectedInConsole,
}) => {
  expectedInConsole.push(/net::ERR_/);
  const agent = world.plainAgent(
    `touch "try-$round"; [ "$round" = 2 ] && hold; echo "Reply $round."; [ "$round" = 3 ] && met; true`,
  );
  // From the command line, so that it goes on without the server.
  const run = goalpost.spawn(...goalArgs(agent, world.repository()));
  await agent.holding();
  const replies = page
    .getByRole('log')
    .getByRole('paragraph')
    .filter({ hasText: /^Reply/ });
  const lost = page.getByText('The connection to Goalpost is lost');
  await ui.open(`/runs/${(await goalpost.runs())[0].id}/transcript`);
  await expect(replies).toHaveText(['Reply 1.']);

  await ui.restart(async () => {
    await expect(lost).toBeVisible();
    await ui.expectStatus('unknown');
    agent.release();
    await run.ended;
  });

  await expect(lost).toHaveCount(0);
  await expect(replies).toHaveText([/^Reply 1/, /^Reply 2/, /^Reply 3/]);
  await ui.expectStatus('done');
});

test('ten tabs all stay live, also after the first is closed', async ({ world, ui, page, context }) => {
  const agent = world.plainAgent('hold; echo "The greeting is written."; met');
  const id = await ui.watchGoal(agent, world.repository());
  const tabs: Page[] = [];
  while (tabs.length < 10) {
    const tab = await context.newPage();
    await ui.open(`/runs/${id}/transcript`, tab);
    tabs.push(tab);
  }

  await page.close();
  agent.release();

  for (const tab of tabs) {
    await expect(tab.getByRole('log')).toContainText('The greeting is written.');
    await expect(outcome(tab)).toContainText('Done');
    await link(tab, 'Runs').click();
    await expect(tab.getByRole('link', { name: 'Write the greeting' })).toBeVisible();
  }
});
