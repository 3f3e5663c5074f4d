// What the form tells the user before the start.
import { access, button, expect, field, row, section, test } from '../../harness/index.ts';

test('errors stand beside their fields, and what was typed stays', async ({ world, ui, page, expectedInConsole }) => {
  expectedInConsole.push(/status of 4\d\d/);
  world.plainAgent('met');
  const shop = world.repository();
  const [goal, project, rounds] = [field(page, 'Goal'), field(page, 'Project'), field(page, 'Rounds')];

  await ui.open('/presets/goal');
  await field(page, 'Title').fill('Kept');
  await expect(page.getByRole('alert')).toHaveCount(0);
  await expect(page.getByRole('region', { name: 'Preview' })).toContainText('The project is at `<project>`');
  const place = await button(page, 'Start').boundingBox();
  await button(page, 'Start').click();
  await expect(goal).toHaveAccessibleDescription(/“Goal” is required/);
  await expect(project).toHaveAccessibleDescription(/“Project” is required/);
  await expect(goal).toBeFocused();
  expect(await button(page, 'Start').boundingBox()).toEqual(place);

  await goal.fill('Write the greeting');
  await project.fill(shop.at('nowhere'));
  await expect(goal).not.toHaveAttribute('aria-invalid');
  await expect(project).toHaveAccessibleDescription(/nowhere/);
  await project.fill(shop.path);
  await expect(project).not.toHaveAttribute('aria-invalid');
  await page.getByText(/^Limits/).click();
  await rounds.fill('many');
  await button(page, 'Start').click();
  await expect(rounds).toBeFocused();
  await expect(rounds).toHaveAccessibleDescription(/whole number/);
  await expect(rounds).toHaveValue('many');

  await rounds.fill('3');
  await button(page, 'Start').click();
  await ui.expectStatus('done');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Kept');
  expect(await (await ui.server()).api.runs()).toHaveLength(1);
});

test('a long list of commands is searched, and a hidden choice stays chosen', async ({ world, ui, page }) => {
  const ids = ['heron', 'egret', 'tern', 'gull', 'swan', 'coot', 'rail', 'bittern'];
  world.preset('many', { commands: ids.map((id) => ({ id, prompt: `Count each ${id}` })) });
  const commands = page.getByRole('group', { name: 'Steps' }).getByRole('checkbox');

  await ui.open('/presets/many');
  await page.getByRole('checkbox', { name: 'swan' }).check();
  await field(page, 'Search commands').fill('TERN');
  await expect(commands).toHaveCount(2);
  await commands.first().check();
  await field(page, 'Search commands').fill('dodo');

  await expect(page.getByText('No command matches.')).toBeVisible();
  await expect(section(page, 'Preview')).toContainText('Count each tern Count each swan');
});

test('the preview names the variant, and shows exactly what is sent', async ({ world, ui, page }) => {
  const agent = world.plainAgent('met');
  const preview = section(page, 'Preview');

  await ui.open(`/presets/goal?project=${world.repository().path}`);
  await field(page, 'Goal').fill('Write the greeting');
  await field(page, 'Agent').selectOption('/more');
  await field(page, 'Agent').selectOption('claude');
  await expect(preview).toContainText(/Variant: \S*(native|claude)/);
  await expect(page.getByText(/Install it with.*claude-code/)).toBeVisible();
  await field(page, 'Agent').selectOption(agent.name);
  await expect(preview).toContainText(/Variant: \S*fallback/);
  await expect(preview).toContainText('/goal Write the greeting');
  await preview.getByRole('radio', { name: 'As sent' }).check();
  await expect(preview).toContainText('GOAL_STATUS');
  const shown = await preview.locator('pre').textContent();
  await button(page, 'Start').click();

  await ui.expectStatus('done');
  expect(agent.prompts().map((prompt) => prompt.trim())).toEqual([shown?.trim()]);
});

test('a slow probe holds nothing up, and a failed one shows its command and output', async ({ world, ui, page }) => {
  world.plainAgent('met');
  const signals = world.root.folder('signals');
  world.configure({ readable: [signals.path] });
  world.bin.script(
    'sextant',
    `until [ -e ${signals.at('go')} ]; do sleep 0.1; done; echo "no licence found" >&2; exit 1`,
  );
  const requirements = [{ type: 'cli', name: 'sextant', command: 'sextant', args: ['--check'] }];
  world.preset('probed', { commands: [{ id: 'look', prompt: '{topic}' }], requirements });
  const requirement = row(section(page, 'Requirements'), 'sextant');

  await ui.open('/presets/probed');
  await expect(requirement).toContainText('Checking');
  signals.write({ go: '' });

  await expect(requirement).toContainText(/Missing.*sextant --check.*no licence found/s);
});

test('the agent picker offers only the families that the preset names', async ({ world, ui, page }) => {
  world.plainAgent('met');
  world.preset('picky', {
    commands: [{ id: 'look', prompt: '{topic}' }],
    requirements: [{ type: 'agent', names: ['codex', 'pi'] }],
  });

  await ui.open('/presets/picky');

  await expect(field(page, 'Agent').getByRole('option')).toHaveText([/codex/i, /pi/i]);
});

for (const workspace of ['copy', 'in-place']) {
  test(`each repository shows the access that results from the marks, and the ${workspace} run keeps to it`, async ({
    world,
    ui,
    page,
  }) => {
    const shop = world.repository();
    for (const name of ['api', 'web']) shop.repository(name);
    world.plainAgent('touch a.txt api/a.txt web/a.txt; met');
    const rows = page.getByRole('group', { name: 'Repositories' }).getByRole('listitem');

    await ui.open(`/presets/goal?goalDescription=Greet&project=${shop.path}`);
    await expect(rows).toHaveText([/shop.*Writable/s, /api.*Writable/s, /web.*Writable/s]);
    await access(page, 'api', 'Read').check();
    await expect(rows).toHaveText([/Writable/, /Read-only/, /Writable/]);
    await access(page, 'api', 'Default').check();
    await access(page, 'web', 'Write').check();
    await expect(rows).toHaveText([/Read-only/, /Read-only/, /Writable/]);
    await field(page, 'Review the changes first').setChecked(workspace === 'copy');
    await button(page, 'Start').click();

    await ui.expectStatus('done');
    if (workspace === 'copy') await ui.keep();
    expect(['a.txt', 'api/a.txt', 'web/a.txt'].map((path) => shop.has(path))).toEqual([false, false, true]);
  });
}

test('it warns of a weaker boundary and a cost limit that cannot bind', async ({ world, ui, page }) => {
  world.uninstall('bwrap');
  const agent = world.plainAgent('met');
  const side = page.getByRole('complementary');

  await ui.open('/presets/goal');
  await expect(side).toContainText("Here the boundary is Landlock's");
  await expect(side).not.toContainText('reports no cost');
  await page.getByText(/^Limits/).click();
  await field(page, 'Cost (USD)').fill('2.50');

  await expect(side).toContainText(`${agent.name} reports no cost`);
});

test("a done-when command is suggested from the project's files", async ({ world, ui, page }) => {
  world.bin.script('cargo', 'true');
  await ui.open(`/presets/goal?project=${world.repository('shop', { 'Cargo.toml': '[package]\n' }).path}`);

  await button(page, 'Use cargo test').click();

  await expect(field(page, 'Done when')).toHaveValue('cargo test');
});
