// Profiles, and conversations that a CLI has lost.
import { CLIS, expect, test } from '../../harness/index.ts';

const CONVERSATIONS = [
  '.claude/projects',
  '.codex/sessions',
  '.gemini/tmp',
  '.local/share/opencode',
  '.copilot',
  '.pi/agent/sessions',
];

for (const cli of CLIS) {
  test(`${cli} is continued with a summary when it has lost the conversation`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const preset = world.preset('ask', { commands: [{ id: 'ask', prompt: 'Explain {topic}' }] });
    model.script([{ say: 'The cart holds herons.' }], { say: 'Nine of them.' });
    const { id } = await goalpost.run(
      'run',
      preset.path,
      '--agent',
      cli,
      '--project',
      world.repository().path,
      '--set',
      'topic=the cart',
    );
    for (const folder of CONVERSATIONS.filter((name) => world.home.has(name))) world.home.remove(folder);
    world.goalpostHome.remove('conversations');

    expect(await goalpost.run('runs', 'continue', id, 'How many?')).toMatchObject({ status: 'done', rounds: 2 });
    for (const known of ['Explain the cart', 'The cart holds herons.', 'How many?'])
      expect(model.turns.at(-1).text).toContain(known);
  });
}

for (const [family, name] of [
  ['codex', 'careful'],
  ['gemini', 'gemini-2.5-pro'],
  ['opencode', 'scripted/careful'],
  ['copilot', 'careful'],
  ['pi', 'scripted/careful'],
] as const) {
  test(`a profile's model reaches ${family}`, async ({ world, model, goalpost }) => {
    world.install(family);
    world.profile('mine', { family, model: name });

    expect(await goalpost.goal('mine', world.repository())).toMatchObject({ status: 'done' });
    expect(model.turns[0].model).toBe(name.replace('scripted/', ''));
  });
}
