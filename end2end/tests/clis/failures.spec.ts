// What a provider's refusals become, on the real CLIs.
import { CLIS, expect, goalSubmission, test } from '../../harness/index.ts';

const SIGN_IN_FAILURE_LIMIT_MS = 45_000;

for (const cli of CLIS) {
  test(`${cli} fails on a rejected key, and says how to sign in`, async ({ world, model, goalpost }) => {
    world.install(cli);
    let firstRejection: number | undefined;
    model.answer(() => {
      firstRejection ??= Date.now();
      return { status: 401 };
    });

    const run = await goalpost.goal(cli, world.repository());

    expect(run).toMatchObject({ exitCode: 1, status: 'failed', reasonCode: 'not-signed-in' });
    expect(run.reason).toMatch(/sign.?in|log.?in/i);
    expect(Date.now() - firstRejection).toBeLessThan(SIGN_IN_FAILURE_LIMIT_MS);
  });
}

test('copilot fails on a key that is rejected after a tool call', async ({ world, model, goalpost }) => {
  world.install('copilot');
  model.script([{ shell: 'touch hello.txt' }], { status: 401 });

  expect(await goalpost.goal('copilot', world.repository())).toMatchObject({
    status: 'failed',
    reasonCode: 'not-signed-in',
  });
});

for (const cli of CLIS) {
  test(`${cli} waits out a 429 and then finishes`, async ({ world, model, goalpost }) => {
    world.install(cli);
    world.configure({ retry_seconds: 3 });
    const shop = world.repository();
    model.script([], { status: 429 });
    const { api } = await goalpost.serve();

    const { id } = await api.start(goalSubmission(cli, shop, { limits: { maxRounds: 1 } }));
    const waiting = await api.reaches(id, 'waiting');
    model.script([{ shell: 'touch hello.txt' }, { goal: 'met' }]);

    expect(waiting).toMatchObject({ reasonCode: 'rate-limited', waitingUntil: expect.any(Number) });
    expect(await api.reaches(id, 'done')).toMatchObject({ rounds: 1 });
    expect(shop.has('hello.txt')).toBe(true);
  });
}

for (const cli of ['claude', 'copilot'] as const) {
  test(`${cli} may talk of rate limits and authentication errors`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const preset = world.preset('ask', { commands: [{ id: 'ask', prompt: 'Explain {topic}' }] });
    model.script([], {
      say: 'Error: the shop answers 401 authentication_error, or 429 when its rate limit is exceeded.',
    });

    const run = await goalpost.run(
      'run',
      preset.path,
      '--agent',
      cli,
      '--project',
      world.repository().path,
      '--set',
      'topic=the log',
    );

    expect(run).toMatchObject({ exitCode: 0, status: 'done', rounds: 1 });
  });
}
