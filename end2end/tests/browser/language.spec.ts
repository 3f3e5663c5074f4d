// The interface follows the browser's language, and the switch overrides it.
import { button, expect, hydrated, link, test } from '../../harness/index.ts';

test.use({ locale: 'zh-CN' });

const CHINESE = /\p{Script=Han}/u;

test('a Chinese browser gets Chinese pages and prompts, until the switch is used', async ({ world, ui, page }) => {
  const agent = world.plainAgent('met');
  const firstPlace = page.getByRole('navigation').getByRole('link').first();

  await ui.open(`/presets/goal?goalDescription=Greet&project=${world.repository().path}`);
  await expect(page.locator('html')).toHaveAttribute('lang', 'zh-CN');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(CHINESE);
  await page.keyboard.press('Control+Enter');
  await ui.expectStatus('done');
  expect(agent.prompts()[0]).toMatch(CHINESE);
  await expect(firstPlace).toHaveText(CHINESE);

  await button(page, 'English').click();
  await expect(link(page, 'Run again')).toBeVisible();
  await hydrated(page);
  await ui.open('/agents');
  await expect(firstPlace).toHaveText('Home');
  await button(page, '中文').click();
  await expect(firstPlace).toHaveText(CHINESE);
});
