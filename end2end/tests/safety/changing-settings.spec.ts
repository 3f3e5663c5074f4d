// config.toml may change, or be caught in mid-save, while a run waits for its turn.
import { expect, goalSubmission, test } from '../../harness/index.ts';

// What a reader can find while an editor saves.
const HALF_SAVED = {
  missing: undefined,
  empty: '',
  'cut in a line': '[agents.new',
  'cut before the profile': 'retry_seconds = 5\n',
  'cut in the profile': '[agents.pi]\nprotocol = "plain"\n',
};

for (const [state, content] of Object.entries(HALF_SAVED)) {
  test(`a queued run keeps its profile while config.toml is ${state}`, async ({ world, goalpost }) => {
    const [holder, follower] = ['hold; met', 'met'].map((source) => world.plainAgent(source));
    // Under a family's name, so that without its profile the run would start another program.
    world.profile('pi', follower.profile);
    const shop = world.repository();
    const { api } = await goalpost.serve();
    await api.start(goalSubmission(holder, shop));
    await holder.holding();
    const { id } = await api.start(goalSubmission(follower, shop, { agent: 'pi' }));

    world.goalpostHome.remove('config.toml');
    if (content !== undefined) world.goalpostHome.write({ 'config.toml': content });
    holder.release();

    expect(await api.reaches(id, 'done')).toMatchObject({ rounds: 1 });
    expect(follower.prompts()).toHaveLength(1);
  });
}

test('an edit to its profile reaches a queued run', async ({ world, goalpost }) => {
  const [holder, before, after] = ['hold; met', 'met', 'met'].map((source) => world.plainAgent(source));
  const shop = world.repository();
  const { api } = await goalpost.serve();
  await api.start(goalSubmission(holder, shop));
  await holder.holding();
  const { id } = await api.start(goalSubmission(before, shop));

  world.profile(before.name, after.profile);
  holder.release();

  await api.reaches(id, 'done');
  expect([before.prompts().length, after.prompts().length]).toEqual([0, 1]);
});

for (const [outcome, content, staysWritable] of [
  ['keeps a writable folder while config.toml is empty', '', true],
  ['loses a writable folder that is taken out of config.toml', 'writable = []\n', false],
] as const) {
  test(`a queued run without a profile ${outcome}`, async ({ world, model, goalpost }) => {
    world.install('claude');
    const [holder, shop, extra] = [world.plainAgent('hold; met'), world.repository(), world.root.folder('extra')];
    world.configure({ writable: [extra.path] });
    model.script([{ shell: `touch ${extra.at('note.txt')}; touch tried.txt` }]);
    const { api } = await goalpost.serve();
    await api.start(goalSubmission(holder, shop));
    await holder.holding();
    const { id } = await api.start(goalSubmission('claude', shop));

    world.goalpostHome.write({ 'config.toml': content });
    holder.release();

    await api.reaches(id, 'done');
    expect([shop.has('tried.txt'), extra.has('note.txt')]).toEqual([true, staysWritable]);
  });
}

test('a queued run that is taken up with a broken config.toml names it, and can go on', async ({ world, goalpost }) => {
  const [holder, follower] = ['hold; met', 'met'].map((source) => world.plainAgent(source));
  const shop = world.repository();
  const first = await goalpost.serve();
  await first.api.start(goalSubmission(holder, shop));
  await holder.holding();
  const { id } = await first.api.start(goalSubmission(follower, shop));
  await first.process.kill('SIGINT');
  world.goalpostHome.write({ 'config.toml': '[agents.new' });

  const { api } = await goalpost.serve();

  expect(await api.reaches(id, 'failed')).toMatchObject({
    reasonCode: 'config-invalid',
    reason: expect.stringContaining('config.toml'),
  });
  world.configure({});
  await api.post(`/api/runs/${id}/continue`);
  expect(await api.reaches(id, 'done')).toMatchObject({ rounds: 1 });
});
