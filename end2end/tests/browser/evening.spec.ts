// Handing work over in the browser: lists, later starts, fallbacks, schedules and what was spent.
import { button, confirm, expect, field, goalSubmission, link, row, section, test } from '../../harness/index.ts';

const LIST = '# Tonight\n- [ ] Stock <b>apples</b>\n  - ripe ones\n- [x] Stock figs\n- [ ] Stock pears';

test('a pasted list is shown, and then makes a run for each item', async ({ world, ui, page }) => {
  const agent = world.plainAgent('met');
  const shop = world.repository();
  await ui.open('/');
  await button(page, 'Choose a project').click();
  await field(page, 'Project').fill(shop.path);

  await field(page, 'Goal').fill(LIST);
  // Before the list is shown, this starts nothing.
  await page.keyboard.press('Control+Enter');
  await expect(field(page, 'Goals').getByRole('listitem')).toHaveText([
    /Stock <b>apples<\/b> +- ripe ones/,
    /Stock pears/,
  ]);
  await expect(page.getByText('Left out, since they are ticked: 1')).toBeVisible();
  expect(agent.prompts()).toEqual([]);
  await button(page, 'Start 2 runs').click();

  await expect(page.getByText('Runs started: 2')).toBeVisible();
  await expect(section(page, 'Ready to review').getByRole('listitem')).toHaveCount(2);
  await expect(field(page, 'Goal')).toHaveValue('');

  await field(page, 'Goal').fill('Tidy the shop:\n- the shelves\n- the floor');
  await expect(field(page, 'What the list becomes').getByRole('radio', { name: 'One goal' })).toBeChecked();
  await button(page, 'Start').click();
  await expect(section(page, 'Ready to review').getByRole('listitem')).toHaveCount(3);
});

test('a run is set for later with a fallback, and then started at once', async ({ world, ui, page }) => {
  const [first, second] = [world.plainAgent('met'), world.plainAgent('met')];
  const shop = world.repository();
  await ui.open('/');
  await button(page, 'Choose a project').click();
  await field(page, 'Project').fill(shop.path);
  await field(page, 'Agent').selectOption(first.name);
  await field(page, 'Goal').fill('Stock apples');
  await button(page, 'Right away').click();
  await field(page, second.name).check();
  await field(page, 'Start at').fill('in 2h');
  await button(page, 'Start').click();

  await section(page, 'Scheduled').getByRole('link', { name: 'Stock apples' }).click();
  await expect(page.getByText(/It goes on at .*, in 1h 59m/)).toBeVisible();
  await button(page, 'Start now').click();

  await ui.expectStatus('done');
  expect(await (await ui.server()).api.runs()).toMatchObject([{ fallbacks: [second.name] }]);
});

test('a run that waits is handed to another agent, and Home says what was spent', async ({
  world,
  model,
  ui,
  page,
}) => {
  world.install('claude');
  const other = world.plainAgent('met');
  model.script([{ shell: 'touch hello.txt' }], { status: 429, headers: { 'retry-after': '3600' } });
  const { api } = await ui.server();
  const { id } = await api.start(goalSubmission('claude', world.repository()));
  await ui.open(`/runs/${id}`);

  await button(page, `Hand over to ${other.name}`).click();

  await ui.expectStatus('done');
  await expect(page.getByText(`Claude Code → ${other.name}`)).toBeVisible();
  await link(page, 'Home').click();
  await page.getByText(/^SpentToday/).click();
  for (const name of ['Claude Code', 'shop'])
    await expect(page.getByRole('row', { name })).toContainText(/\$0\.\d+, 120 tokens/);
  await expect(page.getByText(`No cost was reported by: ${other.name}.`)).toBeVisible();
});

test('a form becomes a schedule, which fires and is removed', async ({ world, ui, page, expectedInConsole }) => {
  expectedInConsole.push(/400/);
  const agent = world.plainAgent('met');
  await ui.open(
    `/presets/goal?${new URLSearchParams({ project: world.repository().path, goalDescription: 'Tidy up', agent: agent.name })}`,
  );
  await page.getByText('Later and fallbacks').click();
  await page.getByText('Repeat on a schedule').click();
  await field(page, 'Name of the schedule').fill('nightly');
  await field(page, 'Cron expression').fill('0 0 30 2 *');
  await button(page, 'Add the schedule').click();
  await expect(page.getByText('names no time that will ever come')).toBeVisible();
  await field(page, 'Cron expression').fill('30 2 * * *');
  await button(page, 'Add the schedule').click();

  await expect(field(page, 'Next times').getByRole('listitem')).toHaveText(Array(3).fill(/2:30/));
  world.skip(24 * 3_600_000);
  await expect(link(page, 'Last run')).toBeVisible();

  await confirm(row(page, 'nightly'), 'Remove');
  await expect(page.getByText('No schedules yet')).toBeVisible();
});

test.describe('in Tokyo', () => {
  test.use({ timezoneId: 'Asia/Tokyo' });

  test('a schedule is saved only with a sound limit, and is seen whole, paused and edited', async ({
    world,
    ui,
    page,
  }) => {
    world.plainAgent('met');
    const { api } = await ui.server();
    await ui.open(
      `/presets/goal?${new URLSearchParams({ project: world.repository().path, goalDescription: 'Tidy up' })}`,
    );
    await page.getByText(/^Limits/).click();
    await field(page, 'Cost (USD)').fill('lots');
    await page.getByText('Later and fallbacks').click();
    await page.getByText('Repeat on a schedule').click();
    await field(page, 'Name of the schedule').fill('nightly');
    await expect(field(page, 'Time zone')).toHaveValue('Asia/Tokyo');
    await button(page, 'Add the schedule').click();
    await expect(field(page, 'Cost (USD)')).toBeFocused();
    expect((await api.get('/api/schedules')).json).toMatchObject({ schedules: [] });
    await field(page, 'Cost (USD)').fill('2.50');
    await button(page, 'Add the schedule').click();

    const nightly = row(page, 'nightly');
    const times = field(page, 'Next times').getByRole('listitem');
    await nightly.getByText('What it starts').click();
    await expect(nightly).toContainText(/Asia\/Tokyo.*--max-cost\S* 2\.5/s);
    await button(nightly, 'Pause').click();
    await expect(nightly).toContainText('Paused');
    await expect(times).toHaveCount(0);
    await button(nightly, 'Resume').click();
    await expect(times).toHaveText(Array(3).fill(/2:00/));

    await link(nightly, 'Edit').click();
    await expect(field(page, 'Cost (USD)')).toHaveValue(/^2\.50?$/);
    await page.locator('textarea').first().fill('Sweep up');
    await field(page, 'Time zone').fill('UTC');
    await button(page, 'Save the schedule nightly').click();
    await expect(nightly).toContainText(/UTC.*Sweep up/s);
    await expect(times).toHaveText(Array(3).fill(/11:00/));
    expect(await api.runs()).toEqual([]);
  });
});

test("a schedule that fires leaves the composer's agent and check as they were", async ({
  world,
  goalpost,
  ui,
  page,
}) => {
  const [nightly, usual] = [world.plainAgent('met'), world.plainAgent('met')];
  const shop = world.repository();
  await goalpost.goal(usual, shop, '--done-when', 'echo usual');
  const { api } = await ui.server();
  const submission = goalSubmission(nightly, shop, { doneWhen: 'echo nightly' });
  await api.post('/api/schedules', { name: 'nightly', cron: '0 2 * * *', submission });
  await ui.open('/schedules');
  world.skip(24 * 3_600_000);
  await expect(link(page, 'Last run')).toBeVisible();

  await ui.open('/');

  await expect(button(page, 'echo usual')).toBeVisible();
  await expect(field(page, 'Agent')).toHaveValue(usual.name);
});
