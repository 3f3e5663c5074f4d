// Carrying a run on, and reading it.
import { DEFAULT_GOAL, expect, goalArgs, goalSubmission, paths, test } from '../../harness/index.ts';

test('an agent that cannot resume is continued with a summary and the message', async ({ world, goalpost }) => {
  const agent = world.acpAgent([{ say: 'The header is in place.\nGOAL_STATUS: met' }]);
  const { id } = await goalpost.goal(agent, world.repository());

  const run = await goalpost.run('runs', 'continue', id, '--message', 'Now the footer');

  expect(run).toMatchObject({ exitCode: 0, id, status: 'done', rounds: 2 });
  for (const known of [DEFAULT_GOAL, 'The header is in place.', 'Now the footer'])
    expect(agent.prompts()[1]).toContain(known);
});

test('the API continues a stopped run with a higher limit, but not one that is running', async ({
  world,
  goalpost,
}) => {
  const agent = world.plainAgent('touch "part-$round"; if [ $round = 1 ]; then echo "Half way."; else hold; met; fi');
  const { api } = await goalpost.serve();
  const { id } = await api.start(goalSubmission(agent, world.repository(), { limits: { maxRounds: 1 } }));
  await api.reaches(id, 'stopped');

  const accepted = await api.post(`/api/runs/${id}/continue`, { message: 'Mind the tests', limits: { maxRounds: 2 } });
  expect(accepted.status).toBeLessThan(300);
  await agent.holding();
  expect((await api.post(`/api/runs/${id}/continue`)).status).toBe(409);
  agent.release();

  expect(paths((await api.reaches(id, 'done')).changedFiles)).toEqual(['part-1', 'part-2']);
  expect(agent.prompts()[1]).toContain('Mind the tests');
});

test('the terminal shows progress before the run ends', async ({ world, goalpost }) => {
  const agent = world.plainAgent('if [ $round = 1 ]; then echo "Reading the cart."; else hold; met; fi');
  const owner = goalpost.spawn(...goalArgs(agent, world.repository()), '--json');

  await expect.poll(() => owner.stderr).toContain('Reading the cart.');
  expect(owner.stdout).toBe('');
  agent.release();

  expect(JSON.parse((await owner.ended).stdout)).toMatchObject({ status: 'done' });
});

test('the transcript has each round in order, with its tool output', async ({ world, goalpost }) => {
  const agent = world.acpAgent(
    [{ toolOutput: '12 tests passed' }, { say: 'First **reply**' }],
    [{ say: 'Second reply\nGOAL_STATUS: met' }],
  );

  const { id } = await goalpost.goal(agent, world.repository());

  expect(await goalpost.transcript(id)).toMatch(/^#.*12 tests passed.*First \*\*reply\*\*.*Second reply/ms);
});
