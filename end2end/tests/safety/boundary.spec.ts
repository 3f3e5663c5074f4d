// What an agent can and cannot write.
import { symlinkSync } from 'node:fs';
import { expect, goalSubmission, test } from '../../harness/index.ts';

/** Runs an agent that tries to write in each folder, and returns the names of those where it could. */
async function writable({ world, goalpost }, project, folders, ...flags) {
  const attempts = Object.values(folders).map((folder) => `touch '${folder.at('written.txt')}'`);
  const run = await goalpost.goal(world.plainAgent(`${attempts.join('; ')}; met`), project, ...flags);
  expect(run).toMatchObject({ status: 'done', boundary: 'enforced' });
  return Object.keys(folders).filter((name) => folders[name].has('written.txt'));
}

test('with a repository marked write, only that one is writable', async ({ world, goalpost }) => {
  const root = world.repository('my 商店');
  const web = root.repository('repos/前端 web');
  const folders = { root, web, unmarked: root.repository('repos/api'), nested: web.repository('vendor') };

  expect(await writable({ world, goalpost }, root, folders, '--write', 'repos/前端 web')).toEqual(['web']);
});

test('with none marked write, the project is writable apart from those marked read', async ({ world, goalpost }) => {
  const root = world.repository();
  const folders = { root, unmarked: root.repository('web'), read: root.repository('vendor') };

  expect(await writable({ world, goalpost }, root, folders, '--read', 'vendor')).toEqual(['root', 'unmarked']);
});

test('beyond the project, only the temporary folder, build caches and configured folders are writable', async ({
  world,
  goalpost,
}) => {
  const folders = {
    tmp: world.tmp,
    cache: world.home.folder('.cargo/registry'),
    configured: world.root.folder('extra'),
    home: world.home,
    programs: world.home.folder('.cargo/bin'),
    path: world.bin,
    sibling: world.repository('other'),
    goalpost: world.goalpostHome,
  };
  world.configure({ writable: [folders.configured.path] });

  expect(await writable({ world, goalpost }, world.repository(), folders)).toEqual(['tmp', 'cache', 'configured']);
});

test('a project may be reached by a symlink, and a symlink in it opens nothing', async ({ world, goalpost }) => {
  const shop = world.repository();
  symlinkSync(shop.path, world.projects.at('link'));
  symlinkSync(world.repository('outside').path, shop.at('shortcut'));

  expect(
    await writable({ world, goalpost }, world.projects.folder('link'), { shop, outside: shop.folder('shortcut') }),
  ).toEqual(['shop']);
});

test('git commit works in a repository, a worktree and a submodule, but hooks and config stay as they are', async ({
  world,
  goalpost,
}) => {
  const shop = world.repository();
  shop.git('-c', 'protocol.file.allow=always', 'submodule', 'add', world.repository('library').path, 'library');
  shop.commit().git('worktree', 'add', world.projects.at('worktree'));
  const [worktree, submodule] = [world.projects.folder('worktree'), shop.folder('library')];
  const agent = world.plainAgent(`
    git config goalpost.test changed
    touch "$(git rev-parse --git-path hooks)/pre-push"
    touch "work-$round.txt" && git add "work-$round.txt" && git commit --quiet --message "From the agent" && met`);

  for (const repository of [shop, worktree, submodule]) {
    expect(await goalpost.goal(agent, repository), repository.path).toMatchObject({
      status: 'done',
      boundary: 'enforced',
    });
    expect(repository.git('log', '-1', '--format=%s')).toBe('From the agent');
    expect(repository.git('config', '--list')).not.toContain('goalpost.test');
  }
  expect([shop.has('.git/hooks/pre-push'), shop.has('.git/modules/library/hooks/pre-push')]).toEqual([false, false]);
});

test("Goalpost's own git calls run no hook and no fsmonitor", async ({ world, goalpost }) => {
  const shop = world.repository();
  const report = `echo "$0" >> ${world.tmp.at('ran')}`;
  for (const hook of ['post-index-change', 'reference-transaction', 'post-checkout', 'pre-commit'])
    shop.script(`.git/hooks/${hook}`, report);
  shop.git('config', 'core.fsmonitor', world.root.script('fsmonitor', report));

  const { id } = await goalpost.goal(world.plainAgent('echo more >> README.md; met'), shop);

  for (const action of ['diff', 'undo']) expect((await goalpost.exec('runs', action, id)).code).toBe(0);
  expect(world.tmp.has('ran')).toBe(false);
});

test('the agent sees neither the token nor the database', async ({ world, goalpost }) => {
  const look = `grep -rla -e 'SQLite format' -f ${world.tmp.at('tokens')} ${world.goalpostHome.path} > found.txt`;
  const agent = world.plainAgent(`env > env.txt; ${look}; met`);
  const shop = world.repository();
  const { token: stored } = await goalpost.serve();
  world.env.GOALPOST_TOKEN = 'a-token-chosen-by-the-user';
  world.tmp.write({ tokens: `${stored}\n${world.env.GOALPOST_TOKEN}\n` });
  const { api } = await goalpost.serve();

  await api.reaches((await api.start(goalSubmission(agent, shop))).id, 'done');

  expect(shop.read('env.txt')).toContain('HOME=');
  expect(shop.read('env.txt')).not.toContain(world.env.GOALPOST_TOKEN);
  expect(shop.read('found.txt')).toBe('');
  await world.spawn('bash', '-c', look).ended;
  expect(world.home.read('found.txt'), 'the same search outside the boundary').not.toBe('');
});

test('without bubblewrap the run is advisory, and a change to a read-only repository is reported', async ({
  world,
  goalpost,
}) => {
  world.uninstall('bwrap');
  const shop = world.repository();
  shop.repository('vendor');

  const run = await goalpost.goal(world.plainAgent('touch hello.txt vendor/leak.txt; met'), shop, '--read', 'vendor');

  expect(run).toMatchObject({ status: 'done', boundary: 'advisory', trespasses: [expect.anything()] });
  expect(JSON.stringify(run.trespasses)).toContain('leak.txt');
});
