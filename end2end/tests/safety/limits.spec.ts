// Limits, and waiting out a rate limit.
import { expect, goalSubmission, test } from '../../harness/index.ts';

const BUSY = 'touch "try-$round"; echo "Not there yet."';
const RATE_LIMITED = [{ error: { code: 429, message: 'Rate limit exceeded' } }];
const MET = [{ say: 'GOAL_STATUS: met' }];

test('rounds count over the whole run, 20 by default', async ({ world, goalpost }) => {
  const agent = world.plainAgent(BUSY);

  const run = await goalpost.goal(agent, world.repository());
  const continued = await goalpost.run('runs', 'continue', run.id, '--max-rounds', '22');

  expect(run).toMatchObject({
    exitCode: 1,
    status: 'stopped',
    reasonCode: 'round-limit',
    rounds: 20,
    reason: expect.stringContaining('20'),
  });
  expect(continued).toMatchObject({ exitCode: 1, status: 'stopped', reasonCode: 'round-limit', rounds: 22 });
  expect(agent.prompts()).toHaveLength(22);
});

test('wall time stops an agent in mid-round, and a higher limit lets it go on', async ({ world, goalpost }) => {
  const agent = world.plainAgent('hold; met');

  const run = await goalpost.goal(agent, world.repository(), '--timeout', '2s');

  expect(run).toMatchObject({ exitCode: 1, status: 'stopped', reasonCode: 'time-limit' });
  await expect.poll(() => world.runningInProjects()).toEqual([]);
  agent.release();
  expect(await goalpost.run('runs', 'continue', run.id, '--timeout', '10m')).toMatchObject({ status: 'done' });
});

test('silence stops a run, and steady output does not', async ({ world, goalpost }) => {
  const shop = world.repository();
  const chatty = world.plainAgent('for n in $(seq 30); do echo "Line $n"; sleep 0.2; done; met');

  expect(await goalpost.goal(world.plainAgent('hold'), shop, '--silence', '1s')).toMatchObject({
    status: 'stopped',
    reasonCode: 'silence-limit',
  });
  expect(await goalpost.goal(chatty, shop, '--silence', '4s')).toMatchObject({ status: 'done' });
});

test('three rounds in a row without a change stop the run', async ({ world, goalpost }) => {
  const agent = world.plainAgent('[ $round = 3 ] && touch progress.txt; echo "Thinking."');

  expect(await goalpost.goal(agent, world.repository())).toMatchObject({
    exitCode: 1,
    status: 'stopped',
    reasonCode: 'no-progress',
    rounds: 6,
  });
});

test('waiting for a rate limit counts against no limit', async ({ world, goalpost }) => {
  world.configure({ retry_seconds: 10 });
  const agent = world.acpAgent(RATE_LIMITED, MET);
  const { api } = await goalpost.serve();
  const submitted = Date.now();

  const { id } = await api.start(
    goalSubmission(agent, world.repository(), { limits: { maxRounds: 1, timeoutSeconds: 9, silenceSeconds: 9 } }),
  );

  const waiting = await api.reaches(id, 'waiting');
  expect(waiting.reasonCode).toBe('rate-limited');
  expect(waiting.waitingUntil).toBeGreaterThanOrEqual(submitted + 10_000);
  expect(await api.reaches(id, 'done')).toMatchObject({ rounds: 1, waitingUntil: null });
});

test('a waiting run resumes by itself after a restart', async ({ world, goalpost }) => {
  world.configure({ retry_seconds: 5 });
  const agent = world.acpAgent(RATE_LIMITED, MET);
  const before = await goalpost.serve();
  const { id } = await before.api.start(goalSubmission(agent, world.repository()));
  await before.api.reaches(id, 'waiting');

  await before.process.kill('SIGKILL');

  expect(await (await goalpost.serve()).api.reaches(id, 'done')).toMatchObject({ reasonCode: 'goal-met' });
});

test('a waiting run can be cancelled', async ({ world, goalpost }) => {
  const agent = world.acpAgent(RATE_LIMITED);
  const { api } = await goalpost.serve();
  const { id } = await api.start(goalSubmission(agent, world.repository()));
  await api.reaches(id, 'waiting');

  await api.post(`/api/runs/${id}/cancel`);

  await api.reaches(id, 'cancelled');
  expect(agent.prompts()).toHaveLength(1);
});
