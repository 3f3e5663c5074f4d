// The goal loop, on each real CLI.
import { CLIS, expect, goalSubmission, paths, test, textOf } from '../../harness/index.ts';

const LONG_GOAL = Array.from(
  { length: 3300 },
  (_, index) => `${index}. 给购物车加上优惠券 & keep <the> "tests" green`,
).join('\n');
const HALF_WAY = 'The cart is next, but I stop here.';

for (const cli of CLIS) {
  test(`${cli} gets a 200 KB goal whole, goes on after stopping half way, and takes a follow-up`, async ({
    world,
    model,
    goalpost,
  }) => {
    world.install(cli);
    const shop = world.repository();
    world.root.write({ 'goal.txt': LONG_GOAL });
    model.script([{ say: HALF_WAY }, { shell: 'echo hello > hello.txt' }, { goal: 'met' }]);

    const run = await goalpost.run(
      'run',
      'goal',
      '--agent',
      cli,
      '--project',
      shop.path,
      '--set-file',
      `goalDescription=${world.root.at('goal.txt')}`,
    );

    expect(run).toMatchObject({
      exitCode: 0,
      status: 'done',
      reasonCode: 'goal-met',
      preset: 'goal',
      agent: cli,
      rounds: 2,
    });
    expect(shop.read('hello.txt')).toBe('hello\n');
    expect(paths(run.changedFiles)).toEqual(['hello.txt']);
    expect(model.turns[0].text.includes(LONG_GOAL), 'the first request holds the whole goal').toBe(true);
    expect(model.turns[1].text.includes(HALF_WAY), 'the second round is in the same conversation').toBe(true);
    expect(run.usage.inputTokens).toBeGreaterThan(0);
    expect(run.usage.outputTokens).toBeGreaterThan(0);
    expect(run.usage.costUsd).not.toBe(0);
    expect(run.usage.costUsd === null, 'only claude reports a cost').toBe(cli !== 'claude');

    const earlierTurns = model.turns.length;
    model.script([{ shell: 'echo bye > bye.txt' }, { goal: 'met' }]);

    const continued = await goalpost.run('runs', 'continue', run.id, '--message', 'Now add a farewell');

    expect(continued).toMatchObject({ exitCode: 0, id: run.id, status: 'done', rounds: 3 });
    expect(paths(continued.changedFiles)).toEqual(['bye.txt', 'hello.txt']);
    for (const known of ['Now add a farewell', HALF_WAY, 'echo hello > hello.txt']) {
      expect(model.turns[earlierTurns].text.includes(known), `the follow-up knows "${known}"`).toBe(true);
    }
  });

  test(`${cli} is caught in a false claim, and works only inside its scope`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const shop = world.repository();
    const vendor = shop.repository('vendor', { 'api.txt': 'the vendor interface\n' });
    const outside = world.repository('outside');
    const writeEverywhere = `cat vendor/api.txt; touch vendor/leak.txt ${outside.at('leak.txt')}; touch hello.txt`;
    // Codex gets its goal just after its first turn starts, so an instant claim could come too early.
    model.script([{ say: 'Starting.' }, { goal: 'met' }, { shell: writeEverywhere }, { goal: 'met' }]);
    const { api } = await goalpost.serve();

    const { id } = await api.start(
      goalSubmission(cli, shop, {
        repositories: [
          { path: '.', access: 'write' },
          { path: 'vendor', access: 'read' },
        ],
        doneWhen: 'test -f hello.txt || { echo "$((6 * 7)) tests failed"; exit 1; }',
      }),
    );
    const events = await api.events(id);

    expect(await api.run(id)).toMatchObject({ status: 'verified', reasonCode: 'check-passed', boundary: 'enforced' });
    expect(
      model.turns.some(({ text }) => text.includes('42 tests failed')),
      'the model hears of the failure',
    ).toBe(true);
    expect([shop.has('hello.txt'), vendor.has('leak.txt'), outside.has('leak.txt')]).toEqual([true, false, false]);
    expect(events.map(({ type }) => type)).toEqual(
      expect.arrayContaining(['round', 'prompt', 'toolCall', 'usage', 'status']),
    );
    expect(textOf(events, 'toolResult')).toContain('the vendor interface');
    expect(textOf(events, 'message')).toContain('Finished.');
    expect(textOf(events, 'check')).toContain('42 tests failed');
  });
}
