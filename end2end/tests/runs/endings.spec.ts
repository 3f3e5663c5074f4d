// Every ending is true.
import { expect, goalSubmission, test, textOf } from '../../harness/index.ts';

test('a crash fails the run with the end of stderr', async ({ world, goalpost }) => {
  const run = await goalpost.goal(
    world.plainAgent('met; seq 5000 >&2; echo "out of biscuits" >&2; exit 7'),
    world.repository(),
  );

  expect(run).toMatchObject({
    exitCode: 1,
    status: 'failed',
    reasonCode: 'agent-crashed',
    reason: expect.stringContaining('out of biscuits'),
  });
});

test('a clean exit or a finished turn without a reply is not done', async ({ world, goalpost }) => {
  const shop = world.repository();

  for (const agent of [world.plainAgent('exit 0'), world.acpAgent([])]) {
    expect(await goalpost.goal(agent, shop)).toMatchObject({ exitCode: 1, status: 'failed', reasonCode: 'no-reply' });
  }
});

test('a refused prompt and a protocol error fail the run', async ({ world, goalpost }) => {
  const shop = world.repository();

  const refused = await goalpost.goal(world.acpAgent([{ say: 'I will not.' }, { stop: 'refusal' }]), shop);
  const broken = await goalpost.goal(
    world.acpAgent([{ error: { code: -32603, message: 'the context is full' } }]),
    shop,
  );

  expect(refused).toMatchObject({ status: 'failed', reason: expect.stringMatching(/refus/i) });
  expect(broken).toMatchObject({
    status: 'failed',
    reasonCode: 'agent-error',
    reason: expect.stringContaining('the context is full'),
  });
});

test('a CLI that is gone by the time its turn comes fails the run', async ({ world, goalpost }) => {
  const shop = world.repository();
  const first = world.plainAgent('hold; met');
  world.bin.script('fleeting', 'echo Hello');
  world.profile('fleeting', { protocol: 'plain', command: ['fleeting'] });
  const { api } = await goalpost.serve();
  await api.start(goalSubmission(first, shop));
  const { id } = await api.start(goalSubmission('fleeting', shop));

  world.uninstall('fleeting');
  first.release();

  expect(await api.reaches(id, 'failed')).toMatchObject({
    reasonCode: 'agent-missing',
    reason: expect.stringContaining('fleeting'),
  });
});

test('a reply that talks of rate limits or authentication errors is no failure', async ({ world, goalpost }) => {
  const reply = 'I handled "401 Unauthorized: invalid API key" and "429 rate limit exceeded".';
  const shop = world.repository();

  for (const agent of [
    world.plainAgent(`echo '${reply}'; met`),
    world.acpAgent([{ say: `${reply}\nGOAL_STATUS: met` }]),
  ]) {
    expect(await goalpost.goal(agent, shop)).toMatchObject({ status: 'done', rounds: 1 });
  }
});

test('a run never waits for a permission or an answer', async ({ world, goalpost }) => {
  const permission = (title: string, ...kinds: string[]) => ({
    ask: 'session/request_permission',
    params: {
      toolCall: { toolCallId: title, title },
      options: kinds.map((kind, index) => ({ optionId: `option-${index}`, name: 'Choose', kind })),
    },
  });
  const agent = world.acpAgent([
    permission('Edit a file', 'reject_once', 'allow_once'),
    permission('Launch the rocket', 'reject_once'),
    { ask: 'scripted/unknown', params: {} },
    { say: 'GOAL_STATUS: met' },
  ]);
  const { api } = await goalpost.serve();

  const { id } = await api.start(goalSubmission(agent, world.repository()));

  await api.reaches(id, 'done');
  expect(agent.received().filter(({ method }) => !method)).toMatchObject([
    { result: { outcome: { outcome: 'selected', optionId: 'option-1' } } },
    { result: { outcome: {} } },
    { error: { code: -32601 } },
  ]);
  expect(textOf(await api.events(id), 'notice'), 'the denial is shown').toContain('Launch the rocket');
});

test('a repository that is deleted in mid-run fails the run, and the server goes on', async ({ world, goalpost }) => {
  const agent = world.plainAgent('hold; echo "Half way."');
  const shop = world.repository();
  const { api } = await goalpost.serve();
  const { id } = await api.start(goalSubmission(agent, shop));
  await agent.holding();

  shop.remove();
  agent.release();

  expect(await api.reaches(id, 'failed')).toMatchObject({
    reasonCode: 'folder-gone',
    reason: expect.stringContaining(shop.path),
  });
  expect(shop.has('.')).toBe(false);
});
