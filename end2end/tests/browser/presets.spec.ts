// The Presets page, and writing a preset with its form open.
import { randomBytes } from 'node:crypto';
import { globSync } from 'node:fs';
import {
  button,
  confirm,
  expect,
  field,
  link,
  listing,
  packageFiles,
  section,
  test,
  zip,
} from '../../harness/index.ts';

test('a catalog is searched, and its preset is updated, turned off and removed', async ({
  goalpost,
  site,
  ui,
  page,
}) => {
  await goalpost.exec('preset', 'add', 'survey', '--catalog', site.catalog(listing('survey', '1.9.0')), '--yes');
  const catalog = site.catalog({ ...listing('survey', '1.10.0'), summary: 'Counts birds' }, listing('ledger', '1.0.0'));
  const offer = page.getByRole('region', { name: 'Add a preset' });
  const listed = section(page, 'Catalog').getByRole('listitem');
  const installed = page.getByRole('listitem').filter({ has: link(page, 'survey') });

  await ui.open('/presets');
  await field(page, 'Address of the catalog').fill(catalog);
  await button(page, 'Browse').click();
  await expect(listed).toHaveCount(2);
  await field(page, 'Search the catalog').fill('BIRDS');
  await expect(listed).toHaveText([/survey.*Update available/s]);
  await button(listed, 'Update to 1.10.0').click();
  await expect(offer).toContainText('It takes the place of survey 1.9.0.');
  await button(offer, 'Install').click();
  await expect(installed).toContainText('1.10.0');
  await expect(listed).toContainText('Installed');

  await button(installed, 'Turn off').click();
  await expect(installed).toContainText('Turned off');
  await ui.open('/presets/survey');
  await expect(page.getByText('This preset is turned off.')).toBeVisible();
  await link(page, 'Presets').click();
  await button(installed, 'Turn on').click();
  await expect(link(installed, 'Use')).toBeVisible();

  await confirm(installed, 'Remove');
  await expect(installed).toHaveCount(0);
  expect((await goalpost.exec('preset', 'list')).stdout).not.toContain('survey');
});

test("an install names the user's own files before it overwrites them", async ({ world, goalpost, ui, page }) => {
  const source = world.root.folder('survey', packageFiles('survey', '1.0.0'));
  await goalpost.exec('preset', 'add', source.path, '--yes');
  const installed = world.goalpostHome.folder('presets/survey', { 'notes.md': 'Mine.\n' });
  const offer = page.getByRole('region', { name: 'Add a preset' });

  await ui.open('/presets');
  await field(page, 'Source').fill(source.path);
  await button(page, 'Look').click();
  await button(offer, 'Install').click();
  await expect(offer).toContainText(/These files are yours.*survey\/notes\.md/s);
  expect(installed.has('notes.md')).toBe(true);
  await button(offer, 'Install, and keep the copies').click();

  await expect(offer).toContainText('survey is installed.');
  expect(installed.has('notes.md')).toBe(false);
  expect(globSync(world.goalpostHome.at('kept/**/notes.md'))).toHaveLength(1);
});

test("a removal names the user's own files before it deletes them", async ({ world, goalpost, ui, page }) => {
  await goalpost.exec('preset', 'add', world.root.folder('survey', packageFiles('survey', '1.0.0')).path, '--yes');
  const installed = world.goalpostHome.folder('presets/survey', { 'notes.md': 'Mine.\n' });
  const listed = page.getByRole('listitem').filter({ has: link(page, 'survey') });

  await ui.open('/presets');
  await confirm(listed, 'Remove');
  await expect(listed).toContainText(/These files are yours.*survey\/notes\.md/s);
  expect(installed.has('notes.md')).toBe(true);
  await button(listed, 'Remove, and keep the copies').click();

  await expect(listed).toHaveCount(0);
  expect(globSync(world.goalpostHome.at('kept/**/notes.md'))).toHaveLength(1);
});

test('an uploaded zip is installed, unless it is no zip, has an error or is too large', async ({
  ui,
  page,
  expectedInConsole,
}) => {
  expectedInConsole.push(/status of 4\d\d/);
  const files = packageFiles('survey', '1.0.0');
  const offer = page.getByRole('region', { name: 'Add a preset' });
  const refusal = section(page, 'Add a preset').getByRole('alert');
  const upload = (buffer: Buffer) =>
    field(page, 'Upload a zip').setInputFiles({ name: 'survey.zip', mimeType: 'application/zip', buffer });

  await ui.open('/presets');
  await upload(Buffer.from('not a zip'));
  await expect(refusal).toContainText('not a whole zip');
  await upload(zip({ ...files, 'commands.json': { commands: [{ id: 'look', skill: 'orphan', prompt: 'Look' }] } }));
  await expect(offer).toContainText('command-skill-not-in-requirements');
  await expect(button(offer, 'Install')).toHaveCount(0);
  await upload(zip({ ...files, 'noise.bin': randomBytes(5 * 1024 * 1024) }));
  await expect(refusal).toContainText('4 MiB');
  await upload(zip(files));
  await button(offer, 'Install').click();
  await link(offer, 'Use').click();

  await expect(field(page, 'Topic')).toBeVisible();
});

test('a new preset passes check, reloads on edit with the answers kept, and runs', async ({
  world,
  goalpost,
  ui,
  page,
  expectedInConsole,
}) => {
  // The open form still asks for its preview when the package breaks.
  expectedInConsole.push(/status of 400/);
  const agent = world.plainAgent('echo Reviewed.');
  const folder = world.root.folder('packages/tidy-up');
  await goalpost.exec('preset', 'new', '--full', folder.path);
  expect(await goalpost.json('check', folder.path)).toMatchObject({
    code: 0,
    json: [{ id: 'tidy-up', enabled: true, diagnostics: [] }],
  });
  const panel = folder.read('panel.json');

  await ui.open('/presets/tidy-up');
  await page.getByRole('checkbox', { name: 'Review starter-checklist' }).check();
  await field(page, 'Topic').fill('the cart');
  await field(page, 'Project').fill(world.repository().path);
  folder.write({ 'panel.json': '{ "sections": [' });
  await expect(page.getByText('This preset is disabled')).toBeVisible();
  await expect(page.getByText(/^panel\.json:1:\d+$/)).toBeVisible();
  folder.write({ 'panel.json': panel.replace('"Topic"', '"Subject"') });
  await expect(field(page, 'Subject')).toHaveValue('the cart');
  folder.write({ 'templates/system.md': 'Be brief.' });
  await expect(section(page, 'Preview')).toContainText('Be brief.');

  await link(page, 'Install').click();
  await button(page, 'Install').click();
  await button(page, 'Start').click();
  await ui.expectStatus('done');
  expect(agent.prompts()).toEqual([expect.stringMatching(/Review the cart.*Be brief\./s)]);
});

test("a preset's page shows which variant wins, and which never can", async ({ world, goalpost, ui, page }) => {
  const folder = world.root.folder('packages/routed');
  await goalpost.exec('preset', 'new', '--full', folder.path);
  const late = '{ "id": "late", "match": { "agent": "codex" }, "userTemplate": "./templates/fallback.user.hbs" }';
  folder.write({ 'prompts.json': folder.read('prompts.json').replace(/\],\s+"fallback"/, `, ${late}$&`) });

  await ui.open('/presets/routed/about');

  await expect(section(page, 'Diagnostics')).toContainText('variant-shadowed');
  await expect(page.getByRole('row', { name: 'codex' }).getByRole('cell')).toHaveText(['claude-codex']);
  await expect(page.getByRole('row', { name: 'Any other agent' }).getByRole('cell')).toHaveText(['fallback']);
  await expect(section(page, 'Routing')).toContainText('Never chosen: late');
});

test('a box that was left empty says what belongs in it', async ({ ui, page, expectedInConsole }) => {
  expectedInConsole.push(/status of 4\d\d/);
  const cases = [
    ['/presets', 'Source', 'No source was given.'],
    ['/presets', 'Address of the catalog', 'No catalog was given.'],
    ['/projects', 'Folder of a project', 'No folder was given.'],
  ];

  await page.setViewportSize({ width: 360, height: 740 });

  for (const [path, label, message] of cases) {
    await ui.open(path);
    await field(page, label).fill(' ');
    await field(page, label).press('Enter');
    await expect(page.getByRole('alert')).toContainText(message);
    await expect(page.getByRole('alert')).toBeInViewport();
    await expect(field(page, label), 'it can be corrected at once').toBeFocused();
  }
});

test('a catalog that is asked for while another loads takes its place', async ({ site, ui, page }) => {
  const catalog = site.catalog(listing('ledger', '1.0.0'));
  const released = Promise.withResolvers<void>();
  const isSlow = (request) => `${request.url()}${request.postData()}`.includes('slow');
  await page.route('**/api/**', async (route) => {
    if (!isSlow(route.request())) return route.continue();
    await released.promise;
    await route.fulfill({ json: [] });
  });
  const listed = section(page, 'Catalog').getByRole('listitem');

  await ui.open('/presets');
  for (const address of [`${catalog}/slow`, catalog]) {
    await field(page, 'Address of the catalog').fill(address);
    await button(page, 'Browse').click();
  }
  await expect(listed).toHaveText([/ledger/]);
  const lateAnswer = page.waitForEvent('requestfinished', isSlow);
  released.resolve();
  await lateAnswer;

  await field(page, 'Search the catalog').fill('led');
  await expect(listed).toHaveText([/ledger/]);
});
