// The list of runs, and coming back to runs that have ended.
import { button, expect, field, section, test } from '../../harness/index.ts';

test('runs are searched, filtered and paged', async ({ world, ui, page }) => {
  const shop = world.repository();
  const [good, bad] = [world.plainAgent('met'), world.plainAgent('exit 1')];
  const { api } = await ui.server();
  await api.reaches(await ui.startGoal(bad, shop, { values: { goalDescription: 'Take 100% off' } }), 'failed');
  await api.reaches(await ui.startGoal(good, shop, { values: { goalDescription: '加上优惠券' } }), 'done');
  // Queued runs fill a page at little cost.
  const holder = world.plainAgent('hold');
  for (let number = 1; number <= 50; number++)
    await ui.startGoal(holder, shop, { values: { goalDescription: `Chore ${number}.` } });
  const runs = page.getByRole('main').getByRole('listitem');

  await ui.open('/runs');
  await expect(runs).toHaveCount(50);
  await expect(runs.first()).toContainText('Chore 50.');
  await button(page, 'Older').click();
  await expect(runs).toHaveText([/加上优惠券/, /Take 100% off/]);
  await button(page, 'Newest').click();
  await expect(runs).toHaveCount(50);

  await field(page, 'Search runs').fill('%');
  await expect(runs).toHaveText([/Take 100% off/]);
  await field(page, 'Search runs').fill('优惠');
  await expect(runs).toHaveText([/加上优惠券/]);
  await field(page, 'State').selectOption('failed');
  await expect(page.getByText('No run matches')).toBeVisible();
  await field(page, 'Search runs').clear();
  await expect(runs).toHaveText([/Failed.*Take 100% off/]);
  await ui.reload();
  await expect(runs).toHaveText([/Failed.*Take 100% off/]);
  await field(page, 'State').selectOption('');
  await field(page, 'Agent').selectOption(good.name);
  await expect(runs).toHaveText([/加上优惠券/]);
  await field(page, 'Preset').selectOption('code-care');
  await expect(runs).toHaveCount(0);
});

test('Back returns to the same filter and place, and a deleted run leaves the list', async ({
  world,
  goalpost,
  ui,
  page,
}) => {
  const [holder, shop] = [world.plainAgent('hold'), world.repository()];
  const { id } = await goalpost.goal(world.plainAgent('met'), shop);
  for (let number = 1; number <= 30; number++)
    await ui.startGoal(holder, shop, { values: { goalDescription: `Chore ${number}.` } });
  const runs = page.getByRole('main').getByRole('listitem');
  await ui.open('/runs');
  await expect(runs).toHaveCount(31);
  await goalpost.exec('runs', 'delete', id);
  await expect(runs).toHaveCount(30);

  await field(page, 'Search runs').fill('chore');
  await expect(page).toHaveURL(/search=chore/);
  await page.getByText('Chore 3.', { exact: true }).click();
  await ui.expectStatus('queued');
  await page.goBack();

  await expect(field(page, 'Search runs')).toHaveValue('chore');
  await expect(page.getByText('Chore 3.', { exact: true })).toBeInViewport();
});

test("the tab's title tells of an ending, and so does a notification once asked for", async ({ world, ui, page }) => {
  const [agent, shop] = [world.plainAgent('hold; met'), world.repository()];
  const notified: string[] = [];
  await page.exposeFunction('noteNotification', (title: string) => notified.push(title));
  // A driven browser always has the focus, and can neither allow a notification nor show one.
  await page.addInitScript(`
    document.hasFocus = () => false;
    Notification = class {
      static permission = 'default';
      static requestPermission = async () => (Notification.permission = 'granted');
      constructor(title) { noteNotification(title); }
    };`);
  await ui.open('/');

  await ui.startGoal(agent, shop, { values: { goalDescription: 'Quietly' } });
  await expect(section(page, 'Working')).toContainText('Quietly');
  agent.release();
  await expect(page).toHaveTitle(/Done: Quietly/);
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await expect(page).toHaveTitle('(1) Home · Goalpost');
  await button(page, 'Notify me when a run ends').click();
  await expect(button(page, 'Stop notifying me')).toBeVisible();
  await ui.startGoal(agent, shop, { values: { goalDescription: 'Loudly' } });

  await expect.poll(() => notified).toEqual(['Done: Loudly']);
});
