// The Projects page.
import { button, expect, field, row, section, test } from '../../harness/index.ts';

test('a folder is completed, added with its repositories, renamed and forgotten', async ({
  world,
  ui,
  page,
  expectedInConsole,
}) => {
  expectedInConsole.push(/status of 4\d\d/);
  const shop = world.repository('shop', {
    '.gitignore': 'build/\n',
    'monospecs.yaml': 'repositories:\n  - path: docs\n    displayName: Handbook\n',
    'docs/index.md': 'Read on.\n',
  });
  for (const path of ['repos/web', 'node_modules/left-pad', 'build/checkout']) shop.repository(path);
  const input = field(page, 'Folder of a project');
  const listed = section(page, 'Projects').getByRole('listitem');
  const completions = () =>
    input.evaluate((it: HTMLInputElement) => [...(it.list?.options ?? [])].map(({ value }) => value));

  await ui.open('/projects');
  await input.fill(world.projects.at('sh'));
  await expect.poll(completions).toEqual([expect.stringContaining(shop.path)]);
  await button(page, 'Add project').click();
  await expect(page.getByRole('alert')).toContainText(world.projects.at('sh'));
  await input.fill(shop.path);
  await input.press('Enter');
  await expect(listed).toContainText('repos/web');
  await expect(listed).toContainText('Handbook');
  await expect(listed).not.toContainText(/left-pad|checkout/);

  await button(listed, 'Rename').click();
  await field(listed, 'Name').fill('Corner shop');
  await button(listed, 'Save').click();
  await expect(row(page, 'Corner shop')).toBeVisible();
  await ui.open('/presets/goal');
  await field(page, 'Project').clear();
  await button(page, 'Corner shop').click();
  await expect(field(page, 'Project')).toHaveValue(shop.path);

  await field(page, 'Goal').fill('A draft that is left');

  await ui.open('/projects');
  // A double click only asks.
  await button(listed, 'Forget').dblclick();
  await button(page.getByRole('dialog'), 'Forget').click();
  await expect(listed).toHaveCount(0);
  expect(shop.has('docs/index.md')).toBe(true);
  await ui.open('/presets/goal');
  await expect(field(page, 'Goal')).toHaveValue('A draft that is left');
  await expect(field(page, 'Project'), 'the goal stays with its project').toHaveValue(shop.path);
});

test('two rows are renamed side by side', async ({ world, ui, page }) => {
  await ui.open('/projects');
  const [shop, blog] = ['shop', 'blog'].map((name) => world.repository(name).path);
  for (const path of [shop, blog]) {
    await field(page, 'Folder of a project').fill(path);
    await button(page, 'Add project').click();
    await expect(row(page, path)).toBeVisible();
  }

  for (const path of [blog, shop]) {
    await button(row(page, path), 'Rename').click();
    await expect(field(row(page, path), 'Name')).toBeFocused();
  }

  await expect(field(row(page, shop), 'Name')).toHaveValue('shop');
  await expect(field(row(page, blog), 'Name')).toHaveValue('blog');
});
