// Limits and crashes bind the native goal loops too.
import { expect, goalArgs, goalSubmission, test } from '../../harness/index.ts';

for (const cli of ['claude', 'codex'] as const) {
  test(`${cli} stops a hopeless goal at the round limit, and goes on with a higher one`, async ({
    world,
    model,
    goalpost,
  }) => {
    world.install(cli);
    // Every round changes a file, so that only the round limit can stop the run.
    model.answer(() =>
      model.turns.length % 2 ? { shell: `touch try-${model.turns.length}` } : { say: 'Not there yet.' },
    );

    const run = await goalpost.goal(cli, world.repository(), '--max-rounds', '3');

    expect(run).toMatchObject({ exitCode: 1, status: 'stopped', reasonCode: 'round-limit', rounds: 3 });
    expect(model.requests.length).toBeLessThan(36);

    model.script([{ goal: 'met' }]);
    expect(await goalpost.run('runs', 'continue', run.id, '--max-rounds', '6')).toMatchObject({
      exitCode: 0,
      status: 'done',
    });
  });

  test(`${cli} stops when its rounds change nothing`, async ({ world, model, goalpost }) => {
    world.install(cli);
    model.script([], { say: 'Still thinking.' });

    expect(await goalpost.goal(cli, world.repository())).toMatchObject({
      status: 'stopped',
      reasonCode: 'no-progress',
    });
  });

  test(`${cli} stops at the time limit`, async ({ world, model, goalpost }) => {
    world.install(cli);
    model.script([], { hang: true });

    expect(await goalpost.goal(cli, world.repository(), '--timeout', '5s')).toMatchObject({
      status: 'stopped',
      reasonCode: 'time-limit',
    });
  });
}

test('claude stops at the cost limit', async ({ world, model, goalpost }) => {
  world.install('claude');
  model.answer(() =>
    model.turns.length % 2 ? { shell: `touch try-${model.turns.length}` } : { say: 'Not there yet.' },
  );

  const run = await goalpost.goal('claude', world.repository(), '--max-cost', '0.0001');

  expect(run).toMatchObject({ exitCode: 1, status: 'stopped', reasonCode: 'cost-limit' });
  expect(run.usage.costUsd).toBeGreaterThanOrEqual(0.0001);
});

test('a cost limit on codex, which reports no cost, is called out', async ({ world, goalpost }) => {
  world.install('codex');

  const { stderr } = await goalpost.exec(...goalArgs('codex', world.repository()), '--max-cost', '1', '--json');

  expect(stderr).toMatch(/\b(no|not)\b.*\bcost|\bcost\b.*\b(no|not|cannot)\b/i);
});

test('claude stops at the silence limit when the model never answers', async ({ world, model, goalpost }) => {
  world.install('claude');
  model.script([], { hang: true });

  expect(await goalpost.goal('claude', world.repository(), '--silence', '5s')).toMatchObject({
    status: 'stopped',
    reasonCode: 'silence-limit',
  });
});

test('claude dies with Goalpost, and its conversation can be continued', async ({ world, model, goalpost }) => {
  world.install('claude');
  model.script([{ shell: 'touch first.txt' }, { shell: 'sleep 600' }], { hang: true });
  const owner = goalpost.spawn(...goalArgs('claude', world.repository()));
  await expect.poll(() => world.runningInProjects()).toContain('sleep 600');

  await owner.kill('SIGKILL');

  await expect.poll(() => world.runningInProjects()).toEqual([]);
  const [run] = await goalpost.runs();
  expect(run.status).toBe('interrupted');
  model.script([{ goal: 'met' }]);
  expect(await goalpost.run('runs', 'continue', run.id)).toMatchObject({ status: 'done' });
  expect(model.turns.at(-1).text.includes('touch first.txt'), 'the same conversation').toBe(true);
});

// These two get no word to stop, and are killed in the middle of their turn.
for (const cli of ['codex', 'gemini'] as const) {
  test(`${cli} remembers its steps after a cancel during a command`, async ({ world, model, goalpost }) => {
    world.install(cli);
    model.script([{ shell: 'touch first.txt' }, { shell: 'sleep 600' }], { hang: true });
    const { api } = await goalpost.serve();
    const { id } = await api.start(goalSubmission(cli, world.repository()));
    await expect.poll(() => world.runningInProjects()).toContain('sleep 600');

    await api.post(`/api/runs/${id}/cancel`);

    await api.reaches(id, 'cancelled');
    model.script([{ goal: 'met' }]);
    expect(await goalpost.run('runs', 'continue', id)).toMatchObject({ status: 'done' });
    expect(model.turns.at(-1).text.includes('touch first.txt'), 'the same conversation').toBe(true);
  });
}

test("a profile's model, arguments and environment reach the CLI", async ({ world, model, goalpost }) => {
  world.install('claude');
  world.profile('careful', {
    family: 'claude',
    model: 'careful-model',
    args: ['--disallowedTools', 'NotebookEdit'],
    env: { FLAVOUR: 'mint' },
  });
  const shop = world.repository();
  model.script([{ shell: 'printenv FLAVOUR > flavour.txt' }, { goal: 'met' }]);

  expect(await goalpost.goal('careful', shop)).toMatchObject({ status: 'done', agent: 'careful' });
  expect(model.turns[0].body.model).toBe('careful-model');
  expect(model.turns[0].body.tools.map(({ name }) => name)).not.toContain('NotebookEdit');
  expect(shop.read('flavour.txt')).toBe('mint\n');
});

test('claude with its hooks switched off has no goal loop, so Goalpost keeps it', async ({
  world,
  model,
  goalpost,
}) => {
  world.install('claude');
  world.home.write({ '.claude/settings.json': { disableAllHooks: true } });
  model.script([{ say: 'Half way.' }, { goal: 'met' }]);

  expect(await goalpost.goal('claude', world.repository())).toMatchObject({
    status: 'done',
    reasonCode: 'goal-met',
    rounds: 2,
  });
  expect(JSON.stringify(model.turns[0].body.tools), 'no task can be left in the background').not.toContain(
    '"run_in_background":',
  );
});

test('a subagent of opencode reads outside the project, and the run goes on', async ({ world, model, goalpost }) => {
  world.install('opencode');
  const notes = world.root.folder('notes').write({ 'a.txt': 'nine herons\n' });
  world.configure({ readable: [notes.path] });
  model.script([
    { call: { name: 'task', args: { description: 'Look', prompt: 'Read the notes', subagent_type: 'general' } } },
    { call: { name: 'read', args: { filePath: notes.at('a.txt') } } },
    { say: 'I have read them.' },
    { goal: 'met' },
  ]);

  const run = await goalpost.goal('opencode', world.repository(), '--silence', '30');

  expect(run).toMatchObject({ status: 'done', rounds: 1 });
  expect(model.turns[2].text.includes('nine herons'), 'the subagent has read the file').toBe(true);
});
