// The token and the Host and Origin guards.
import { expect, goalSubmission, test } from '../../harness/index.ts';

test('everything but the health check needs the token', async ({ server: { anonymous } }) => {
  expect((await anonymous.get('/healthz')).status).toBe(200);
  for (const client of [anonymous, anonymous.with({ authorization: 'Bearer wrong' })]) {
    for (const path of [
      '/',
      '/?token=wrong',
      '/presets/goal',
      '/api/presets',
      '/api/runs',
      '/api/events',
      '/api/openapi.json',
    ]) {
      expect.soft((await client.get(path)).status, path).toBe(401);
    }
    expect((await client.post('/api/runs')).status).toBe(401);
  }
});

test('the printed link sets a cookie that stands for the token', async ({ server: { anonymous, token } }) => {
  const [cookie] = (await anonymous.get(`/?token=${token}`)).headers['set-cookie'];

  expect(cookie).toMatch(/HttpOnly/i);
  expect(cookie).toMatch(/SameSite=(Lax|Strict)/i);
  expect((await anonymous.with({ cookie: cookie.split(';')[0] }).get('/api/runs')).status).toBe(200);
});

test('the token outlives a restart, and GOALPOST_TOKEN replaces it', async ({ world, goalpost }) => {
  const first = await goalpost.serve();
  await first.process.kill('SIGINT');
  const second = await goalpost.serve();
  await second.process.kill('SIGINT');
  world.env.GOALPOST_TOKEN = 'a-token-chosen-by-the-user';
  const third = await goalpost.serve();

  expect(second.token).toBe(first.token);
  expect(third.token).toBe('a-token-chosen-by-the-user');
  expect((await third.api.get('/api/runs')).status).toBe(200);
  expect((await third.anonymous.with({ authorization: `Bearer ${first.token}` }).get('/api/runs')).status).toBe(401);
});

test('a foreign Host is refused, even with the token', async ({ server: { api, url } }) => {
  const { port } = new URL(url);
  const statusAs = async (host: string) => (await api.with({ host: `${host}:${port}` }).get('/api/runs')).status;

  expect(await statusAs('localhost')).toBe(200);
  expect(await statusAs('shop.example')).toBe(403);
  expect(await statusAs('localhost.shop.example')).toBe(403);
});

test('a foreign Origin changes nothing, and neither does a GET', async ({ world, goalpost }) => {
  const agent = world.plainAgent('hold; met');
  const shop = world.repository();
  const { api, url } = await goalpost.serve();

  for (const origin of ['https://shop.example', 'http://127.0.0.1:1', 'null']) {
    expect.soft((await api.with({ origin }).post('/api/runs', goalSubmission(agent, shop))).status, origin).toBe(403);
  }
  const filledIn = new URLSearchParams({ agent: agent.name, project: shop.path, goalDescription: 'Start nothing' });
  expect((await api.get(`/presets/goal?${filledIn}`)).status).toBe(200);
  expect(await api.runs()).toEqual([]);

  const { id } = await api.with({ origin: url }).start(goalSubmission(agent, shop));
  expect((await api.get(`/api/runs/${id}/cancel`)).status).toBeGreaterThanOrEqual(400);
  agent.release();
  await api.reaches(id, 'done');
});
