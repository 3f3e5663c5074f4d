// Loading and validating packages.
import { expect, test } from '../../harness/index.ts';

const ORPHAN = { commands: [{ id: 'look', skill: 'gather', prompt: '{topic}' }] };
const SOUND = { ...ORPHAN, requirements: [{ key: 'gather', source: 'https://example.com/gather.git' }] };

test('a declared skill loads, also when commands share it', async ({ world, goalpost }) => {
  const shared = world.preset('shared', {
    ...SOUND,
    commands: [...SOUND.commands, { id: 'again', skill: 'gather', prompt: 'Again' }],
  });

  const { code, json } = await goalpost.json('check', shared.path);

  expect(code).toBe(0);
  expect(json).toMatchObject([{ id: 'shared', enabled: true, diagnostics: [] }]);
});

test('an undeclared skill disables its package, with a file, a line and a hint', async ({ world, goalpost }) => {
  const orphan = world.preset('orphan', ORPHAN);

  const { code, json } = await goalpost.json('check', orphan.path, world.preset('sound', SOUND).path);

  expect(code).toBe(1);
  expect(json).toMatchObject([
    { id: 'orphan', enabled: false },
    { id: 'sound', enabled: true },
  ]);
  const [diagnostic] = json[0].diagnostics;
  expect(diagnostic).toMatchObject({
    severity: 'error',
    code: 'command-skill-not-in-requirements',
    file: expect.stringMatching(/commands\.json$/),
    message: expect.stringContaining('gather'),
    hint: expect.stringMatching(/\S/),
  });
  expect(orphan.read('commands.json').split('\n')[diagnostic.line - 1]).toContain('"gather"');
});

test('a disabled package stays listed, cannot run, and harms no other', async ({ world, goalpost }) => {
  world.preset('orphan', ORPHAN);
  world.preset('unreadable', { ...SOUND, files: { 'panel.json': '{"sections": [' } });
  world.preset('sound', SOUND);
  world.skill('gather', 'Count the herons.');
  const agent = world.plainAgent('echo Counted.');
  const { api } = await goalpost.serve('--presets', world.root.at('packages'));
  const submission = {
    agent: agent.name,
    project: world.repository().path,
    commands: ['look'],
    values: { topic: 'birds' },
  };

  const { text: listing } = await api.get('/api/presets');

  for (const id of ['orphan', 'unreadable', 'sound', 'goal', 'last30days', 'ui-master', 'code-care'])
    expect(listing).toContain(`"${id}"`);
  expect((await api.get('/api/presets/orphan')).text).toContain('command-skill-not-in-requirements');
  expect(await api.post('/api/runs', { ...submission, preset: 'orphan' })).toBeRefusal(/orphan/);
  await api.reaches((await api.start({ ...submission, preset: 'sound' })).id, 'done');
});
