// What is typed or chosen stays, and stays where it belongs.

import { button, changedFile, diffLines, expect, field, hydrated, link, test } from '../../harness/index.ts';

test("a line's comment stays open while the agent edits its file, and outlasts a keep", async ({ world, ui, page }) => {
  const agent = world.plainAgent('echo one > a.txt; echo edited; hold; echo two > a.txt; met');
  await ui.watchGoal(agent, world.repository(), { workspace: 'copy' });
  await agent.holding();
  await ui.tab('Changes');
  await button(changedFile(page, 'a.txt'), 'Comment on line 1').click();
  await field(page, 'Comment').fill('Not');

  agent.release();
  await ui.expectStatus('done');
  await page.keyboard.type(' correct');

  await expect(field(page, 'Comment')).toHaveValue('Not correct');
  await ui.keep();
  await expect(diffLines(page)).toHaveText(['+two']);
  await expect(page.getByText('Comments that the agent has not got yet: 1.')).toBeVisible();
  await button(page, 'Continue').click();
  await expect.poll(() => agent.prompts()[1]).toContain('Not correct');
});

test("a check chosen in one project leaves another's alone, and Run again takes no other run's", async ({
  world,
  ui,
  page,
}) => {
  const agent = world.plainAgent('met');
  const [shop, blog] = [
    world.repository('shop'),
    world.repository('blog', { 'goalpost.toml': 'done_when = "test blog"' }),
  ];
  const first = await ui.startGoal(agent, shop);
  await ui.startGoal(agent, shop, { doneWhen: 'test shop' });
  await ui.open(`/runs/${first}`);

  await link(page, 'Run again').click();
  await expect(field(page, 'Done when')).toHaveValue('');
  await field(page, 'Done when').fill('test mine');
  const project = page.getByRole('combobox', { name: 'Project' });
  await project.fill(blog.path);
  await expect(field(page, 'Done when')).toHaveValue('test blog');
  await project.fill(shop.path);
  await expect(field(page, 'Done when')).toHaveValue('test mine');
});

test('a form that came from a link is still filled in a new tab', async ({ world, ui, page, context }) => {
  await ui.open(`/presets/goal?goalDescription=From+a+link&project=${world.repository().path}`);
  const name = await page.evaluate(() =>
    Object.keys(sessionStorage)
      .find((key) => key.includes('draft-'))
      ?.split('.')
      .at(-1),
  );

  const other = await context.newPage();
  await ui.open(`/presets/goal?from=${name}`, other);
  await hydrated(other);

  await expect(other.getByRole('textbox').first()).toHaveValue('From a link');
});

test('the palette asks before it cancels, and the list is filtered by the word on a row', async ({
  world,
  ui,
  page,
}) => {
  const shop = world.repository();
  await ui.watchGoal(world.plainAgent('touch new.txt; met'), shop, { workspace: 'copy', doneWhen: 'test -e new.txt' });
  await ui.watchGoal(world.plainAgent('hold'), shop);
  await ui.expectStatus('running');

  await page.keyboard.press('Control+k');
  await page.getByRole('dialog').locator('input').fill('cancel');
  await page.keyboard.press('Enter');
  await button(page.getByRole('dialog', { name: 'Cancel this run?' }), 'Cancel the run').click();
  await ui.expectStatus('cancelled');

  await ui.open('/runs');
  await field(page, 'State').selectOption('Proven');
  await expect(page.locator('main .badge.status')).toHaveText(['Proven']);
});
