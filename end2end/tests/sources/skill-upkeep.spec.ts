// Installing, updating and removing touch only what is Goalpost's.
import { lstatSync, readdirSync, symlinkSync } from 'node:fs';
import { expect, publish, skillFile, test } from '../../harness/index.ts';

const SKILLS = {
  'skills/gather/SKILL.md': skillFile('gather', 'Count the herons.'),
  'skills/report/SKILL.md': skillFile('report'),
};
const INSTALLED = '.agents/skills/gather/SKILL.md';

test.beforeEach(({ world }) => world.install('claude', 'codex'));

for (const folder of ['report', 'my-reports']) {
  test(`a skill placed by hand in "${folder}" is recognised, and stops the whole install`, async ({
    world,
    goalpost,
  }) => {
    publish(world, 'birds/skills', SKILLS);
    const own = world.home.folder(`.claude/skills/${folder}`, { 'SKILL.md': skillFile('report', 'My own way.') });

    expect((await goalpost.json('skill', 'list')).json).toContainEqual(
      expect.objectContaining({ name: 'report', agents: expect.arrayContaining(['claude']), source: null }),
    );
    expect(await goalpost.exec('skill', 'add', 'birds/skills', '--yes')).toMatchObject({
      stderr: expect.stringMatching(/error: .*--replace/s),
    });
    expect((await goalpost.exec('skill', 'remove', 'report')).code).not.toBe(0);

    expect(own.read('SKILL.md')).toContain('My own way.');
    expect(readdirSync(world.home.at('.claude/skills'))).toEqual([folder]);
    expect(world.home.has(INSTALLED)).toBe(false);
  });
}

test('a symlinked skill is recognised, and replacing it when asked leaves its target alone', async ({
  world,
  goalpost,
}) => {
  publish(world, 'birds/skills', SKILLS);
  const target = world.home.folder('dotfiles/gather', { 'SKILL.md': skillFile('gather', 'My own way.') });
  const link = world.home.folder('.claude/skills').at('gather');
  symlinkSync(target.path, link);
  const preset = world.preset('bound', {
    commands: [{ id: 'look', skill: 'gather', prompt: '{topic}' }],
    requirements: [{ key: 'gather' }],
  });

  expect((await goalpost.exec('doctor', preset.path, '--agent', 'claude')).code).toBe(0);
  expect((await goalpost.exec('skill', 'add', 'birds/skills', '--yes')).code).not.toBe(0);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);

  expect((await goalpost.exec('skill', 'add', 'birds/skills', '--yes', '--replace')).code).toBe(0);
  expect(world.home.read('.claude/skills/gather/SKILL.md')).toContain('herons');
  expect(target.read('SKILL.md')).toContain('My own way.');
});

test("where one agent's folder cannot be written, no agent gets the skill", async ({ world, goalpost }) => {
  publish(world, 'birds/skills', SKILLS);
  world.home.write({ '.claude/skills': 'a file in the way' });

  const { code, stderr } = await goalpost.exec('skill', 'add', 'birds/skills', '--yes');

  expect(code).not.toBe(0);
  expect(stderr).toMatch(/\.claude\/skills.*hint:/s);
  expect(readdirSync(world.home.folder('.agents/skills').path)).toEqual([]);
});

test("an update shows what changed, moves the pinned commit, and keeps the user's own files", async ({
  world,
  goalpost,
}) => {
  const source = publish(world, 'birds/skills', { ...SKILLS, 'skills/gather/old.md': 'Outdated.\n' });
  await goalpost.exec('skill', 'add', 'birds/skills', '--yes');
  const skill = world.home.folder('.agents/skills/gather', { '.env': 'KEY=mine\n' });
  const pinned = async () => (await goalpost.json('skill', 'list')).json.find(({ name }) => name === 'gather');
  const firstCommit = source.git('rev-parse', 'HEAD');
  source.remove('skills/gather/old.md');
  source.write({ 'skills/gather/SKILL.md': skillFile('gather', 'Count the egrets.') }).commit();

  expect((await goalpost.exec('skill', 'update', '--dry-run')).stderr).toMatch(
    /-Count the herons\.\n\+Count the egrets\..*-Outdated\./s,
  );
  expect(await pinned()).toMatchObject({ source: 'birds/skills', commit: firstCommit });
  expect(skill.read('SKILL.md')).toContain('herons');

  expect((await goalpost.json('skill', 'update', '--yes')).json).toEqual([
    { name: 'gather', state: 'updated' },
    { name: 'report', state: 'up to date' },
  ]);
  expect(await pinned()).toMatchObject({ commit: source.git('rev-parse', 'HEAD') });
  for (const path of [INSTALLED, '.claude/skills/gather/SKILL.md']) expect(world.home.read(path)).toContain('egrets');
  expect([skill.has('old.md'), skill.has('.env')]).toEqual([false, true]);

  source.remove();
  expect(await goalpost.exec('skill', 'update', '--yes')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Cannot fetch'),
  });
  expect(skill.read('SKILL.md')).toContain('egrets');
});

test('remove deletes only what was installed', async ({ world, goalpost }) => {
  publish(world, 'birds/skills', SKILLS);
  const shop = world.repository();
  const add = ['skill', 'add', 'birds/skills', '--agent', 'codex', '--yes'];
  await goalpost.exec(...add);
  await goalpost.exec(...add, '--project', shop.path);
  const skill = world.home.folder('.agents/skills/gather', { '.env': 'KEY=mine\n' });
  world.skill('gather', 'My own way.', [world.home.folder('.claude')]);

  await goalpost.exec('skill', 'remove', 'gather', '--project', shop.path);
  expect(readdirSync(shop.at('.agents/skills'))).toEqual(['report']);
  expect(skill.has('SKILL.md')).toBe(true);

  await goalpost.exec('skill', 'remove', 'gather');
  expect(readdirSync(skill.path)).toEqual(['.env']);
  expect(world.home.read('.claude/skills/gather/SKILL.md')).toContain('My own way.');

  expect(await goalpost.exec(...add), 'what was left is no obstacle').toMatchObject({ code: 0 });
  expect([skill.has('SKILL.md'), skill.has('.env')]).toEqual([true, true]);
});
