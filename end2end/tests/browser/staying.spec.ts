// Issues and pull requests in the browser, and the Settings page.

import { Forge } from '../../harness/forge/index.ts';
import { button, confirm, expect, field, link, row, section, test } from '../../harness/index.ts';

test('an issue is shown before the start, and its pull request gets the answer to its review', async ({
  world,
  ui,
  page,
}) => {
  const shop = world.repository('shop', { 'goalpost.toml': 'done_when = "test -e 1.txt"\n' });
  const forge = await Forge.start('github', world, shop);
  const { repository } = forge;
  repository.issues.set(7, { title: 'No greeting', body: 'It is <b>missing</b>.', notes: [] });
  const agent = world.plainAgent('touch $round.txt; met');
  await (await ui.server()).api.post('/api/folders', { kind: 'project', path: shop.path, name: '' });
  await ui.open('/');

  await page.locator('#goal').fill(forge.issueAddress(7));
  await expect(page.getByText('It is <b>missing</b>.')).toBeVisible();
  await button(page, 'Start').click();
  await page.locator('.receipt').getByRole('link', { name: 'No greeting' }).click();
  await page.getByLabel('Other ways to keep').click();
  await button(page, 'As a pull request').click();
  await expect(link(page, 'Pull request')).toHaveAttribute('href', `${repository.url}/pull/1`);

  const [request] = repository.pullRequests;
  repository.comment(request, 'ada', 'Add another.', { file: '1.txt', line: 1 });
  await button(page, 'Address the review').click();
  await button(page, 'Keep and push').click();
  await expect.poll(() => repository.git.git('ls-tree', '--name-only', request.branch)).toContain('2.txt');
  expect(agent.prompts()[1]).toContain('> Add another.');
  await button(page, 'Follow it').click();
  await expect(page.getByText('Answers: 0 of 5.')).toBeVisible();
  await button(page, 'Stop following').click();
  await expect(button(page, 'Follow it')).toBeVisible();
});

test.describe(() => {
  test.use({ expectedInConsole: [[/status of 400/], { scope: 'test' }] });

  test('Home names a misplaced key, and the Settings page mends it and keeps the comments', async ({
    world,
    ui,
    page,
  }) => {
    const file = '# Mine.\n[agents.cheap]\nprotocol = "plain"\ncommand = "true"\ndaily_cost_usd = 1\n';
    world.goalpostHome.write({ 'config.toml': file });
    await ui.open('/');
    await expect(page.getByRole('alert')).toContainText('line 5: daily_cost_usd belongs above the first table');
    await link(page.getByRole('main'), 'Settings').click();

    await field(page, 'Parallel runs').fill('0');
    await field(page, 'Daily budget (USD)').fill('$2.5');
    await page.keyboard.press('Enter');
    await expect(button(page, 'Saved')).toBeVisible();
    await field(page, 'Parallel runs').press('Enter');
    await expect(page.getByRole('alert')).toContainText('cannot be “0”');
    await field(page, 'Address').fill('http://127.0.0.1:1/secret-topic');
    await button(page, 'Add').click();
    await button(page, 'Send a test').click();
    await expect(section(page, 'Notifications')).toContainText(/127\.0\.0\.1.*refused/i);
    await field(page, 'What to allow').fill('localhost:5432');
    await button(page, 'Allow').click();
    await expect(row(page, 'localhost:5432')).toBeVisible();
    expect(await page.content()).not.toContain('secret-topic');
    expect(world.goalpostHome.read('config.toml')).toMatch(
      /^daily_cost_usd = 2\.5\nreachable = \["localhost:5432"\]\n# Mine\.\n.*secret-topic/s,
    );

    await button(row(page, 'localhost:5432'), 'Remove').click();
    await confirm(section(page, 'Notifications'), 'Remove');
    await expect.poll(() => world.goalpostHome.read('config.toml')).not.toMatch(/5432|notify/);
  });
});
