// Every renderer and layout of the format, from the widget to the prompt.
import { access, button, expect, field, test } from '../../harness/index.ts';

const options = (...values: string[]) => ({ options: values.map((value) => ({ value, label: `The ${value}` })) });

const SECTIONS = [
  {
    id: 'words',
    layout: 'stack',
    fields: [
      { id: 'steps', renderer: 'command-picker', label: 'Steps', selectionMode: 'single', required: true },
      { id: 'name', output: 'title', renderer: 'text', label: 'Name' },
      { id: 'notes', renderer: 'multiline-text', label: 'Notes' },
      { id: 'odd', renderer: 'colour-wheel', label: 'Colour' },
    ],
  },
  {
    id: 'choices',
    layout: 'split',
    fields: [
      { id: 'deep', renderer: 'text', valueType: 'boolean', label: 'Go deep' },
      { id: 'loud', renderer: 'text', valueType: 'boolean', label: 'Be loud', required: true },
      { id: 'tide', renderer: 'text', valueType: 'single', label: 'Tide', componentProps: options('ebb', 'flood') },
      {
        id: 'birds',
        renderer: 'text',
        valueType: 'multiple',
        label: 'Birds',
        componentProps: options('heron', 'egret', 'tern'),
      },
      { id: 'hour', renderer: 'radio-group', label: 'Hour', componentProps: options('dawn', 'dusk') },
      { id: 'reach', renderer: 'claude-md-scope-selector', label: 'Reach' },
    ],
  },
  {
    id: 'folders',
    layout: 'sidebar',
    fields: [
      { id: 'projectId', renderer: 'project-picker', label: 'Project' },
      { id: 'scope', renderer: 'repository-access-selector', label: 'Repositories' },
      { id: 'others', renderer: 'project-reference-selector', label: 'Other projects' },
      { id: 'reading', renderer: 'vault-role-selector', label: 'Reading' },
      {
        id: 'writing',
        renderer: 'vault-role-selector',
        label: 'Write into',
        componentProps: { allowOutputSelection: true },
      },
    ],
  },
];

const TEMPLATE = `title={{title}} colour={{odd}}
notes={{#each notes}}[{{this}}]{{/each}}
deep={{deep}} loud={{loud}} tide={{tide}} birds={{birds}} hour={{hour}} reach={{reach}}
project={{projectName}} {{projectPath}}
repositories={{#each targetRepositories}}[{{path}} {{accessType}}]{{/each}}
others={{#each targetProjects}}[{{name}} {{accessType}}]{{/each}}
reading={{#each referenceVaults}}[{{physicalPath}}]{{/each}}
writing={{vaultName}} {{docsDirectory}}`;

test('each answer reaches the agent under its name', async ({ world, ui, page }) => {
  world.preset('everything', {
    commands: ['count', 'ring'].map((id) => ({ id, prompt: `Now ${id}` })),
    files: {
      'panel.json': { sections: SECTIONS },
      'prompts.json': { defaultLocale: 'en-US', locales: { 'en-US': { userTemplate: './user.hbs' } } },
      'user.hbs': TEMPLATE,
    },
  });
  const agent = world.plainAgent('echo Counted.');
  const shop = world.repository();
  for (const name of ['api', 'web']) shop.repository(name);
  const [depot, library, notes] = [
    world.repository('depot'),
    world.projects.folder('library'),
    world.projects.folder('notes'),
  ];

  await ui.open('/presets/everything');
  for (const layout of ['stack', 'split', 'sidebar'])
    await expect(page.locator(`[data-layout=${layout}]`)).toBeVisible();
  for (const name of ['count', 'ring', 'The ebb', 'The flood', 'The dusk', 'The root only'])
    await page.getByRole('radio', { name }).check();
  for (const name of ['Go deep', 'The heron', 'The egret', 'The tern'])
    await page.getByRole('checkbox', { name }).check();
  await page.getByRole('checkbox', { name: 'The egret' }).uncheck();
  await field(page, 'Name').fill('  Spring count ');
  await field(page, 'Notes').fill('one <b>\n\n {{two}} ');
  await field(page, 'Colour').fill('teal');
  await field(page, 'Project').fill(shop.path);
  await access(page, 'web', 'Write').check();
  await access(page, 'api', 'Read').check();
  await field(page, 'Folder of a project').fill(depot.path);
  await button(page, 'Add project').click();
  await expect(access(page, 'depot', 'Read')).toBeChecked();
  await access(page, 'depot', 'Write').check();
  await field(page, 'Folder of a vault').fill(library.path);
  await button(page, 'Add vault').click();
  await expect(access(page, 'library', 'Read')).toBeChecked();
  await expect(access(page, 'library', 'Write')).toHaveCount(0);
  await field(page, 'Write into').fill(notes.path);
  await button(page, 'Start').click();

  await ui.expectStatus('done');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Spring count');
  expect(agent.prompts()).toHaveLength(1);
  expect(agent.prompts()[0]).toContain(`Now ring

title=Spring count colour=teal
notes=[one <b>][{{two}}]
deep=true loud=false tide=flood birds=heron, tern hour=dusk reach=root-only
project=shop ${shop.path}
repositories=[api read][web write]
others=[depot write]
reading=[${library.path}]
writing=notes ${notes.at('docs')}`);
});
