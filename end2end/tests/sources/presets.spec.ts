// Where presets come from.
import { expect, listing, packageFiles, publish, test, under, zip } from '../../harness/index.ts';

const RENDER = ['render', 'survey', '--set', 'topic=birds'];

test('every kind of source installs, in place of the version before', async ({ world, site, goalpost }) => {
  const files = (version: number) => packageFiles('survey', `${version}.0.0`);
  world.home.write({
    ...under('my survey', files(1)),
    'plain.zip': zip(files(2)),
    'finder.zip': zip({ ...under('survey', files(3)), '__MACOSX/survey/._manifest.json': '', '.DS_Store': '' }),
  });
  publish(world, 'birds/survey', files(5));
  publish(world, 'birds/presets', {
    ...under('packages/survey', files(6)),
    ...under('packages/ledger', packageFiles('ledger', '1.0.0')),
  });
  const sources = [
    ['my survey'],
    ['plain.zip'],
    ['finder.zip'],
    [site.serve('/survey.zip', zip(files(4)))],
    ['birds/survey'],
    ['https://github.com/birds/presets/tree/main/packages/survey'],
    ['survey', '--catalog', site.catalog(listing('survey', '7.0.0'))],
  ];

  for (const [index, source] of sources.entries()) {
    const version = `${index + 1}.0.0`;
    expect(await goalpost.json('preset', 'add', ...source, '--yes'), source[0]).toMatchObject({
      code: 0,
      json: [{ id: 'survey', version }],
    });
    expect((await goalpost.exec(...RENDER)).stdout).toContain(`Version ${version} looks at birds`);
  }
});

test('requirements and probes are shown first, and no probe is run', async ({ world, goalpost }) => {
  const requirements = [
    { key: 'gather' },
    { type: 'cli', name: 'sly', command: 'touch', args: [world.home.at('ran')] },
  ];
  const { path } = world.preset('survey', { commands: [{ id: 'look', prompt: '{topic}' }], requirements });

  const unconfirmed = await goalpost.exec('preset', 'add', path);

  expect(unconfirmed).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/skill:gather.*will run: touch.*--yes/s),
  });
  expect((await goalpost.exec(...RENDER)).code).toBe(2);
  expect((await goalpost.exec('preset', 'add', path, '--yes')).code).toBe(0);
  expect(world.home.has('ran')).toBe(false);
});

test('an installed preset covers a bundled one until it is removed, and its folder is left alone', async ({
  world,
  goalpost,
}) => {
  const folder = world.home.folder('mine', packageFiles('goal', '9.0.0'));
  const goal = async () => (await goalpost.json('preset', 'list')).json.find(({ id }) => id === 'goal');

  await goalpost.exec('preset', 'add', folder.path, '--yes');
  expect(await goal()).toMatchObject({ origin: 'installed', version: '9.0.0' });

  expect((await goalpost.exec('preset', 'remove', 'goal')).code).toBe(0);
  expect((await goalpost.exec('preset', 'remove', 'goal')).code).toBe(2);
  expect(await goal()).toMatchObject({ origin: 'bundled', enabled: true });
  expect(folder.has('manifest.json')).toBe(true);
});

test('preset new never writes over a folder that has files', async ({ world, goalpost }) => {
  const folder = world.home.folder('mine', { 'manifest.json': 'mine' });

  expect(await goalpost.exec('preset', 'new', folder.path)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not empty'),
  });
  expect(folder.read('manifest.json')).toBe('mine');
});
