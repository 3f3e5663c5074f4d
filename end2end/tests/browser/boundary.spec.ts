// What the form says of the boundary, and the click that cures a refusal.
import { button, expect, field, test } from '../../harness/index.ts';

test('the form says what a run can read and reach, and one click allows what a preset asks', async ({
  world,
  ui,
  page,
}) => {
  world.plainAgent('met');
  world.home.write({ '.config/last30days/.env': 'XAI_API_KEY=decoy\n' });
  const shop = world.repository('shop', { '.gitignore': '.env\n' }).write({ '.env': 'API_KEY=decoy\n' });
  const side = page.getByRole('complementary');

  await ui.open(`/presets/goal?project=${world.repository('plain').path}`);
  await expect(side).toContainText('Reaches the public web.');
  await field(page, 'Project').fill(shop.path);
  await expect(side).toContainText('Since .env holds secrets');

  await ui.open(`/presets/last30days?project=${shop.path}`);
  await expect(side).toContainText('asks to: read ~/.config/last30days, reach the whole web.');
  await button(page, 'Allow').click();

  await expect(side).toContainText('Reaches the public web. You also let it read ~/.config/last30days');
  await expect(button(page, 'Allow')).toBeHidden();
});

test('of what a run was denied, only what is ticked is allowed, and the run goes on', async ({ world, ui, page }) => {
  world.home.write({ 'data/prices.csv': 'tea,3\n', '.ssh/id_ed25519': 'decoy\n' });
  const agent = world.plainAgent('cat ~/.ssh/id_ed25519 ~/data/prices.csv > seen.txt; met');
  const shop = world.repository();
  await ui.watchGoal(agent, shop, { workspace: 'copy' });
  await ui.expectStatus('done');

  await page.getByRole('checkbox', { name: /prices\.csv/ }).check();
  await button(page, 'Allow for this project, and go on').click();

  await expect.poll(() => agent.prompts().length).toBe(2);
  await ui.expectStatus('done');
  await expect(page.locator('.denials')).not.toContainText('prices.csv');
  await ui.keep();
  expect(shop.read('seen.txt')).toBe('tea,3\n');
});
