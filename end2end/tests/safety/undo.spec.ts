// A run's own changes, their diff, and undoing them.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, goalSubmission, paths, test } from '../../harness/index.ts';

/** Every byte and mode of the work tree, and what git knows of the user's work. */
function stateOf(repository) {
  const names = readdirSync(repository.path, { recursive: true }).filter((name) => !/^\.git(\/|$)/.test(name));
  const files = names.filter((name) => statSync(repository.at(name)).isFile());
  return {
    files: Object.fromEntries(
      files.map((name) => [name, [statSync(repository.at(name)).mode, readFileSync(repository.at(name), 'latin1')]]),
    ),
    ...gitStateOf(repository),
  };
}

function gitStateOf(repository) {
  return {
    index: repository.git('ls-files', '--stage'),
    branches: repository.git('branch', '--verbose'),
    stash: repository.git('stash', 'list'),
  };
}

function dirtyRepository(world) {
  const shop = world.repository('shop', {
    '.gitignore': '*.log\n',
    'cart.txt': 'cart\n',
    'old.txt': 'old\n',
    'staged.txt': 'one\n',
    'tool.sh': 'true\n',
  });
  shop.write({ 'cart.txt': 'stashed\n' }).git('stash');
  shop.write({ 'staged.txt': 'two\n' }).git('add', 'staged.txt');
  return shop.write({
    'staged.txt': 'three\n',
    'cart.txt': "cart\nthe user's line\n",
    'notes.txt': 'untracked\n',
    'image.bin': Uint8Array.of(0, 255, 13, 10),
  });
}

const EDIT = `echo "the agent's line" >> cart.txt; rm old.txt notes.txt; echo x >> image.bin; chmod +x tool.sh
  mkdir '新 folder'; echo new > '新 folder/new.txt'`;
const EDITED = ['cart.txt', 'image.bin', 'notes.txt', 'old.txt', 'tool.sh', '新 folder/new.txt'];

test("the diff holds only the run's own changes, and git's state is untouched", async ({ world, goalpost }) => {
  const shop = dirtyRepository(world);
  const before = gitStateOf(shop);

  const run = await goalpost.goal(world.plainAgent(`${EDIT}; touch build.log; met`), shop);

  const { json: diff } = await goalpost.json('runs', 'diff', run.id);
  const { stdout: patch } = await goalpost.exec('runs', 'diff', run.id);
  const changeOf = (path: string) => diff.files.find((file) => file.path === path).change;
  expect(gitStateOf(shop)).toEqual(before);
  expect(paths(run.changedFiles)).toEqual(EDITED);
  expect(paths(diff.files)).toEqual(EDITED);
  expect(new Set(['cart.txt', 'old.txt', '新 folder/new.txt'].map(changeOf)).size).toBe(3);
  expect(patch).toContain("\n the user's line\n+the agent's line\n");
});

for (const [work, commit] of [
  ['edits', ''],
  ['commits', 'git add --all; git commit --quiet --message "From the agent"'],
]) {
  test(`undo takes back an agent's ${work} over a dirty tree, and can itself be undone`, async ({
    world,
    goalpost,
  }) => {
    const shop = dirtyRepository(world);
    const before = stateOf(shop);
    const { id } = await goalpost.goal(world.plainAgent(`${EDIT}\n${commit}\nmet`), shop);
    const after = stateOf(shop);
    expect(after).not.toEqual(before);

    expect((await goalpost.exec('runs', 'undo', id)).code).toBe(0);
    expect(stateOf(shop)).toEqual(before);
    expect(await goalpost.run('runs', 'show', id)).toMatchObject({ undone: true });

    expect((await goalpost.exec('runs', 'undo', id)).code).toBe(0);
    expect(stateOf(shop)).toEqual(after);
    expect(await goalpost.run('runs', 'show', id)).toMatchObject({ undone: false });
  });
}

for (const cli of ['claude', 'gemini'] as const) {
  test(`undo takes back what the real ${cli} did to a dirty tree`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const shop = dirtyRepository(world);
    const before = stateOf(shop);
    model.script([{ shell: EDIT }, { goal: 'met' }]);

    const run = await goalpost.goal(cli, shop);

    expect(paths(run.changedFiles)).toEqual(EDITED);
    expect((await goalpost.exec('runs', 'undo', run.id)).code).toBe(0);
    expect(stateOf(shop)).toEqual(before);
  });
}

test('undo is byte for byte, whatever autocrlf and filters are set', async ({ world, goalpost }) => {
  const shop = world.repository('shop', { '.gitattributes': '*.loud filter=loud\n*.auto text=auto eol=crlf\n' });
  shop.git('config', 'core.autocrlf', 'true');
  shop.git('config', 'filter.loud.clean', 'tr a-z A-Z');
  shop
    .write({ 'lf.txt': 'a\nb\n', 'mixed.txt': 'a\r\nb\n', 'mixed.auto': 'a\nb\r\n', 'words.loud': 'Quiet Words\n' })
    .commit();
  const before = stateOf(shop);
  const { id } = await goalpost.goal(world.plainAgent('echo changed | tee *.txt *.auto *.loud; met'), shop);
  expect(shop.read('words.loud')).toBe('changed\n');

  await goalpost.exec('runs', 'undo', id);

  expect(stateOf(shop)).toEqual(before);
});

test('undo refuses, naming the files, where the user has edited them since', async ({ world, goalpost }) => {
  const agent = world.plainAgent('echo agent | tee cart.txt till.txt; met');
  const shop = world.repository();
  const { api } = await goalpost.serve();
  const { id } = await api.reaches((await api.start(goalSubmission(agent, shop))).id, 'done');
  const edited = stateOf(shop.write({ 'cart.txt': 'user\n', 'unrelated.txt': 'user\n' }));

  expect(await goalpost.exec('runs', 'undo', id)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cart.txt'),
  });
  expect(await api.post(`/api/runs/${id}/undo`)).toBeRefusal(/cart\.txt/);
  expect(stateOf(shop)).toEqual(edited);

  shop.write({ 'cart.txt': 'agent\n' });
  expect((await api.post(`/api/runs/${id}/undo`)).status).toBe(200);
  expect(['cart.txt', 'till.txt', 'unrelated.txt'].filter((name) => shop.has(name))).toEqual(['unrelated.txt']);
  expect(paths((await api.get(`/api/runs/${id}/diff`)).json.files)).toEqual(['cart.txt', 'till.txt']);
});

test('a repository with no commit yet can be changed and restored', async ({ world, goalpost }) => {
  const fresh = world.projects.folder('fresh', { 'draft.txt': 'draft\n' });
  fresh.git('init');
  const before = stateOf(fresh);

  const run = await goalpost.goal(
    world.plainAgent('echo more >> draft.txt; git add --all; git commit --quiet --message First; met'),
    fresh,
  );
  await goalpost.exec('runs', 'undo', run.id);

  expect(run).toMatchObject({ status: 'done', changedFiles: [{ path: 'draft.txt' }] });
  expect(stateOf(fresh)).toEqual(before);
});

test('each writable repository has its own changes, and one undo covers them all', async ({ world, goalpost }) => {
  const project = world.projects.folder('shop');
  const repositories = [project.repository('api'), project.repository('web')];
  const before = repositories.map(stateOf);

  const run = await goalpost.goal(
    world.plainAgent(`touch ${project.path}/{api,web}/new.txt; met`),
    project,
    '--write',
    'api',
    '--write',
    'web',
  );
  await goalpost.exec('runs', 'undo', run.id);

  expect(run.changedFiles).toMatchObject(
    [/api$/, /web$/].map((name) => ({ repository: expect.stringMatching(name), path: 'new.txt' })),
  );
  expect(repositories.map(stateOf)).toEqual(before);
});

test('a folder that is not under git can be worked in, and is told so', async ({ world, goalpost }) => {
  const notes = world.projects.folder('notes');

  const run = await goalpost.goal(world.plainAgent('touch hello.txt; met'), notes);

  expect(run).toMatchObject({ status: 'done', stderr: expect.stringMatching(/\bgit\b/) });
  expect([notes.has('hello.txt'), notes.has('.git')]).toEqual([true, false]);
});
