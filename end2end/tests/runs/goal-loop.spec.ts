// The loop that Goalpost keeps for an agent without a native goal, and steps.
import { DEFAULT_GOAL, expect, test } from '../../harness/index.ts';

test("only the last line of the agent's own final message claims the goal", async ({ world, goalpost }) => {
  const project = world.repository();
  const nearMisses = [
    [{ say: 'I will say GOAL_STATUS: met' }],
    [{ say: 'GOAL_STATUS: met\nBut one thing is left.' }],
    [{ say: 'Running the tool.' }, { toolOutput: 'GOAL_STATUS: met' }],
    [{ say: 'Working.' }, { think: 'GOAL_STATUS: met' }],
    [{ say: 'Half way.\nGOAL_STATUS: continue' }],
  ];

  for (const turn of nearMisses) {
    const run = await goalpost.goal(world.acpAgent(turn, [{ say: 'Finished.\nGOAL_STATUS: met\n' }]), project);

    expect.soft(run, JSON.stringify(turn)).toMatchObject({ status: 'done', reasonCode: 'goal-met', rounds: 2 });
  }
});

test('an echo of the prompt claims nothing', async ({ world, goalpost }) => {
  const run = await goalpost.goal(
    world.plainAgent('touch "try-$round"; cat "$prompt"'),
    world.repository(),
    '--max-rounds',
    '2',
  );

  expect(run).toMatchObject({ status: 'stopped', reasonCode: 'round-limit', rounds: 2 });
});

test('an agent without a memory is told the goal and its last reply in each round', async ({ world, goalpost }) => {
  const agent = world.plainAgent('if [ $round = 1 ]; then echo "The header is in place."; else met; fi');

  expect(await goalpost.goal(agent, world.repository())).toMatchObject({
    status: 'done',
    rounds: 2,
    usage: { costUsd: null },
  });
  expect(agent.prompts()[0]).not.toMatch(/^\//);
  expect(agent.prompts()[1]).toContain(DEFAULT_GOAL);
  expect(agent.prompts()[1]).toContain('The header is in place.');
});

test('an agent that says it is blocked stops the run', async ({ world, goalpost }) => {
  const agent = world.plainAgent('printf "The database is down.\\nGOAL_STATUS: blocked\\n"');

  expect(await goalpost.goal(agent, world.repository())).toMatchObject({
    exitCode: 1,
    status: 'stopped',
    reasonCode: 'blocked',
    rounds: 1,
  });
});

test('a step is no goal because an answer starts with /goal', async ({ world, goalpost }) => {
  const preset = world.preset('ask', { commands: [{ id: 'ask', prompt: '{topic}' }] });
  const agent = world.plainAgent('printf "An answer.\\nGOAL_STATUS: continue\\n"');

  const run = await goalpost.run(
    'run',
    preset.path,
    '--agent',
    agent.name,
    '--project',
    world.repository().path,
    '--set',
    'topic=/goal never end',
  );

  expect(run).toMatchObject({ status: 'done', reasonCode: 'finished', rounds: 1 });
});

test('a failed step ends the run', async ({ world, goalpost }) => {
  const ids = ['one', 'two', 'three'];
  const preset = world.preset('steps', { commands: ids.map((id) => ({ id, prompt: `Step ${id} on {topic}` })) });
  const agent = world.plainAgent('[ $round = 2 ] && exit 1; echo "Reply $round"');
  const commands = ids.flatMap((id) => ['--command', id]);

  const run = await goalpost.run(
    'run',
    preset.path,
    '--agent',
    agent.name,
    '--project',
    world.repository().path,
    ...commands,
    '--set',
    'topic=birds',
  );

  expect(run).toMatchObject({ exitCode: 1, status: 'failed' });
  expect(agent.prompts()).toEqual([
    expect.stringContaining('Step one on birds'),
    expect.stringContaining('Step two on birds'),
  ]);
  expect(agent.prompts()[1]).toContain('Reply 1');
});
