// Outages, credit, hand-overs and money, on the real CLIs.
import type { Run } from '../../harness/contract.ts';
import { CLIS, expect, goalSubmission, test } from '../../harness/index.ts';
import type { Step } from '../../model/dialect.ts';

const HOUR_MS = 3_600_000;
const OUTAGES: Step[] = [{ status: 529 }, { drop: true }];
const NO_QUOTA: Step = {
  status: 429,
  error: {
    type: 'insufficient_quota',
    code: 'insufficient_quota',
    message: 'You exceeded your current quota, please check your plan and billing details.',
  },
};

for (const cli of CLIS) {
  test(`${cli} waits out an overload and a dropped connection, in one conversation`, async ({
    world,
    model,
    goalpost,
  }) => {
    test.slow();
    world.install(cli);
    const shop = world.repository();
    const { api } = await goalpost.serve();
    let id = '';

    for (const outage of OUTAGES) {
      const turns = model.turns.length;
      model.script(id ? [] : [{ shell: 'echo before-$((6*7))' }], outage);
      id ||= (await api.start(goalSubmission(cli, shop, { limits: { maxRounds: 1 } }))).id;
      world.skip(HOUR_MS);
      await expect.poll(() => model.turns.length).toBeGreaterThan(turns);
      expect(await api.reaches(id, 'waiting')).toMatchObject({ reasonCode: 'provider-unavailable' });
    }
    model.script([{ shell: 'touch hello.txt' }]);
    world.skip(HOUR_MS);

    expect(await api.reaches(id, 'done')).toMatchObject({ rounds: 1 });
    expect(shop.has('hello.txt')).toBe(true);
    expect(model.turns.at(-1)?.text).toContain('before-42');
  });

  test(`${cli} does not wait for credit`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const shop = world.repository();
    for (const refusal of [{ status: 402 }, NO_QUOTA]) {
      model.script([], refusal);
      expect(await goalpost.goal(cli, shop)).toMatchObject({ status: 'failed', reasonCode: 'out-of-credit' });
    }
  });

  test(`${cli} names a model that is unknown`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const error = { type: 'not_found_error', code: 'model_not_found', message: 'No such model.' };
    model.script([], { status: 404, error });

    const run = await goalpost.goal(cli, world.repository(), '--model', 'gpt-nonesuch');

    expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('gpt-nonesuch') });
  });
}

test('opencode’s silent sleep is a wait until the time that it was told', async ({ world, model, goalpost }) => {
  world.install('opencode');
  model.script([], { status: 429, headers: { 'retry-after': '3600' } });
  const { api } = await goalpost.serve();

  const { id } = await api.start(goalSubmission('opencode', world.repository()));
  const { reasonCode, waitingUntil } = await api.reaches(id, 'waiting');

  expect(reasonCode).toBe('rate-limited');
  expect((Number(waitingUntil) - Date.now()) / HOUR_MS).toBeCloseTo(1, 1);
});

test('opencode’s tokens are those of all its calls, also after a follow-up', async ({ world, model, goalpost }) => {
  world.install('opencode');
  model.script([{ shell: 'echo one' }, { shell: 'echo two' }]);

  const { id, usage } = await goalpost.goal('opencode', world.repository());
  expect(usage).toMatchObject({ inputTokens: 300, outputTokens: 60 });

  model.script([{ shell: 'echo three' }]);
  expect((await goalpost.run('runs', 'continue', id)).usage).toMatchObject({ inputTokens: 500, outputTokens: 100 });
});

test('codex takes over from claude with its own goal loop, and the costs add up', async ({
  world,
  model,
  goalpost,
}) => {
  world.install('claude', 'codex');
  const shop = world.repository();
  const steps: Step[] = [{ shell: 'echo half > half.txt' }];
  const secondHalf: Step[] = [{ shell: 'cp half.txt whole.txt' }];
  model.answer(({ model: name }) =>
    name?.startsWith('claude') ? (steps.shift() ?? { status: 402 }) : (secondHalf.shift() ?? { goal: 'met' }),
  );

  const flags = ['--workspace', 'copy', '--done-when', 'grep half whole.txt', '--fallback', 'codex'];
  const run = await goalpost.goal('claude', shop, ...flags);

  expect(run).toMatchObject({ status: 'verified', agent: 'codex', agents: ['claude', 'codex'], rounds: 1 });
  expect(run.usage.inputTokens).toBeGreaterThanOrEqual(400);
  expect(run.usage.costUsd).toBeGreaterThan(0);
  const told = model.turns.find((turn) => !turn.model?.startsWith('claude'))?.text;
  for (const part of ['Write the greeting', '<changed>\nhalf.txt', 'echo half > half.txt'])
    expect(told).toContain(part);
});

test('three runs of claude that would never stop keep to one daily budget', async ({ world, model, goalpost }) => {
  test.slow();
  world.install('claude');
  const shop = world.repository();
  model.script([{ shell: 'true' }]);
  const sample = await goalpost.goal('claude', shop);
  const perCall = Number(sample.usage.costUsd) / (sample.usage.inputTokens / 100);
  const budget = 40 * perCall;
  world.configure({ daily_cost_usd: budget });
  // So that no midnight comes in between.
  const now = new Date();
  world.skip(new Date(now.getFullYear(), now.getMonth(), now.getDate() + 1, 1).getTime() - now.getTime());
  model.script([], { shell: 'true' });
  const { api } = await goalpost.serve();

  const ids: string[] = [];
  while (ids.length < 3) ids.push((await api.start(goalSubmission('claude', shop, { workspace: 'copy' }))).id);
  const runs: Run[] = [];
  for (const id of ids) runs.push(await api.reaches(id, 'waiting'));

  expect(runs.map((run) => run.reasonCode)).toEqual(Array(3).fill('daily-budget'));
  const spent = runs.reduce((sum, run) => sum + Number(run.usage.costUsd), 0);
  expect(spent).toBeGreaterThanOrEqual(budget * 0.999);
  expect(spent).toBeLessThan(budget * 1.5);
});
