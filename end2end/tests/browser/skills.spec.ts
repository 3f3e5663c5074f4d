// The install page and the Skills page.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from '@playwright/test';
import {
  access,
  button,
  confirm,
  expect,
  field,
  link,
  publish,
  row,
  section,
  skillFile,
  test,
} from '../../harness/index.ts';

const GATHER = { 'skills/gather/SKILL.md': skillFile('gather', 'Count the **herons**.') };
const INSTALLED = '.agents/skills/gather/SKILL.md';

/** Takes the folder of the user's copies from a message. The result reads every file that is in it by then. */
async function keptCopies(message: Locator): Promise<() => string[]> {
  const [folder] = /\/\S+\/kept\b/.exec(await message.innerText()) ?? [''];
  return () =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
}

test('a missing skill is installed from its link, and the form is as it was left', async ({
  world,
  ui,
  page,
  expectedInConsole,
}) => {
  expectedInConsole.push(/status of 409/);
  const source = publish(world, 'birds/skills', { ...GATHER, 'skills/gather/setup.sh': 'touch "$HOME/ran"' });
  world.preset('survey', {
    commands: [
      { id: 'look', skill: 'gather', prompt: 'Look at {topic}' },
      { id: 'sum', prompt: 'Sum it up' },
    ],
    requirements: [{ key: 'gather', source: 'birds/skills' }],
  });
  world.plainAgent('exit 1');
  const agent = world.plainAgent('echo 7 > count.txt; echo Counted.');
  const shop = world.repository();
  const requirement = row(section(page, 'Requirements'), 'gather');

  await ui.open('/presets/survey');
  await page.getByRole('checkbox', { name: 'gather · missing' }).check();
  await field(page, 'Topic').fill('the estuary\n河口');
  await field(page, 'Project').fill(shop.path);
  await access(page, 'shop', 'Write').check();
  await field(page, 'Done when').fill('test -s count.txt');
  await field(page, 'Agent').selectOption(agent.name);
  await expect(requirement).toContainText(/Missing.*Used by: look/);
  await button(page, 'Start').click();
  await expect(page.getByRole('alert')).toContainText('gather');
  await link(requirement, 'Install').click();

  await expect(field(page, 'Source of gather')).toHaveValue('birds/skills');
  await expect(page.getByText(source.git('rev-parse', '--short', 'HEAD'))).toBeVisible();
  await expect(page.getByText(/name: gather.*Count the \*\*herons/s)).toBeVisible();
  await expect(row(page, 'setup.sh')).toContainText('Script');
  expect(world.home.has(INSTALLED)).toBe(false);
  await button(page, 'Install').click();

  await expect(requirement).toContainText('Installed');
  await expect(page.getByRole('checkbox', { name: 'gather · installed' })).toBeChecked();
  await expect(field(page, 'Topic')).toHaveValue('the estuary\n河口');
  await expect(access(page, 'shop', 'Write')).toBeChecked();
  await expect(field(page, 'Agent')).toHaveValue(agent.name);
  await button(page, 'Start').click();
  await ui.expectStatus('verified');
  expect(agent.prompts()).toEqual([expect.stringContaining('Count the **herons**.')]);
  expect(world.home.has('ran')).toBe(false);
});

test('one click installs all that a bundled preset lacks, into the project if asked', async ({ world, ui, page }) => {
  const names = ['ponytail-audit', 'ponytail-debt', 'ponytail-review'];
  const files = [...names, 'unneeded'].map((name) => [`skills/${name}/SKILL.md`, skillFile(name)]);
  publish(world, 'DietrichGebert/ponytail', Object.fromEntries(files));
  world.plainAgent('met');
  const shop = world.repository();

  await ui.open(`/presets/code-care?project=${shop.path}`);
  await link(page, 'Install all').click();
  await field(page, 'Install for').selectOption(shop.path);
  await button(page, 'Install').click();

  for (const name of names) await expect(row(section(page, 'Requirements'), name)).toContainText('Installed');
  expect(shop.has('.agents/skills/ponytail-debt/SKILL.md')).toBe(true);
  expect(shop.has('.agents/skills/unneeded')).toBe(false);
  expect(world.home.has('.agents/skills/ponytail-debt')).toBe(false);
});

test("the page asks for an unknown source, and before it replaces the user's own skill", async ({
  world,
  ui,
  page,
  expectedInConsole,
}) => {
  expectedInConsole.push(/status of (4\d\d|502)/);
  publish(world, 'birds/skills', GATHER);
  publish(world, 'birds/other', { 'SKILL.md': skillFile('ringing') });
  world.plainAgent('met');
  world.skill('gather', 'My own way.');
  const look = async (source: string) => {
    await field(page, 'Source of gather').fill(source);
    await button(page, 'Look').click();
  };

  await ui.open('/skills/install?skill=gather');
  await look('birds/gone');
  await expect(page.getByRole('alert')).toContainText(/Cannot fetch.*birds\/gone/);
  await look('birds/other');
  await expect(page.getByRole('alert')).toContainText('It has: ringing');
  await look('birds/skills');
  await button(page, 'Install').click();
  await expect(page.getByRole('alert')).toContainText('Goalpost did not put it there');
  expect(world.home.read(INSTALLED)).toContain('My own way.');
  await button(page, 'Replace it').click();

  await expect(row(page, 'gather')).toContainText('birds/skills');
  expect(world.home.read(INSTALLED)).toContain('herons');
});

test('an update shows what changed first, and only installed skills can be removed', async ({
  world,
  goalpost,
  ui,
  page,
}) => {
  const source = publish(world, 'birds/skills', GATHER);
  const agent = world.plainAgent('met');
  world.skill('mine', 'My own way.');
  await goalpost.exec('skill', 'add', 'birds/skills', '--yes');
  const gather = row(page, 'gather');

  await ui.open('/skills');
  await expect(gather).toContainText(`${agent.name} · installed`);
  await expect(gather).toContainText(source.git('rev-parse', '--short', 'HEAD'));
  await expect(row(page, 'impeccable').locator('[href="/presets/ui-master"]')).toBeVisible();
  await expect(row(page, 'mine')).toContainText('installed');
  await expect(row(page, 'mine').getByRole('button')).toHaveCount(0);
  await button(gather, 'Check for updates').click();
  await expect(gather).toContainText('It is up to date.');

  source.write({ 'skills/gather/SKILL.md': skillFile('gather', 'Count the egrets.') }).commit();
  await button(gather, 'Check for updates').click();
  await expect(gather).toContainText(/-Count the \*\*herons\*\*\.\s+\+Count the egrets\./);
  expect(world.home.read(INSTALLED)).toContain('herons');
  await gather.getByRole('button', { name: 'Update to' }).click();
  await expect(
    gather.getByRole('definition').filter({ hasText: source.git('rev-parse', '--short', 'HEAD') }),
  ).toBeVisible();
  expect(world.home.read(INSTALLED)).toContain('egrets');

  await confirm(gather, 'Remove');
  await expect(gather).toHaveCount(0);
  expect(world.home.has('.agents/skills/gather')).toBe(false);
});

test('"Replace it" names every conflict first, and keeps the copies', async ({
  world,
  ui,
  page,
  expectedInConsole,
}) => {
  expectedInConsole.push(/status of 409/);
  publish(world, 'birds/skills', { ...GATHER, 'skills/report/SKILL.md': skillFile('report') });
  world.plainAgent('met');
  const own = {
    '.agents/skills/gather/SKILL.md': skillFile('gather', 'My own way.'),
    '.agents/skills/gather/notes.md': 'My notes.',
    '.agents/skills/report/SKILL.md': skillFile('report', 'My own report.'),
  };
  world.home.write(own);

  await ui.open('/skills/install?source=birds/skills');
  await button(page, 'Install').click();
  for (const path of Object.keys(own)) await expect(page.getByLabel('Where to install')).toContainText(path);
  const kept = await keptCopies(page.getByRole('alert'));
  await button(page, 'Replace it').click();

  await expect(row(page, 'gather')).toContainText('birds/skills');
  expect(world.home.read(INSTALLED)).toContain('herons');
  expect(kept().sort()).toEqual(Object.values(own).sort());
});

test("an update and a removal name the user's files first, and keep the copies", async ({
  world,
  goalpost,
  ui,
  page,
}) => {
  const source = publish(world, 'birds/skills', GATHER);
  world.plainAgent('met');
  await goalpost.exec('skill', 'add', 'birds/skills', '--yes');
  const skill = world.home.folder('.agents/skills/gather', { 'notes.md': 'My notes.' });
  source.write({ 'skills/gather/notes.md': 'Their notes.' }).commit();
  const gather = row(page, 'gather');
  const warning = gather.getByText('These files are yours');

  await ui.open('/skills');
  await button(gather, 'Check for updates').click();
  await expect(gather).toContainText('.agents/skills/gather/notes.md');
  const kept = await keptCopies(warning);
  await gather.getByRole('button', { name: 'Update to' }).click();
  await expect(
    gather.getByRole('definition').filter({ hasText: source.git('rev-parse', '--short', 'HEAD') }),
  ).toBeVisible();
  expect(skill.read('notes.md')).toBe('Their notes.');
  expect(kept()).toEqual(['My notes.']);

  const edited = skillFile('gather', 'My own way.');
  skill.write({ 'SKILL.md': edited });
  await confirm(gather, 'Remove');
  await expect(gather).toContainText(INSTALLED);
  expect(skill.has('SKILL.md')).toBe(true);
  await button(gather, 'Remove, and keep the copies').click();
  await expect(gather).toHaveCount(0);
  expect(kept()).toContain(edited);
});

test('a row keeps what it shows when the first refresh of the page comes late', async ({
  world,
  goalpost,
  ui,
  page,
}) => {
  publish(world, 'birds/skills', GATHER);
  world.plainAgent('met');
  await goalpost.exec('skill', 'add', 'birds/skills', '--yes');
  const gather = row(page, 'gather');
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(/\/api\/agents/, async (route) => {
    await released;
    await route.continue();
  });

  await ui.open('/skills');
  await button(gather, 'Check for updates').click();
  await expect(gather).toContainText('It is up to date.');
  const refreshed = page.waitForEvent('requestfinished', (request) => request.url().includes('/api/agents'));
  release();
  await refreshed;

  await button(gather, 'Remove').click();
  await expect(page.getByRole('dialog')).toBeVisible();
  await expect(gather).toContainText('It is up to date.');
});

test('a skill for one project is shown with it, and its namesake from elsewhere is asked about', async ({
  world,
  goalpost,
  ui,
  page,
  expectedInConsole,
}) => {
  expectedInConsole.push(/status of 409/);
  publish(world, 'birds/skills', GATHER);
  publish(world, 'bees/skills', { ...GATHER, 'skills/odd/SKILL.md': skillFile('no/name', '') });
  const agent = world.plainAgent('exit 1');
  const shop = world.repository();
  await goalpost.exec('skill', 'add', 'birds/skills', '--agent', agent.name, '--project', shop.path, '--yes');

  await ui.open('/skills');
  await expect(row(page, 'gather')).toContainText('Only the project shop');
  await link(page, 'Add skills').click();
  await field(page, 'Source').fill('bees/skills');
  await button(page, 'Look').click();
  await expect(page.getByText('no/name is left out')).toBeVisible();
  await field(page, 'Install for').selectOption(shop.path);
  await button(page, 'Install').click();
  await expect(page.getByRole('alert')).toContainText(/from birds\/skills.*from bees\/skills/);
  await button(page, 'Replace it').click();

  await expect(row(page, 'gather')).toContainText(/Only the project shop.*bees\/skills/s);
  await confirm(row(page, 'gather'), 'Remove');
  await expect(row(page, 'gather')).toHaveCount(0);
  expect(shop.has(INSTALLED)).toBe(false);
});

test('Back returns to the project whose skills were shown', async ({ world, ui, page }) => {
  const shop = world.repository();
  await ui.open('/projects');
  await field(page, 'Folder of a project').fill(shop.path);
  await button(page, 'Add project').click();
  await expect(row(page, shop.path)).toBeVisible();
  await ui.open('/skills');
  await field(page, 'Project').selectOption(shop.path);
  await link(page, 'Add skills').click();
  await expect(field(page, 'Source')).toBeVisible();

  await page.goBack();

  await expect(field(page, 'Project')).toHaveValue(shop.path);
});

test('Install says so when no skill is chosen', async ({ world, ui, page }) => {
  publish(world, 'birds/skills', { ...GATHER, 'skills/ringing/SKILL.md': skillFile('ringing') });
  world.plainAgent('met');
  await ui.open('/skills/install');
  await field(page, 'Source').fill('birds/skills');
  await button(page, 'Look').click();
  for (const name of [/gather/, /ringing/]) await page.getByRole('checkbox', { name }).uncheck();

  await button(page, 'Install').click();

  await expect(page.getByText('Choose the skills to install.')).toBeVisible();
});
