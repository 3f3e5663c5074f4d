// Where skills come from, and where a source keeps them.
import { readdirSync, statSync } from 'node:fs';
import { EXECUTABLE, expect, publish, skillFile, test, under, zip } from '../../harness/index.ts';

const INSTALLED = '.agents/skills/gather/SKILL.md';

function gather(body: string) {
  return { 'skills/gather/SKILL.md': skillFile('gather', body) };
}

test.beforeEach(({ world }) => {
  world.plainAgent('met');
});

test('every kind of source installs', async ({ world, site, goalpost }) => {
  const repository = publish(world, 'birds/skills', gather('The first release.'));
  const firstCommit = repository.git('rev-parse', '--short', 'HEAD');
  repository.git('tag', 'v1');
  repository.git('switch', '--create', 'feature/egrets');
  repository.write({ ...gather('The branch.'), 'extras/gather/SKILL.md': skillFile('gather', 'The extra.') }).commit();
  repository.git('switch', 'main');
  repository.write(gather('The latest.')).commit();
  world.home.write({ ...under('my skills', gather('The folder.')), 'plain.zip': zip(gather('The zip.')) });
  const wrapped = zip({ ...under('skills-main', gather('The download.')), '__MACOSX/skills-main/._SKILL.md': '' });
  const sources = [
    ['birds/skills', 'The latest.'],
    ['birds/skills@v1', 'The first release.'],
    ['https://github.com/birds/skills?tab=readme-ov-file#readme', 'The latest.'],
    ['https://github.com/birds/skills/tree/feature/egrets/skills/gather', 'The branch.'],
    ['https://github.com/birds/skills/blob/feature/egrets/extras/gather/SKILL.md', 'The extra.'],
    [`https://github.com/birds/skills/tree/${firstCommit}`, 'The first release.'],
    ['git@github.com:birds/skills#feature/egrets', 'The extra.'],
    [`file://${repository.path}`, 'The latest.'],
    ['~/my skills', 'The folder.'],
    ['plain.zip', 'The zip.'],
    [site.serve('/skills.zip', wrapped), 'The download.'],
  ];

  for (const [source, body] of sources) {
    expect(await goalpost.exec('skill', 'add', source, '--yes'), source).toMatchObject({ code: 0 });
    expect(world.home.read(INSTALLED), source).toContain(body);
  }
});

test('skills are found wherever a repository keeps them, and --skill chooses', async ({ world, goalpost }) => {
  publish(world, 'birds/single', { 'SKILL.md': skillFile('at-root') });
  publish(world, 'birds/many', {
    'skills/plain/SKILL.md': skillFile('plain'),
    '.claude/skills/dotted/SKILL.md': skillFile('dotted'),
    'plugins/waders/skills/plugged/SKILL.md': skillFile('plugged'),
    'node_modules/other/SKILL.md': skillFile('foreign'),
  });
  const installed = () => readdirSync(world.home.at('.agents/skills')).sort();

  await goalpost.exec('skill', 'add', 'birds/single', '--yes');
  await goalpost.exec('skill', 'add', 'birds/many', '--skill', 'plugged', '--yes');
  expect(installed()).toEqual(['at-root', 'plugged']);
  expect(world.home.has('.agents/skills/at-root/.git')).toBe(false);

  await goalpost.exec('skill', 'add', 'birds/many', '--yes');
  expect(installed()).toEqual(['at-root', 'dotted', 'plain', 'plugged']);
});

test('each chosen agent gets its own copy, for the user or in a project', async ({ world, goalpost }) => {
  world.install('claude', 'codex', 'gemini');
  const folders = ['.claude', '.agents', '.gemini'];
  const copies = folders.map((folder) => [`${folder}/skills/gather/SKILL.md`, skillFile('gather', `For ${folder}`)]);
  publish(world, 'birds/skills', Object.fromEntries(copies));
  const shop = world.repository();

  await goalpost.exec('skill', 'add', 'birds/skills', '--agent', 'claude', '--project', shop.path, '--yes');
  expect(folders.filter((folder) => shop.has(folder))).toEqual(['.claude']);
  expect(folders.filter((folder) => world.home.has(`${folder}/skills`))).toEqual([]);

  await goalpost.exec('skill', 'add', 'birds/skills', '--yes');
  for (const folder of folders) expect(world.home.read(`${folder}/skills/gather/SKILL.md`)).toContain(`For ${folder}`);
});

test('scripts are shown first, keep their run bits, and are not run', async ({ world, goalpost }) => {
  const repository = publish(world, 'birds/skills', gather('Count.'));
  repository.script('skills/gather/setup', 'touch "$HOME/ran"');
  repository.commit();
  const files = { 'SKILL.md': skillFile('gather'), setup: repository.read('skills/gather/setup') };
  world.home.write({ 'gather.zip': zip(files, { setup: EXECUTABLE }) });
  const isExecutable = (file: string) => Boolean(statSync(world.home.at(`.agents/skills/gather/${file}`)).mode & 0o100);

  expect(await goalpost.exec('skill', 'add', 'birds/skills')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/script setup.*--yes/s),
  });
  expect(world.home.has(INSTALLED)).toBe(false);

  for (const source of ['birds/skills', 'gather.zip']) {
    expect((await goalpost.exec('skill', 'add', source, '--yes')).code).toBe(0);
    expect(['setup', 'SKILL.md'].map(isExecutable), source).toEqual([true, false]);
  }
  expect(world.home.has('ran')).toBe(false);
});

for (const cli of ['claude', 'codex'] as const) {
  test(`skills as people write them install, and load in ${cli}`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const body = (name: string) => `The text of ${name}.`;
    publish(world, 'birds/skills', {
      'skills/marked/SKILL.md': `\uFEFF${skillFile('marked', body('marked'))}`,
      'skills/windows/SKILL.md': skillFile('windows', body('windows')).replaceAll('\n', '\r\n'),
      'skills/colon/SKILL.md': `---\nname: colon\ndescription: Use when: birds need counting\n---\n${body('colon')}\n`,
      'skills/old-folder/SKILL.md': skillFile('renamed', body('renamed')),
    });
    const names = ['marked', 'windows', 'colon', 'renamed'];
    const preset = world.preset('quirks', {
      commands: names.map((name) => ({ id: name, skill: name, prompt: 'Look at {topic}' })),
      requirements: names.map((key) => ({ key })),
    });
    model.script([], { say: 'Counted.' });

    await goalpost.exec('skill', 'add', 'birds/skills', '--agent', cli, '--yes');
    const commands = names.flatMap((name) => ['--command', name]);
    const run = await goalpost.run(
      'run',
      preset.path,
      '--agent',
      cli,
      '--project',
      world.repository().path,
      '--set',
      'topic=birds',
      ...commands,
    );

    expect(run).toMatchObject({ status: 'done' });
    expect(names.filter((name, step) => model.turns[step].text.includes(body(name)))).toEqual(names);
    expect(
      names.filter((name) => model.turns[0].text.includes(`\n- ${name}:`)),
      "the CLI's own list",
    ).toEqual(names);
  });
}
