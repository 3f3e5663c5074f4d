// The printed link gives a browser a cookie to read with, and a key to act with.
import type { Page } from '@playwright/test';
import { button, expect, field, hydrated, outcome, test } from '../../harness/index.ts';

async function fillGoal(page: Page, agent: string, project: string): Promise<void> {
  await hydrated(page);
  await field(page, 'Project').fill(project);
  await field(page, 'Agent').selectOption(agent);
  await field(page, 'Goal').fill('Write the greeting');
}

test('the link leaves no secret in the address, and signs in later tabs too', async ({
  world,
  goalpost,
  page,
  context,
}) => {
  const agent = world.plainAgent('met');
  const server = await goalpost.serve();

  await page.goto(`${server.url}/runs?search=cart&token=${server.token}`);
  await expect(page).toHaveURL(`${server.url}/runs?search=cart`);
  expect(JSON.stringify(await context.cookies())).not.toContain(server.token);

  const tab = await context.newPage();
  await tab.goto(`${server.url}/presets/goal`);
  await fillGoal(tab, agent.name, world.repository().path);
  await button(tab, 'Start').click();
  await expect(outcome(tab)).toHaveAttribute('data-status', 'done');
  await context.close();
});

test('the cookie alone cannot press Start, and signing in again loses nothing', async ({
  world,
  goalpost,
  page,
  context,
  expectedInConsole,
}) => {
  expectedInConsole.push(/status of 401/);
  const agent = world.plainAgent('met');
  const server = await goalpost.serve();
  // No page is loaded, so none stores the key.
  await context.request.get(server.link);

  await page.goto(`${server.url}/presets/goal`);
  await fillGoal(page, agent.name, world.repository().path);
  await button(page, 'Start').click();

  await expect(page.getByRole('alert')).toContainText('open the link that Goalpost printed');
  expect(await server.api.runs()).toEqual([]);

  await server.signIn(await context.newPage());
  await page.bringToFront();
  await expect(field(page, 'Goal')).toHaveValue('Write the greeting');
  await button(page, 'Start').click();
  await expect(outcome(page)).toHaveAttribute('data-status', 'done');
  await context.close();
});
