// Undo takes back what a real CLI did.
import { expect, paths, test } from '../../harness/index.ts';

/** Every byte and mode of the work tree, and what git knows of the user's work. */
function stateOf(repository) {
  return {
    files: Object.fromEntries(Object.entries(repository.contents()).filter(([name]) => !name.startsWith('.git/'))),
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
