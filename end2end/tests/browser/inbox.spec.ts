// The inbox on Home, and the keys that go through it.
import { button, expect, field, link, shelf, test } from '../../harness/index.ts';

function named(goalDescription: string) {
  return { values: { goalDescription } };
}

test('each run stands on its shelf, moves as it changes, and leaves once it is seen to', async ({
  world,
  ui,
  page,
}) => {
  world.configure({ retry_seconds: 600 });
  const worker = world.plainAgent('seq 3 > notes.txt; hold; met');
  await ui.open('/');

  await ui.startGoal(world.plainAgent('exit 1'), world.repository('blog'), named('Broken'));
  const limited = world.acpAgent([{ error: { code: 429, message: 'Rate limit exceeded' } }]);
  await ui.startGoal(limited, world.repository('home/shop'), named('Later'));
  await ui.startGoal(worker, world.repository('work/shop'), named('Busy'));
  await expect(shelf(page, 'Needs you')).toHaveText([/Failed.*Broken/]);
  await expect(shelf(page, 'Scheduled')).toHaveText([/Waiting.*Later.*home\/shop/]);
  await expect(shelf(page, 'Working')).toHaveText([/Running.*Busy.*\+3 −0.*work\/shop/]);
  worker.release();
  await expect(shelf(page, 'Ready to review')).toHaveText([/Done.*Busy/]);
  await expect(page).toHaveTitle(/^\(2\) /);

  await button(shelf(page, 'Needs you'), 'Dismiss').click();
  await page.getByRole('link', { name: 'Busy' }).click();
  await expect(page).toHaveTitle('Done: Busy · Goalpost');
  await page.goBack();
  await expect(shelf(page, 'Earlier')).toHaveText([/Busy/, /Broken/]);
});

test('Keep proven keeps only those, and reports on each', async ({ world, ui, page, expectedInConsole }) => {
  expectedInConsole.push(/status of 409/);
  const shop = world.repository();
  const { api } = await ui.server();
  const goals = [
    { name: 'Apples', work: 'echo apples > cart.txt', doneWhen: 'grep apples cart.txt' },
    { name: 'Pears', work: 'echo pears > cart.txt', doneWhen: 'grep pears cart.txt' },
    { name: 'Notes', work: 'touch notes.txt', doneWhen: 'test -f notes.txt' },
    { name: 'Unproven', work: 'touch more.txt', doneWhen: 'true' },
  ];
  for (const { name, work, doneWhen } of goals) {
    const more = { ...named(name), doneWhen, workspace: 'copy', proof: 'strict' } as const;
    await api.reaches(await ui.startGoal(world.plainAgent(`${work}; met`), shop, more), 'verified');
  }
  await ui.open('/');

  await button(page, 'Keep proven').click();
  await button(page, 'Keep runs: 3').click();

  const report = page.getByRole('region', { name: 'What was kept' }).getByRole('listitem');
  await expect(report).toHaveText(['KeptApples', /Not keptPears.*cart\.txt/, 'KeptNotes']);
  await expect(shelf(page, 'Ready to review')).toHaveText([/Still passing.*Unproven/, /Proven.*Pears/]);
  expect([shop.read('cart.txt'), shop.has('notes.txt'), shop.has('more.txt')]).toEqual(['apples\n', true, false]);
});

test("Keep proven makes commits of one project's runs on a named branch", async ({ world, ui, page }) => {
  const [blog, shop] = [world.repository('blog'), world.repository('shop')];
  const { api } = await ui.server();
  for (const [name, project] of [
    ['Apples', shop],
    ['Pears', shop],
    ['Post', blog],
  ] as const) {
    const more = { ...named(name), doneWhen: `test -f ${name}`, workspace: 'copy', proof: 'strict' } as const;
    await api.reaches(await ui.startGoal(world.plainAgent(`touch ${name}; met`), project, more), 'verified');
  }
  await ui.open('/');

  await button(page, 'Keep proven').click();
  const dialog = page.getByRole('dialog');
  await field(dialog, 'Project').selectOption(shop.path);
  await field(dialog, 'How').selectOption('As commits');
  await field(dialog, 'Branch').fill('fruit');
  await button(dialog, 'Keep runs: 2').click();

  await expect(shelf(page, 'Ready to review')).toHaveText([/Post/]);
  expect(shop.git('log', '--format=%s', 'main..fruit')).toBe('Pears\nApples');
});

test('the keyboard goes through runs and files, and the palette keeps one', async ({ world, ui, page }) => {
  const shop = world.repository();
  const { api } = await ui.server();
  for (const name of ['Older', 'Newer']) {
    const agent = world.plainAgent(`seq 90 > ${name}-a.txt; seq 90 > ${name}-b.txt; met`);
    await api.reaches(await ui.startGoal(agent, shop, { ...named(name), workspace: 'copy' }), 'done');
  }
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const order = async (words: string) => {
    await press('Control+k');
    await expect(field(page, 'Search')).toBeFocused();
    await page.keyboard.type(words);
    await expect(page.locator('[data-option][aria-current]')).toContainText(words);
    await press('Enter');
    await expect(page.getByRole('dialog')).toHaveCount(0);
  };
  await ui.open('/');

  await press('Escape', '?');
  await expect(page.getByRole('dialog')).toContainText('Next run or file');
  await press('Escape');
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await press('j', 'j', 'k', 'j', 'Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Older');
  await expect(link(page, 'Next to review')).toBeVisible();
  await order('Changes');
  await expect(page.getByRole('article')).toHaveText([/\+90/, /\+90/]);
  await press('j', 'j');
  await expect(page.locator(':focus')).toContainText('Older-b.txt');
  await expect(page.locator(':focus')).toBeInViewport();
  await order('Keep');
  await expect.poll(() => shop.has('Older-b.txt')).toBe(true);
  await order('Newer');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Newer');
});
