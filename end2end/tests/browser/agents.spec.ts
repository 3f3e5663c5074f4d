// The Agents page.
import { parse } from 'smol-toml';
import { button, confirm, expect, field, link, row, section, test } from '../../harness/index.ts';

test('without any agent, home says how to get one', async ({ ui, page }) => {
  await ui.open('/');

  await link(page, 'How to get one').click();

  await expect(section(page, 'Installed')).toContainText('No agent was found');
  await expect(section(page, 'Not installed')).toContainText('@openai/codex');
});

test('the page does not wait for a version, which fills in', async ({ world, ui, page }) => {
  world.bin.script('gemini', 'until [ -e "$TMPDIR/go" ]; do sleep 0.1; done; echo 7.8.9');
  const gemini = section(page, 'Installed').getByRole('listitem');

  await ui.open('/agents');
  await expect(gemini).toContainText(/Hosted goal.*Checking.*\.gemini\/skills/s);
  world.tmp.write({ go: '' });

  await expect(gemini).toContainText('7.8.9');
});

test('a profile is added, edited, used and removed, and the rest of config.toml stays', async ({
  world,
  goalpost,
  ui,
  page,
}) => {
  const settings = '# My settings\nmax_parallel_runs = 2\n';
  world.goalpostHome.write({ 'config.toml': settings });
  const program = world.tmp.script('my agent', 'echo "$GREETING, $1."; echo "GOAL_STATUS: met"');
  const mine = row(page, 'mine');

  await ui.open('/agents');
  await button(page, 'Add profile').click();
  await expect(field(page, 'Name')).toBeFocused();
  await field(page, 'Name').fill('mine');
  await field(page, 'Family').selectOption('plain');
  await field(page, 'Command').fill(`'${program}`);
  await button(page, 'Save').click();
  await expect(field(page, 'Command')).toHaveAccessibleDescription(/A quote is left open/);
  await field(page, 'Command').fill(`'${program}'`);
  await button(page, 'Save').click();
  await button(mine, 'Edit').click();
  await expect(field(page, 'Family')).toBeFocused();
  await field(page, 'Arguments').fill('"wide world"');
  await field(page, 'Environment').fill('GREETING=Hello');
  await button(page, 'Save').click();
  await expect(button(page, 'Save')).toHaveCount(0);
  const { id } = await goalpost.goal('mine', world.repository());
  expect(await goalpost.transcript(id)).toContain('Hello, wide world.');

  await confirm(mine, 'Remove');
  await expect(mine).toHaveCount(0);
  expect(world.goalpostHome.read('config.toml')).toContain(settings);
  expect(parse(world.goalpostHome.read('config.toml'))).not.toHaveProperty('agents.mine');
});

test("a bad profile fails alone, and a new one gets its namesake's family and pasted variables", async ({
  world,
  ui,
  page,
}) => {
  world.goalpostHome.write({ 'config.toml': '[agents.typo]\nfamily = "pi"\nmodle = "m"\n' });
  for (const path of ['/', '/skills', '/presets/goal']) {
    await ui.open(path);
    await expect(page.getByRole('main')).not.toContainText('config.toml');
  }

  await ui.open('/agents');
  await expect(page.getByText(/config.toml, line 3.*modle/)).toBeVisible();
  await expect(row(page, 'Qwen Code')).toContainText('Tested in');
  await expect(row(page, 'Goose')).toContainText('Untested');
  await button(page, 'Add profile').click();
  await field(page, 'Name').fill('codex');
  await field(page, 'Environment').fill('export CODEX_HOME="$HOME/my work" # for the office');
  await button(page, 'Save').click();

  await expect(row(page, 'Profile: codex')).toContainText(world.home.at('my work/skills'));
  expect(parse(world.goalpostHome.read('config.toml'))).toHaveProperty('agents.codex', {
    family: 'codex',
    env: { CODEX_HOME: '~/my work' },
  });
});
