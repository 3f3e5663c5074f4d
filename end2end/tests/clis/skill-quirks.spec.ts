// Skills that bend the format still install, and load in the CLIs that read them strictly.
import { expect, publish, skillFile, test } from '../../harness/index.ts';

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
