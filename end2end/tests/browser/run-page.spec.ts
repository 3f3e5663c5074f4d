// A run's page.
import { existsSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { text } from 'node:stream/consumers';
import { access, button, confirm, diffLines, expect, field, link, outcome, test } from '../../harness/index.ts';

/** Two events for each number. */
function chatter(from: number, to: number) {
  const numbers = Array.from({ length: to - from + 1 }, (_, index) => from + index);
  return numbers.flatMap((number) => [{ say: `Remark ${number}.` }, { think: 'Onwards' }]);
}

test('a queued run links to what it waits for, and starts when that is cancelled', async ({ world, ui, page }) => {
  const shop = world.repository();
  const holder = world.plainAgent('hold; met');
  await ui.startGoal(holder, shop, { values: { goalDescription: 'Go first' } });
  await holder.holding();

  await ui.watchGoal(world.plainAgent('met'), shop);
  await ui.expectStatus('queued');
  await link(outcome(page), 'Go first').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Go first');
  await button(page, 'Cancel').click();

  await ui.expectStatus('cancelled');
  await page.goBack();
  await ui.expectStatus('done');
});

test('a waiting run says when it goes on', async ({ world, ui, page }) => {
  world.configure({ retry_seconds: 600 });

  await ui.watchGoal(world.acpAgent([{ error: { code: 429, message: 'Rate limit exceeded' } }]), world.repository());

  await ui.expectStatus('waiting');
  await expect(outcome(page)).toContainText(/It goes on at .*\d:\d\d.*, in \d/);
  await button(page, 'Cancel').click();
  await ui.expectStatus('cancelled');
});

test('a stopped run is carried on with a message and a higher limit', async ({ world, ui, page }) => {
  const agent = world.plainAgent('touch "try-$round"; if [ "$round" = 4 ]; then met; else echo "Not yet."; fi');
  await ui.watchGoal(agent, world.repository(), { limits: { maxRounds: 1 } });
  await ui.expectStatus('stopped');

  await field(page, 'Message').fill('Try the other door');
  await ui.reload();
  await ui.tab('Transcript');
  await field(page, 'Rounds').fill('7');
  await button(page, 'Continue').click();

  await ui.expectStatus('done');
  await expect(page.getByText('Round 4 of 7')).toBeVisible();
  await expect(page.locator('.own-message')).toContainText('Try the other door');
  await expect(field(page, 'Message')).toHaveValue('');
  await expect(page.getByRole('log').getByRole('heading')).toHaveText(['Round 1', 'Round 2', 'Round 3', 'Round 4']);
  expect(agent.prompts()[1]).toContain('Try the other door');
});

test("the run's own changes are shown, undone and redone, but not unasked over the user's edits", async ({
  world,
  ui,
  page,
  expectedInConsole,
}) => {
  expectedInConsole.push(/status of 409/);
  const shop = world.repository('shop', { 'cart.txt': 'empty\n' }).write({ 'mine.txt': 'uncommitted\n' });
  const changes = page.getByRole('main');
  await ui.watchGoal(world.plainAgent('echo full > cart.txt; echo hello > hello.txt; met'), shop);

  await ui.tab('Changes');
  await expect(diffLines(page)).toHaveText(['-empty', '+full', '+hello']);
  await expect(changes).not.toContainText('mine.txt');
  await button(changes, 'Undo').click();
  await ui.expectStatus('undone');
  expect([shop.read('cart.txt'), shop.has('hello.txt'), shop.has('mine.txt')]).toEqual(['empty\n', false, true]);
  await button(changes, 'Redo').click();
  await expect(button(changes, 'Undo')).toBeVisible();
  expect(shop.read('cart.txt')).toBe('full\n');

  shop.write({ 'cart.txt': 'edited since\n' });
  await button(changes, 'Undo').click();
  await expect(changes.getByRole('alert')).toContainText('cart.txt');
  expect([shop.read('cart.txt'), shop.has('hello.txt')]).toEqual(['edited since\n', true]);
  await button(changes, 'Go ahead anyway').click();
  await ui.expectStatus('undone');
  expect(shop.read('cart.txt')).toBe('empty\n');
});

test('Go ahead anyway is not offered where it cannot work', async ({ world, ui, page, expectedInConsole }) => {
  expectedInConsole.push(/status of 409/);
  const shop = world.repository('shop', { cart: 'empty\n', '.gitignore': '*.log\n' });
  await ui.watchGoal(world.plainAgent('rm cart; met'), shop);
  await ui.expectStatus('done');
  shop.write({ 'cart/mine.log': 'ignored, so it cannot be rescued\n' });

  await button(page, 'Undo').click();

  await expect(page.getByRole('alert')).toContainText('then try again');
  await expect(button(page, 'Go ahead anyway')).toHaveCount(0);
});

test('a run is exported, fills the form again, and is deleted', async ({ world, ui, page, expectedInConsole }) => {
  world.plainAgent('exit 1');
  const agent = world.plainAgent('echo "The greeting is written."; met');
  const shop = world.repository();
  await ui.watchGoal(agent, shop, {
    doneWhen: 'true',
    workspace: 'in-place',
    proof: 'basic',
    repositories: [{ path: '.', access: 'write' }],
  });
  await ui.expectStatus('verified');

  const [download] = await Promise.all([page.waitForEvent('download'), link(page, 'Export').click()]);
  expect(download.suggestedFilename()).toMatch(/\.md$/);
  expect(await text(await download.createReadStream())).toMatch(/^# Write the greeting.*The greeting is written\./s);

  await link(page, 'Run again').click();
  await expect(field(page, 'Goal')).toHaveValue('Write the greeting');
  await expect(field(page, 'Done when')).toHaveValue('true');
  await expect(field(page, 'Agent')).toHaveValue(agent.name);
  await expect(access(page, 'shop', 'Write')).toBeChecked();
  await expect(field(page, 'Review the changes first')).not.toBeChecked();
  await button(page, 'Start').click();
  await ui.expectStatus('verified');
  expect(agent.prompts()[1]).toBe(agent.prompts()[0]);

  // The page may ask for its run once more before it leaves.
  expectedInConsole.push(/status of 404/);
  await confirm(page, 'Delete');
  await expect(page.getByRole('link', { name: 'Write the greeting' })).toHaveCount(1);
  expect(await (await ui.server()).api.runs()).toHaveLength(1);
});

test('a tab that has not heard of an undo does not take it back', async ({ world, goalpost, ui, page }) => {
  const shop = world.repository('shop', { 'cart.txt': 'empty\n' });
  const { id } = await goalpost.goal(world.plainAgent('echo full > cart.txt; met'), shop);
  const { api } = await ui.server();
  await ui.open(`/runs/${id}`);
  await page.route('**/undo', async (route) => {
    await api.post(`/api/runs/${id}/undo`, { undone: true });
    await route.continue();
  });

  await Promise.all([page.waitForResponse('**/undo'), button(page, 'Undo').click()]);

  await expect(button(page, 'Redo')).toBeVisible();
  expect(shop.read('cart.txt')).toBe('empty\n');
});

test('Delete says where the edits stay that a forced undo overwrote', async ({
  world,
  goalpost,
  ui,
  page,
  expectedInConsole,
}) => {
  expectedInConsole.push(/status of 404/);
  const shop = world.repository('shop', { 'cart.txt': 'empty\n' });
  const { id } = await goalpost.goal(world.plainAgent('echo full > cart.txt; met'), shop);
  shop.write({ 'cart.txt': 'edited since\n' });
  const [folder] = (await goalpost.run('runs', 'undo', id, '--force')).rescuedEdits;
  await ui.open(`/runs/${id}/changes`);

  await button(page, 'Delete').click();
  await expect(page.getByText('They stay in these folders')).toBeVisible();
  await expect(page.locator('pre').filter({ hasText: folder })).toBeVisible();
  expect(await goalpost.runs()).toHaveLength(1);
  await button(page.getByRole('dialog'), 'Delete').click();

  await expect(page).toHaveURL(/\/runs$/);
  expect(await goalpost.runs()).toEqual([]);
  expect(existsSync(folder)).toBe(true);
});

test('a damaged run claims nothing that is not known, and can be deleted', async ({
  world,
  goalpost,
  ui,
  page,
  expectedInConsole,
}) => {
  expectedInConsole.push(/status of (404|409)/);
  await goalpost.goal(world.plainAgent('touch hello.txt; met'), world.repository());
  const database = new DatabaseSync(world.goalpostHome.at('goalpost.db'));
  database.exec(`UPDATE runs SET record = '{'`);
  database.close();
  const listed = page.getByRole('link', { name: 'Write the greeting' });

  await ui.open('/runs');
  await expect(listed).toContainText('damaged');
  await expect(listed).not.toContainText(' ago');
  await listed.click();
  await ui.expectStatus('failed');
  await expect(outcome(page)).toContainText('damaged');
  await expect(page.getByRole('main')).not.toContainText(/ ago|No files changed|Advisory/);
  await expect(button(page, 'Continue')).toHaveCount(0);
  await confirm(page, 'Delete');

  await expect(page).toHaveURL(/\/runs$/);
  expect(await goalpost.runs()).toEqual([]);
});

test('the transcript follows the end until the reader scrolls up', async ({ world, ui, page }) => {
  const agent = world.plainAgent(`
    until [ -e "$state/go-$round" ]; do sleep 0.1; done
    touch "try-$round"; printf "Round $round, line %s.\\n\\n" $(seq 60)`);
  const say = (round: number) => world.tmp.write({ [`${agent.name}/go-${round}`]: '' });
  const transcript = page.getByRole('log');
  const line = (round: number, number: number) =>
    transcript.getByRole('paragraph').filter({ hasText: `Round ${round}, line ${number}.` });
  await ui.watchGoal(agent, world.repository());
  await ui.tab('Transcript');
  say(1);
  await expect(line(1, 60)).toBeAttached();
  await transcript.evaluate((element) => element.scrollIntoView({ block: 'end' }));

  say(2);
  await expect(line(2, 60)).toBeInViewport();
  await line(1, 30).evaluate((element) => element.scrollIntoView({ block: 'center' }));
  await expect(button(page, 'Jump to the latest')).toBeVisible();
  say(3);
  await expect(line(3, 60)).toBeAttached();
  await expect(line(1, 30)).toBeInViewport();
  await expect(line(3, 60)).not.toBeInViewport();

  await button(page, 'Jump to the latest').click();
  say(4);
  await expect(line(4, 60)).toBeInViewport();
});

test('a long transcript opens at its end, and shows earlier parts on request', async ({
  world,
  goalpost,
  ui,
  page,
}) => {
  const { id } = await goalpost.goal(
    world.acpAgent([...chatter(1, 150), { say: '\nGOAL_STATUS: met' }]),
    world.repository(),
  );
  const remarks = page.getByRole('log').getByText(/^Remark \d+\.$/);

  await ui.open(`/runs/${id}/transcript`);
  await expect(remarks.last()).toHaveText('Remark 150.');
  const oldestShown = await remarks.first().innerText();
  expect(oldestShown).not.toBe('Remark 1.');
  await button(page, 'Show earlier').click();

  await expect(remarks).toHaveText(Array.from({ length: 150 }, (_, index) => `Remark ${index + 1}.`));
  await expect(button(page, 'Show earlier')).toHaveCount(0);
  await expect(remarks.filter({ hasText: oldestShown }), 'the reader keeps their place').toBeInViewport();
});
