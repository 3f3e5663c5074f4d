// The review on a phone, through a proxy that speaks HTTPS.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { button, expect, goalSubmission, hydrated, test } from '../../harness/index.ts';

/** A browser takes every name under `localhost` for this machine. */
const HOST = 'desk.localhost';

test.use({ ignoreHTTPSErrors: true, viewport: { width: 390, height: 844 } });

test('a run is kept from a phone, once that has the token', async ({ world, goalpost, page, expectedInConsole }) => {
  // A browser takes no service worker from a site whose certificate it does not trust.
  expectedInConsole.push(/401/, /when fetching the script/);
  world.configure({ allowed_hosts: [HOST] });
  const shop = world.repository();
  const agent = world.plainAgent('echo hello > hello.txt; met');
  const server = await goalpost.serve();
  const { id } = await server.api.start(goalSubmission(agent, shop, { workspace: 'copy' }));
  const certificate = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', `/CN=${HOST}`, '-keyout', '-'];
  const pem = execFileSync('openssl', certificate, { stdio: ['ignore', 'pipe', 'ignore'] });
  const proxy = createServer({ key: pem, cert: pem }, (incoming, outgoing) => {
    const { method, headers } = incoming;
    const passedOn = request(server.url + incoming.url, { method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    incoming.pipe(passedOn.on('error', () => outgoing.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const site = `https://${HOST}:${(proxy.address() as AddressInfo).port}`;

  expect((await page.goto(`${site}/runs/${id}`))?.status()).toBe(401);
  await page.goto(`${site}/?token=${server.token}`);
  await hydrated(page);
  await page.goto(`${site}/runs/${id}`);
  await hydrated(page);
  await button(page, 'Keep').click();

  await expect.poll(() => shop.has('hello.txt')).toBe(true);
  await page.close();
  proxy.close().closeAllConnections();
});
