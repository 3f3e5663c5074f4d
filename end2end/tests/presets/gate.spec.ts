// Requirements alone decide whether a preset may run.
import { CLIS, expect, test } from '../../harness/index.ts';

const COMMANDS = [
  { id: 'look', skill: 'gather', prompt: '{topic}' },
  { id: 'again', skill: 'gather', prompt: 'Again' },
  { id: 'unbound', prompt: 'Sum up {topic}' },
];
const BOUND = { commands: COMMANDS, requirements: [{ key: 'gather' }, { type: 'skills', name: 'gather' }] };
const UNBOUND = COMMANDS.slice(2);

test('a missing skill holds back every command until it is installed', async ({ world, goalpost }) => {
  const preset = world.preset('bound', BOUND);
  const agent = world.plainAgent('echo Counted.');
  const shop = world.repository();
  const target = [preset.path, '--agent', agent.name, '--project', shop.path];
  const run = ['run', ...target, '--set', 'topic=birds', '--command'];

  expect(await goalpost.json('doctor', ...target)).toMatchObject({
    code: 3,
    json: {
      ok: false,
      requirements: [
        {
          key: 'gather',
          cacheKey: 'skill:gather',
          satisfied: false,
          commands: ['look', 'again'],
          installUrl: expect.stringMatching(/\/skills\/install\?.*skill=gather/),
        },
      ],
    },
  });
  expect(await goalpost.exec(...run, 'unbound')).toMatchObject({ code: 3, stderr: expect.stringContaining('gather') });
  expect(agent.prompts()).toEqual([]);

  world.skill('gather', 'Count the herons.', [shop.folder('.agents')]);

  expect(await goalpost.json('doctor', ...target)).toMatchObject({ code: 0, json: { ok: true } });
  expect(await goalpost.run(...run, 'look')).toMatchObject({ status: 'done' });
  expect(agent.prompts()[0]).toContain('Count the herons.');
  expect(agent.prompts()[0]).toContain(shop.at('.agents/skills/gather'));
});

test('the server checks again on submit', async ({ world, goalpost }) => {
  world.preset('bound', BOUND);
  world.skill('gather', 'Count the herons.');
  const agent = world.plainAgent('echo Counted.');
  const { api } = await goalpost.serve('--presets', world.root.at('packages'));
  const submission = {
    preset: 'bound',
    agent: agent.name,
    project: world.repository().path,
    commands: ['look'],
    values: { topic: 'birds' },
  };
  await api.reaches((await api.start(submission)).id, 'done');

  world.home.remove('.agents/skills/gather');

  expect(await api.post('/api/runs', submission)).toBeRefusal(/gather/);
  expect(await api.runs()).toHaveLength(1);
});

test('a skill counts only where the chosen agent looks for it', async ({ world, goalpost }) => {
  world.install('claude', 'codex');
  world.skill('gather', 'Count the herons.', [world.home.folder('.agents')]);
  const { path } = world.preset('bound', BOUND);

  expect((await goalpost.exec('doctor', path, '--agent', 'codex')).code).toBe(0);
  expect((await goalpost.exec('doctor', path, '--agent', 'claude')).code).toBe(3);
});

test('a cache key is probed once per check', async ({ world, goalpost }) => {
  const command = world.bin.script('counted', 'echo probed >> "$TMPDIR/probes"');
  const requirements = ['one', 'two'].map((name) => ({ type: 'cli', name, command, cacheKey: 'cli:counted' }));
  const preset = world.preset('probed', { commands: UNBOUND, requirements });

  expect((await goalpost.exec('doctor', preset.path, '--agent', world.plainAgent('met').name)).code).toBe(0);
  expect(world.tmp.read('probes')).toBe('probed\n');
});

test('a missing or failing CLI, another family and an unknown type are each unmet', async ({ world, goalpost }) => {
  const requirements = [
    { type: 'cli', name: 'git' },
    { type: 'cli', name: 'absent' },
    { type: 'cli', name: 'failing', command: 'false' },
    { type: 'agent', name: 'claude' },
    { type: 'licence', name: 'unknown' },
  ];
  const preset = world.preset('demanding', { commands: UNBOUND, requirements });

  const { code, json } = await goalpost.json('doctor', preset.path, '--agent', world.plainAgent('met').name);

  expect(code).toBe(3);
  expect(Object.fromEntries(json.requirements.map(({ key, satisfied }) => [key, satisfied]))).toEqual({
    git: true,
    absent: false,
    failing: false,
    claude: false,
    unknown: false,
  });
});

test('doctor lists every family, with the version of one that is found', async ({ world, goalpost }) => {
  world.install('claude');
  const [version] = (await world.spawn('claude', '--version').ended).stdout.split(' ');

  const { stdout } = await goalpost.exec('doctor');

  for (const family of [...CLIS, 'codebuddy', 'iflow', 'hermes', 'qoder', 'kiro', 'kimi', 'deepagents', 'reasonix'])
    expect(stdout).toContain(family);
  expect(version).toMatch(/^\d+\.\d+\.\d+$/);
  expect(stdout).toContain(version);
  expect(stdout).toContain('@openai/codex');
});
