// The printed link gives a browser a key, which only Goalpost's own port ever gets.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Page } from '@playwright/test';
import { button, expect, field, goalSubmission, hydrated, outcome, PICTURES, test } from '../../harness/index.ts';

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
  await page.evaluate(() => navigator.serviceWorker.ready);

  const tab = await context.newPage();
  await tab.goto(`${server.url}/presets/goal`);
  await fillGoal(tab, agent.name, world.repository().path);
  await button(tab, 'Start').click();
  await expect(outcome(tab)).toHaveAttribute('data-status', 'done');
  await context.close();
});

test('a dev server that the user visits gets nothing, and cannot have the browser read a run', async ({
  goalpost,
  page,
  context,
  expectedInConsole,
}) => {
  expectedInConsole.push(/CORS|ERR_FAILED|401/);
  const server = await goalpost.serve();
  const heard: string[] = [];
  const neighbour = createServer((request, response) => {
    heard.push(JSON.stringify([request.url, request.headers]));
    response.setHeader('content-type', 'text/html').end('<p>A dev server</p>');
  });
  await once(neighbour.listen(0, '127.0.0.1'), 'listening');
  await server.signIn(page);
  const key = await page.evaluate(() => navigator.serviceWorker.ready.then(() => localStorage.getItem('goalpost.key')));

  await page.evaluate(
    (port) => location.assign(`http://127.0.0.1:${port}/`),
    (neighbour.address() as AddressInfo).port,
  );
  await expect(page.getByText('A dev server')).toBeVisible();
  const ask = (url: string) => fetch(`${url}/api/runs`, { credentials: 'include' }).then(String, () => 'refused');

  expect(await page.evaluate(ask, server.url)).toBe('refused');
  expect(await context.cookies()).toEqual([]);
  expect(heard.join()).not.toMatch(new RegExp(`${key}|${server.token}|cookie|authorization`));
  neighbour.close().closeAllConnections();
  await context.close();
});

for (const serviceWorkers of ['allow', 'block'] as const) {
  test.describe(`where service workers are set to ${serviceWorkers}`, () => {
    test.use({ serviceWorkers });

    test('a page, a picture and a download need only the stored key', async ({
      world,
      goalpost,
      page,
      expectedInConsole,
    }) => {
      if (serviceWorkers === 'block') expectedInConsole.push(/401|blocked by Playwright/);
      const agent = world.plainAgent(`base64 -d <<< ${PICTURES.red} > logo.png; met`);
      const server = await goalpost.serve();
      const { id } = await server.api.start(goalSubmission(agent, world.repository(), { workspace: 'copy' }));
      await server.api.reaches(id, 'done');
      await server.signIn(page);
      if (serviceWorkers === 'allow') await page.evaluate(() => navigator.serviceWorker.ready);

      await page.goto(`${server.url}/runs/${id}/changes`);
      await hydrated(page);

      await expect(page).toHaveURL(`${server.url}/runs/${id}/changes`);
      await expect(page.locator('main img')).not.toHaveJSProperty('naturalWidth', 0);
      const download = page.waitForEvent('download');
      await page.locator('a[download]').dispatchEvent('click');
      expect(await (await download).failure()).toBeNull();
      await page.close();
    });
  });
}

test('without the key Start is refused, and signing in again loses nothing', async ({
  world,
  goalpost,
  page,
  context,
  expectedInConsole,
}) => {
  expectedInConsole.push(/status of 401/);
  const agent = world.plainAgent('met');
  const server = await goalpost.serve();
  await page.goto(`${server.url}/presets/goal?token=${server.token}`);
  await fillGoal(page, agent.name, world.repository().path);
  await expect(page.getByText('Reads only this project')).toBeVisible();

  await page.evaluate(() => localStorage.removeItem('goalpost.key'));
  await button(page, 'Start').click();

  await expect(page.locator('.start').getByRole('alert')).toContainText('open the link that Goalpost printed');
  expect(await server.api.runs()).toEqual([]);

  await server.signIn(await context.newPage());
  await page.bringToFront();
  await expect(field(page, 'Goal')).toHaveValue('Write the greeting');
  await button(page, 'Start').click();
  await expect(outcome(page)).toHaveAttribute('data-status', 'done');
  await context.close();
});
