// Runs with overlapping writable folders take turns.
import { expect, goalArgs, goalSubmission, test } from '../../harness/index.ts';

test('overlapping runs take turns, while another runs beside them', async ({ world, goalpost }) => {
  const shop = world.repository();
  const web = shop.repository('web');
  const [holder, follower, neighbour] = ['hold; met', 'met', 'met'].map((source) => world.plainAgent(source));
  const { api } = await goalpost.serve();
  const first = await api.start(goalSubmission(holder, shop));
  await holder.holding();

  const second = await api.start(goalSubmission(follower, web));
  await api.reaches((await api.start(goalSubmission(neighbour, world.repository('shop-two')))).id, 'done');

  expect(await api.run(second.id)).toMatchObject({ status: 'queued', reasonCode: 'queued', waitsFor: [first.id] });
  expect(follower.prompts()).toEqual([]);
  holder.release();
  expect(await api.reaches(second.id, 'done')).toMatchObject({ waitsFor: [] });
});

test('runs in one project go side by side when they write to different repositories', async ({ world, goalpost }) => {
  const shop = world.projects.folder('shop');
  const agents = { api: world.plainAgent('hold; met'), web: world.plainAgent('hold; met') };
  for (const name of Object.keys(agents)) shop.repository(name);
  const { api } = await goalpost.serve();

  for (const [path, agent] of Object.entries(agents)) {
    await api.start(goalSubmission(agent, shop, { repositories: [{ path, access: 'write' }] }));
    await agent.holding();
  }

  expect(await api.runs()).toMatchObject([{ status: 'running' }, { status: 'running' }]);
});

test('no more run at once than the setting allows, and a queued run can be cancelled', async ({ world, goalpost }) => {
  world.configure({ max_parallel_runs: 1 });
  const [holder, unwanted, last] = ['hold; met', 'met', 'met'].map((source) => world.plainAgent(source));
  const { api } = await goalpost.serve();
  await api.start(goalSubmission(holder, world.repository('one')));
  await holder.holding();
  const second = await api.start(goalSubmission(unwanted, world.repository('two')));
  const third = await api.start(goalSubmission(last, world.repository('three')));

  await api.post(`/api/runs/${second.id}/cancel`);

  await api.reaches(second.id, 'cancelled');
  expect((await api.run(third.id)).status).toBe('queued');
  holder.release();
  await api.reaches(third.id, 'done');
  expect(unwanted.prompts()).toEqual([]);
});

test('the command line and the server share one queue', async ({ world, goalpost }) => {
  const shop = world.repository();
  const logged = (name: string, work: string) =>
    world.plainAgent(`echo "${name} starts" >> log.txt; ${work}; echo "${name} ends" >> log.txt; met`);
  const [first, second, third] = [logged('a', 'hold'), logged('b', 'true'), logged('c', 'true')];
  goalpost.spawn(...goalArgs(first, shop));
  await first.holding();
  const { api } = await goalpost.serve();
  await api.start(goalSubmission(second, shop));
  const last = goalpost.goal(third, shop);

  await expect
    .poll(() => api.runs())
    .toMatchObject([{ status: 'queued' }, { status: 'queued' }, { status: 'running' }]);
  first.release();

  expect(await last).toMatchObject({ status: 'done' });
  expect(shop.read('log.txt')).toBe('a starts\na ends\nb starts\nb ends\nc starts\nc ends\n');
});
