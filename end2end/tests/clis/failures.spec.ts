// What a provider's refusals become, on the real CLIs.
import { expect, test } from '../../harness/index.ts';

test('copilot fails on a key that is rejected after a tool call', async ({ world, model, goalpost }) => {
  world.install('copilot');
  model.script([{ shell: 'touch hello.txt' }], { status: 401 });

  expect(await goalpost.goal('copilot', world.repository())).toMatchObject({
    status: 'failed',
    reasonCode: 'not-signed-in',
  });
});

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
