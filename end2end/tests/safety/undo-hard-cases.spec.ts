// Undo never costs the user work, whatever the agent or the user did around the run.
import { renameSync, symlinkSync } from 'node:fs';
import { expect, goalArgs, paths, test } from '../../harness/index.ts';

const FILES = { '.gitignore': '.env\n/data/\n', 'a.txt': 'a\n', 'b.txt': 'b\n' };

async function work({ world, goalpost }, project, source: string, ...flags: string[]) {
  const run = await goalpost.goal(world.plainAgent(`${source}\nmet`), project, ...flags);
  return { ...run, undo: (...more: string[]) => goalpost.exec('runs', 'undo', run.id, ...more) };
}

test('an ignored file that the agent moved is moved back', async ({ world, goalpost }) => {
  const shop = world.repository('shop', FILES).write({ '.env': 'secret\n', 'data/db': 'rows\n' });
  const run = await work({ world, goalpost }, shop, 'mv .env env.local; mkdir srv; mv data srv/data');

  expect((await run.undo()).code).toBe(0);

  expect([shop.read('.env'), shop.read('data/db'), shop.has('env.local'), shop.has('srv')]).toEqual([
    'secret\n',
    'rows\n',
    false,
    false,
  ]);
});

test('a file that the agent only stopped ignoring is kept', async ({ world, goalpost }) => {
  const shop = world.repository('shop', FILES).write({ '.env': 'secret\n' });

  await (await work({ world, goalpost }, shop, 'rm .gitignore')).undo();

  expect([shop.read('.env'), shop.read('.gitignore')]).toEqual(['secret\n', FILES['.gitignore']]);
});

test('the files come back after the agent has wiped the repository', async ({ world, goalpost }) => {
  const shop = world.repository('shop', FILES).write({ 'draft.txt': 'draft\n' });
  const run = await work({ world, goalpost }, shop, 'rm -rf ./* ./.[!.]*');

  expect(run).toMatchObject({ warnings: [expect.stringContaining('git no longer works')] });
  expect((await run.undo()).code).toBe(0);
  expect([shop.read('a.txt'), shop.read('draft.txt')]).toEqual(['a\n', 'draft\n']);
});

test("after a follow-up, undo keeps the user's other work and asks about a file that both edited", async ({
  world,
  goalpost,
}) => {
  const shop = world.repository('shop', FILES).write({ 'a.txt': 'precious\n' });
  const first = shop.git('rev-parse', 'HEAD');
  const run = await work(
    { world, goalpost },
    shop,
    '[ $round = 1 ] && echo clobbered > a.txt && git commit -qam Mine || echo more >> b.txt',
  );
  shop.write({ 'a.txt': 'tweaked\n', 'own.txt': 'own\n' }).git('add', 'own.txt');

  expect(paths((await goalpost.run('runs', 'continue', run.id)).changedFiles)).toEqual(['a.txt', 'b.txt']);
  expect(await run.undo()).toMatchObject({ code: 1, stderr: expect.stringMatching(/a\.txt.*--force/s) });
  expect((await run.undo('--force')).code).toBe(0);
  expect([shop.read('a.txt'), shop.git('rev-parse', 'HEAD'), shop.git('diff', '--cached', '--name-only')]).toEqual([
    'precious\n',
    first,
    'own.txt',
  ]);

  await run.undo();
  expect(shop.read('a.txt')).toBe('tweaked\n');
});

test('a forced undo keeps the edits that it takes away for the redo', async ({ world, goalpost }) => {
  const shop = world.repository('shop', FILES);
  const run = await work({ world, goalpost }, shop, 'echo agent > a.txt');
  shop.write({ 'a.txt': 'user\n' });

  await run.undo('--force');
  expect(shop.read('a.txt')).toBe('a\n');
  await run.undo();
  expect(shop.read('a.txt')).toBe('user\n');
  expect((await run.undo()).code, 'it asks again').toBe(1);
});

for (const operation of ['merge', 'rebase']) {
  test(`a ${operation} that the agent left in conflict is taken back, and put back`, async ({ world, goalpost }) => {
    const shop = world.repository('shop', FILES);
    shop.git('switch', '--create', 'other');
    shop.write({ 'a.txt': 'other\n' }).commit().git('switch', 'main');
    const before = shop.write({ 'a.txt': 'main\n' }).commit().git('status');
    const run = await work({ world, goalpost }, shop, `git ${operation} other`);
    const after = shop.git('status');

    await run.undo();
    expect(shop.git('status')).toBe(before);
    await run.undo();
    expect([shop.git('status'), after]).toEqual([after, expect.stringContaining('both modified')]);
  });
}

test('a stash that the agent popped is stashed again', async ({ world, goalpost }) => {
  const shop = world.repository('shop', FILES);
  shop.write({ 'a.txt': 'precious\n' }).git('stash');
  const before = shop.git('stash', 'list', '--patch');

  await (await work({ world, goalpost }, shop, 'git stash pop')).undo();

  expect([shop.read('a.txt'), shop.git('stash', 'list', '--patch')]).toEqual(['a\n', before]);
});

test("the run's result is unstaged with the undo, but another staged version stops it", async ({ world, goalpost }) => {
  const shop = world.repository('shop', FILES);
  const reviewed = await work({ world, goalpost }, shop, 'echo agent | tee a.txt new.txt; rm b.txt');
  shop.git('add', '--all');
  await reviewed.undo();
  expect(shop.git('status', '--short')).toBe('');

  const restaged = await work({ world, goalpost }, shop, 'echo agent > a.txt; git add a.txt');
  shop.write({ 'a.txt': 'user\n' }).git('add', 'a.txt');
  shop.write({ 'a.txt': 'agent\n' });
  expect(await restaged.undo()).toMatchObject({ code: 1, stderr: expect.stringContaining('a.txt') });
});

test('an intent to add, a private mode and a read-only folder are no obstacle', async ({ world, goalpost }) => {
  const shop = world.repository('shop', FILES).write({ 'later.txt': 'later\n', 'key.txt': 'key\n' });
  await world.spawn('chmod', '600', shop.at('key.txt')).ended;
  shop.git('add', '--intent-to-add', 'later.txt');
  const before = shop.git('status', '--short');

  await (
    await work({ world, goalpost }, shop, 'rm key.txt; git commit -qam Mine; mkdir d; touch d/x; chmod 555 d')
  ).undo();

  expect(shop.git('status', '--short')).toBe(before);
  expect((await world.spawn('stat', '-c', '%a', shop.at('key.txt')).ended).stdout).toBe('600\n');
});

test('work in a repository that the agent made counts as progress, and is called out', async ({ world, goalpost }) => {
  const agent = world.plainAgent('git init --quiet app; touch "app/$round"; [ $round = 5 ] && met || echo More.');

  expect(await goalpost.goal(agent, world.repository())).toMatchObject({
    status: 'done',
    rounds: 5,
    warnings: [expect.stringContaining('/app ')],
  });
});

test('a project that was moved away in mid-run can be undone once it is back', async ({ world, goalpost }) => {
  const [shop, agent] = [world.repository('shop', FILES), world.plainAgent('echo agent > a.txt; hold; met')];
  const ending = goalpost.goal(agent, shop);
  await agent.holding();
  renameSync(shop.path, `${shop.path}-away`);
  agent.release();
  const { id, reasonCode } = await ending;
  renameSync(`${shop.path}-away`, shop.path);

  expect([reasonCode, (await goalpost.exec('runs', 'undo', id)).code, shop.read('a.txt')]).toEqual([
    'folder-gone',
    0,
    'a\n',
  ]);
});

test('a cancelled git command leaves no lock', async ({ world, goalpost }) => {
  const shop = world.repository('shop', FILES);
  shop.script('.git/hooks/pre-commit', 'sleep 600');
  const owner = goalpost.spawn(...goalArgs(world.plainAgent('echo agent > a.txt; git commit -am Mine'), shop));
  await expect.poll(() => world.runningInProjects()).toContain('sleep 600');

  await owner.kill('SIGINT');

  expect(shop.has('.git/index.lock')).toBe(false);
});

test('a repository behind a link is writable only when it is marked so', async ({ world, goalpost }) => {
  const [shop, elsewhere] = [world.repository(), world.repository('elsewhere')];
  symlinkSync(elsewhere.path, shop.at('api'));

  await work({ world, goalpost }, shop, 'touch api/unasked.txt');
  const run = await work({ world, goalpost }, shop, 'touch api/asked.txt', '--write', 'api');

  expect([elsewhere.has('unasked.txt'), paths(run.changedFiles)]).toEqual([false, ['asked.txt']]);
});
