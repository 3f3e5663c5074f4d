// A bad source gets a clear refusal, writes nothing, and leaves the installed version working.
import { readdirSync, symlinkSync } from 'node:fs';
import type { Files } from '../../harness/folder.ts';
import { expect, listing, packageFiles, publish, SYMLINK, skillFile, test, zip } from '../../harness/index.ts';
import type { Site } from '../../harness/sources.ts';
import type { World } from '../../harness/world.ts';

const MIB = 1024 * 1024;

/** The arguments after `add`, and what the refusal must name. */
type Case = [args: string[], cause: RegExp];

/** Sources that are bad whatever they hold. */
function badSources(world: World, site: Site, files: Files): Case[] {
  const archive = (name: string, more: Files, modes?: Record<string, number>) => {
    world.tmp.write({ [name]: zip({ ...files, ...more }, modes) });
    return [world.tmp.at(name)];
  };
  const linked = publish(world, 'birds/linked', files);
  symlinkSync(world.home.at('.gitconfig'), linked.at('settings'));
  linked.commit();
  const whole = zip(files);
  const crowd = Object.fromEntries(Array.from({ length: 10_001 }, (_, number) => [`crowd/${number}`, '']));
  return [
    [['birds/gone'], /Cannot fetch.*birds\/gone/],
    [['birds/linked#no-such-branch'], /no-such-branch/],
    [['./no-such-folder'], /no-such-folder/],
    [[`${site.url}/gone.zip`], /gone\.zip.*404/],
    [[site.serveCutOff('/cut.zip', whole)], /Cannot fetch.*cut\.zip/],
    [[site.serve('/half.zip', whole.subarray(0, whole.length / 2))], /not a whole zip/],
    [archive('climbing.zip', { '../../../escaped': 'out' }), /escaped leads out/],
    [archive('backslash.zip', { '..\\..\\..\\escaped': 'out' }), /escaped leads out/],
    [archive('absolute.zip', { [world.root.at('escaped')]: 'out' }), /escaped leads out/],
    [archive('link.zip', { door: world.home.path }, { door: SYMLINK }), /door leads out/],
    [
      archive('through.zip', { door: world.home.path, 'door/escaped': 'out' }, { door: SYMLINK }),
      /door|not a whole zip/,
    ],
    [['birds/linked'], /settings leads out/],
    [archive('large.zip', { zeros: new Uint8Array(101 * MIB) }), /100 MiB/],
    [archive('crowded.zip', crowd), /10,000 files/],
  ];
}

function refusal(cause: RegExp) {
  return { code: 2, stderr: expect.stringMatching(new RegExp(`error: .*(${cause.source}).*hint:`, 's')) };
}

function strayFiles(world: World): string[] {
  return readdirSync(world.root.path, { recursive: true, encoding: 'utf8' }).filter((path) =>
    /escaped|zeros|crowd\//.test(path),
  );
}

test('skills', async ({ world, site, goalpost }) => {
  world.plainAgent('met');
  publish(world, 'birds/skills', { 'SKILL.md': skillFile('gather', 'Count the herons.') });
  publish(world, 'birds/empty', { 'README.md': 'Nothing yet.\n' });
  publish(world, 'birds/sly', { 'a/SKILL.md': skillFile('gather'), 'b/SKILL.md': skillFile('../escaped') });
  await goalpost.exec('skill', 'add', 'birds/skills', '--yes');
  const cases: Case[] = [
    ...badSources(world, site, { 'SKILL.md': skillFile('gather') }),
    [['birds/skills', '--skill', 'report'], /report.*It has: gather/],
    [['birds/skills', '--agent', 'no-such-agent'], /no-such-agent/],
    [['birds/empty'], /no SKILL\.md/],
    [['birds/sly'], /\.\.\/escaped/],
  ];

  for (const [args, cause] of cases) {
    expect.soft(await goalpost.exec('skill', 'add', ...args, '--yes'), args[0]).toMatchObject(refusal(cause));
    expect(world.home.read('.agents/skills/gather/SKILL.md'), args[0]).toContain('Count the herons.');
  }
  expect(readdirSync(world.home.at('.agents/skills'))).toEqual(['gather']);
  expect(strayFiles(world)).toEqual([]);
});

test('presets', async ({ world, site, goalpost }) => {
  const next = packageFiles('survey', '2.0.0');
  await goalpost.exec('preset', 'add', 'survey', '--catalog', site.catalog(listing('survey', '1.0.0')), '--yes');
  const catalog = site.catalog({ ...listing('survey', '2.0.0'), sha256: '0'.repeat(64) });
  site.serve('/blog/index.json', '<html>');
  const folder = (name: string, files: Files) => [world.tmp.folder(name, files).path];
  const cases: Case[] = [
    ...badSources(world, site, next),
    [['survey', '--catalog', catalog], /SHA-256/],
    [['ledger', '--catalog', catalog], /ledger/],
    [['survey', '--catalog', `${site.url}/blog`], /not a catalog/],
    [folder('empty', {}), /no manifest\.json/],
    [folder('broken', { ...next, 'panel.json': '{' }), /panel\.json/],
    [folder('sly', packageFiles('../escaped', '2.0.0')), /id-invalid/],
  ];

  for (const [args, cause] of cases) {
    expect.soft(await goalpost.exec('preset', 'add', ...args, '--yes'), args[0]).toMatchObject(refusal(cause));
    expect((await goalpost.exec('render', 'survey', '--set', 'topic=birds')).stdout, args[0]).toContain(
      'Version 1.0.0',
    );
  }
  expect(strayFiles(world)).toEqual([]);
});
