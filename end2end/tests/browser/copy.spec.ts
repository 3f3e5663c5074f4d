// A run in a private copy, and what becomes of it.
import type { Page } from '@playwright/test';
import { button, changedFile, diffLines, expect, field, link, test } from '../../harness/index.ts';

const IN_A_COPY = { workspace: 'copy' } as const;

function review(page: Page) {
  return page.getByRole('region', { name: 'What becomes of the changes' });
}

test('the form defaults to a copy, whose changes are asked for, kept and undone', async ({ world, ui, page }) => {
  const agent = world.plainAgent('echo "hello $round" >> hello.txt; met');
  const shop = world.repository();
  const before = shop.contents();

  await ui.open(`/presets/goal?goalDescription=Greet&project=${shop.path}`);
  await expect(field(page, 'Review the changes first')).toBeChecked();
  await button(page, 'Start').click();
  await expect(review(page).getByRole('button')).toHaveText(['Keep', 'Ask for changes', 'Discard']);
  await ui.tab('Changes');

  await button(page, 'Ask for changes').click();
  await expect(field(page, 'Message')).toBeFocused();
  await page.keyboard.type('Once more');
  await button(page, 'Continue').click();
  await expect(diffLines(page)).toHaveText(['+hello 1', '+hello 2']);
  expect(agent.prompts()[1]).toContain('Once more');
  expect(shop.contents()).toEqual(before);

  await ui.keep();
  expect(shop.read('hello.txt')).toBe('hello 1\nhello 2\n');
  await button(page, 'Undo').click();
  await expect(review(page)).toContainText('You took the kept changes out again.');
  expect(shop.contents()).toEqual(before);
});

test('a run is kept as a branch, and the files stay as they are', async ({ world, ui, page }) => {
  const shop = world.repository();
  const id = await ui.watchGoal(world.plainAgent('echo hello > hello.txt; met'), shop, IN_A_COPY);

  await field(page, 'Other ways to keep').click();
  await button(page, 'As a branch').click();

  const kept = page.locator('.kept');
  await expect(kept).toContainText('were kept on the branch');
  const { branch } = await (await ui.server()).api.run(id);
  await expect(kept).toContainText(branch);
  expect(shop.git('show', `${branch}:hello.txt`)).toBe('hello');
  expect(shop.has('hello.txt')).toBe(false);
});

test('a conflict is refused, and can be kept once the run is up to date', async ({
  world,
  ui,
  page,
  expectedInConsole,
}) => {
  expectedInConsole.push(/status of 409/);
  const agent = world.plainAgent(`
    if grep -q '^<<<<<<<' cart.txt; then echo 'apples and pears' > cart.txt; else echo apples > cart.txt; fi; met`);
  const shop = world.repository('shop', { 'cart.txt': 'empty\n' });
  await ui.watchGoal(agent, shop, IN_A_COPY);
  await ui.expectStatus('done');
  const before = shop.write({ 'cart.txt': 'pears\n' }).contents();

  await button(page, 'Keep').click();
  await expect(review(page).getByRole('alert')).toContainText('cart.txt');
  await button(page, 'Bring the run up to date').click();
  await ui.tab('Changes');
  await expect(diffLines(page)).toHaveText(['-pears', '+apples and pears']);
  expect(agent.prompts()[1], 'the agent is told of the conflict').toContain('cart.txt');
  expect(shop.contents()).toEqual(before);

  await ui.keep();
  expect(shop.read('cart.txt')).toBe('apples and pears\n');
});

test('the runs page shows what a copy takes until it is discarded, and its diff stays', async ({ world, ui, page }) => {
  const shop = world.repository();
  const usage = page.getByText(/^Private copies/);
  const id = await ui.startGoal(world.plainAgent('echo hello > hello.txt; met'), shop, IN_A_COPY);
  await (await ui.server()).api.reaches(id, 'done');

  await ui.open('/runs');
  await expect(usage).toContainText(/Private copies: 1, taking [1-9][\d.]* ?[kKM]i?B\./);
  const other = await page.context().newPage();
  await ui.open(`/runs/${id}`, other);
  // A double click only asks.
  await button(other, 'Discard').dblclick();
  await expect(usage).toHaveCount(1);
  await button(other.getByRole('dialog'), 'Discard').click();
  await expect(usage).toHaveCount(0);

  await ui.open(`/runs/${id}/changes`);
  await ui.expectStatus('discarded');
  await expect(page.getByText("The run's copy was discarded.").first()).toBeVisible();
  await expect(changedFile(page, 'hello.txt')).toContainText(/Added.*\+hello/s);
  await expect(button(page, 'Keep')).toHaveCount(0);
  expect(shop.has('hello.txt')).toBe(false);
});

test('a second opinion starts where the first run did, and the two are compared', async ({ world, ui, page }) => {
  const first = world.plainAgent('echo apples >> cart.txt; met');
  const second = world.plainAgent('cp cart.txt seen.txt; met');
  const shop = world.repository().write({ 'cart.txt': 'as it was\n' });
  const id = await ui.watchGoal(first, shop, IN_A_COPY);
  await ui.expectStatus('done');
  shop.write({ 'cart.txt': 'edited since\n' });

  await ui.tab('Compare');

  await button(page, second.name).click();

  await expect(page.locator('.comparison article')).toHaveText([/Done.*Winner.*\+1 −0/s, /Done.*\+1 −0/]);
  const diffs = page.locator('.diffs-side-by-side > div');
  await expect(diffs).toHaveText([/cart\.txt/, /seen\.txt/]);
  await link(diffs.last(), 'Read the changes (files: 1)').click();
  await expect(diffLines(page)).toHaveText(['+as it was']);
  expect(second.prompts()).toEqual(first.prompts());
  await ui.tab('Compare');
  await expect(link(page, `1. ${first.name}`)).toHaveAttribute('href', `/runs/${id}`);
});

test('a project outside git has a copy too, with a diff, Keep and Undo', async ({ world, ui, page }) => {
  world.plainAgent('echo full > cart.txt; met');
  const loose = world.projects.folder('loose', { 'cart.txt': 'empty\n' });

  await ui.open('/presets/goal?goalDescription=Greet');
  await field(page, 'Project').fill(loose.path);
  await button(page, 'Start').click();

  await ui.expectStatus('done');
  await ui.tab('Changes');
  await expect(diffLines(page)).toHaveText(['-empty', '+full']);
  expect(loose.read('cart.txt')).toBe('empty\n');
  await ui.keep();
  expect(loose.read('cart.txt')).toBe('full\n');
  await button(page, 'Undo').click();
  await expect.poll(() => loose.read('cart.txt')).toBe('empty\n');
});

test('an in-place run that conflicts with an edit waits to be kept', async ({ world, ui, page }) => {
  const agent = world.plainAgent('echo full > cart.txt; hold; met');
  const shop = world.repository('shop', { 'cart.txt': 'empty\n' });
  await ui.watchGoal(agent, shop, { workspace: 'in-place' });
  await agent.holding();

  shop.write({ 'cart.txt': 'pears\n' });
  agent.release();

  await expect(button(review(page), 'Keep')).toBeVisible();
  expect(shop.read('cart.txt')).toBe('pears\n');
  shop.write({ 'cart.txt': 'empty\n' });
  await button(page, 'Keep').click();
  await expect.poll(() => shop.read('cart.txt')).toBe('full\n');
});
