// A run in a private copy, on each real CLI.
import { constants, copyFileSync } from 'node:fs';
import { CLIS, expect, paths, test } from '../../harness/index.ts';

/** More than are really copied, so that they get an overlay. */
const MODULES = Object.fromEntries(Array.from({ length: 520 }, (_, index) => [`node_modules/${index}.js`, '']));

const LOOK = `cat cart.txt notes.txt .env node_modules/pad.js; stat -f -c 'modules on %T' node_modules
  echo "the agent's line" >> cart.txt; echo PORT=1 >> .env; echo built > node_modules/cache`;
const COMMIT = 'echo hello > hello.txt; git add -A; git commit -m Greet';
const CHECK = 'test -f hello.txt || { echo "$((6 * 7)) tests failed"; exit 1; }';

function projectInUse(world) {
  const shop = world.repository('shop', { '.gitignore': '.env\nnode_modules/\n', 'cart.txt': 'cart\n' });
  return shop.write({
    ...MODULES,
    'cart.txt': 'cart\nan uncommitted line\n',
    'notes.txt': 'an untracked note\n',
    '.env': 'FLAVOUR=mint\n',
    'node_modules/pad.js': 'an installed module\n',
  });
}

/** Where files can share their blocks, as on Btrfs and XFS, a copy needs no overlay. */
function canClone(folder) {
  try {
    copyFileSync(
      folder.write({ original: 'text' }).at('original'),
      folder.at('clone'),
      constants.COPYFILE_FICLONE_FORCE,
    );
    return true;
  } catch {
    return false;
  }
}

function expectToKnow(turn, facts: string[]): void {
  expect(
    facts.filter((fact) => !turn.text.includes(fact)),
    'what the model was not told',
  ).toEqual([]);
}

for (const cli of CLIS) {
  test(`${cli} works in a copy, goes on after a failed check and a follow-up, and is kept`, async ({
    world,
    model,
    goalpost,
  }) => {
    world.install(cli);
    const shop = projectInUse(world);
    const before = shop.contents();
    // Only a tool's output has these, so a recap of the conversation could not stand in for it.
    const seen = ['an uncommitted line', 'an untracked note', 'FLAVOUR=mint', 'an installed module'];
    if (!canClone(world.tmp)) seen.push('modules on overlayfs');
    model.script([{ shell: LOOK }, { goal: 'met' }, { shell: COMMIT }, { goal: 'met' }]);

    const run = await goalpost.run('goal', 'Greet', '--agent', cli, '--project', shop.path, '--done-when', CHECK);

    expect(run).toMatchObject({ exitCode: 0, status: 'verified', workspace: 'copy', review: 'pending', rounds: 2 });
    expect(paths(run.changedFiles)).toEqual(['cart.txt', 'hello.txt']);
    // With an overlay, the agent's process is ended for the check, so this turn is in a resumed conversation.
    // The first message already shows the failure from before the work.
    const afterCheck = model.turns.find(({ text }) => /42 tests failed.*42 tests failed/s.test(text));
    expect(afterCheck, 'the model hears of the failure').toBeDefined();
    expectToKnow(afterCheck, seen);
    expect(shop.contents()).toEqual(before);

    const earlierTurns = model.turns.length;
    const farewell = '{ cat hello.txt node_modules/cache; tail -n 1 .env; git log -1 --format=%s; } > bye.txt';
    model.script([{ shell: farewell }, { goal: 'met' }]);

    const continued = await goalpost.run('runs', 'continue', run.id, 'Now add a farewell');

    expect(continued).toMatchObject({ exitCode: 0, id: run.id, status: 'verified', review: 'pending' });
    expectToKnow(model.turns[earlierTurns], ['Now add a farewell', ...seen, COMMIT]);
    expect(shop.contents()).toEqual(before);

    expect(await goalpost.run('runs', 'keep', run.id)).toMatchObject({ exitCode: 0, review: 'kept' });

    const added = (content: string) => ({ mode: before['notes.txt'].mode, content });
    expect(shop.contents()).toEqual({
      ...before,
      'cart.txt': added("cart\nan uncommitted line\nthe agent's line\n"),
      'hello.txt': added('hello\n'),
      'bye.txt': added('hello\nbuilt\nPORT=1\nGreet\n'),
    });
  });
}
