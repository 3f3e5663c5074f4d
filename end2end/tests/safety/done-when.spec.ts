// The done-when command, which Goalpost runs itself.
import { expect, test } from '../../harness/index.ts';

test('a failing check sends the end of its output back, and a passing one verifies', async ({ world, goalpost }) => {
  const agent = world.plainAgent('[ $round = 2 ] && touch hello.txt; met');
  const check = 'test -f hello.txt || { seq 200000; echo "$((6 * 7)) tests failed" >&2; exit 1; }';

  const run = await goalpost.goal(agent, world.repository(), '--done-when', check);

  expect(run).toMatchObject({ exitCode: 0, status: 'verified', reasonCode: 'check-passed', rounds: 2 });
  expect(agent.prompts()[1]).toContain('42 tests failed');
  expect(agent.prompts()[1]).not.toContain('\n1000\n');
});

test("a check's stdout and stderr stay in the order it wrote them", async ({ world, goalpost }) => {
  const agent = world.plainAgent('[ $round = 2 ] && touch hello.txt; met');
  const check = 'for n in $(seq 200); do echo "out $n"; echo "err $n" >&2; done; test -f hello.txt';

  await goalpost.goal(agent, world.repository(), '--done-when', check);

  expect(agent.prompts()[1]).toContain(Array.from({ length: 200 }, (_, n) => `out ${n + 1}\nerr ${n + 1}`).join('\n'));
});

test('a check that never passes is never done', async ({ world, goalpost }) => {
  const run = await goalpost.goal(
    world.plainAgent('touch "try-$round"; met'),
    world.repository(),
    '--done-when',
    'false',
    '--max-rounds',
    '2',
  );

  expect(run).toMatchObject({ exitCode: 1, status: 'stopped', reasonCode: 'round-limit' });
});

test('any preset is checked, once, after its last step', async ({ world, goalpost }) => {
  const preset = world.preset('steps', { commands: ['one', 'two'].map((id) => ({ id, prompt: '{topic}' })) });
  const agent = world.plainAgent('echo step | tee -a log.txt');
  const shop = world.repository();

  const run = await goalpost.run(
    'run',
    preset.path,
    '--agent',
    agent.name,
    '--project',
    shop.path,
    '--command',
    'one',
    '--command',
    'two',
    '--set',
    'topic=birds',
    '--done-when',
    'echo check >> log.txt',
  );

  expect(run.status).toBe('verified');
  expect(shop.read('log.txt')).toBe('step\nstep\ncheck\n');
});

test('the check runs inside the boundary', async ({ world, goalpost }) => {
  const outside = world.repository('outside');

  const run = await goalpost.goal(
    world.plainAgent('met'),
    world.repository(),
    '--done-when',
    `touch ${outside.at('leak.txt')}; true`,
  );

  expect(run.status).toBe('verified');
  expect(outside.has('leak.txt')).toBe(false);
});

test('a check that does not exist ends the run at once, and the work is kept', async ({ world, goalpost }) => {
  const shop = world.repository();

  const run = await goalpost.goal(world.plainAgent('touch work.txt; met'), shop, '--done-when', 'no-such-program');

  expect(run).toMatchObject({
    exitCode: 1,
    reasonCode: 'check-broken',
    rounds: 1,
    reason: expect.stringContaining('no-such-program'),
  });
  expect(shop.has('work.txt')).toBe(true);
});

for (const [behaviour, check] of [
  ['hangs', 'sleep 600'],
  ['prints without end', 'yes'],
]) {
  test(`a check that ${behaviour} is ended at its time limit`, async ({ world, goalpost }) => {
    const shop = world.repository();

    const run = await goalpost.goal(
      world.plainAgent('touch work.txt; met'),
      shop,
      '--done-when',
      check,
      '--check-timeout',
      '1s',
      '--max-rounds',
      '2',
    );

    expect(run.exitCode).toBe(1);
    expect(['check-broken', 'round-limit']).toContain(run.reasonCode);
    expect(`${run.reason}\n${await goalpost.transcript(run.id)}`).toMatch(/time limit|timed out|did not (finish|end)/i);
    expect(shop.has('work.txt')).toBe(true);
    await expect.poll(() => world.runningInProjects()).toEqual([]);
  });
}

test('a check that fails for a missing script goes back to the agent', async ({ world, goalpost }) => {
  const agent = world.plainAgent('[ $round = 2 ] && echo true > test.sh && chmod +x test.sh; met');

  expect(await goalpost.goal(agent, world.repository(), '--done-when', './test.sh')).toMatchObject({
    status: 'verified',
    rounds: 2,
  });
});
