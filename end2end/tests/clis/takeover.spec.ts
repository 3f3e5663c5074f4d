// Each CLI's own terminal interface takes up the run's conversation.

import { symlinkSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';

import { CLIS, expect, GOALPOST, test } from '../../harness/index.ts';
import { findOnPath } from '../../harness/programs.ts';

/** What an interface asks its terminal, and waits to hear. */
const ANSWERS = [
  ['\x1b[6n', '\x1b[1;1R'],
  ['\x1b[c', '\x1b[?62c'],
];

for (const cli of CLIS) {
  test(`${cli} shows the run's conversation when it is taken over`, async ({ world, model, goalpost }) => {
    world.install(cli);
    symlinkSync(findOnPath('script')[0], world.bin.at('script'));
    symlinkSync(findOnPath('stty')[0], world.bin.at('stty'));
    model.script([{ shell: 'echo hello > greeting.txt' }, { say: 'Marmalade\nGOAL_STATUS: met' }]);
    const shop = world.repository();
    const { id } = await goalpost.goal(cli, shop, '--workspace', 'copy');
    // At its very first start in a terminal, it would ask its maker's server.
    const used = { hasCompletedOnboarding: true, projects: { [shop.path]: { hasTrustDialogAccepted: true } } };
    if (cli === 'claude') world.home.write({ '.claude.json': used });
    world.env.TERM = 'xterm-256color';

    const terminal = world.spawn(
      'script',
      '-qec',
      `stty rows 60 cols 120; ${GOALPOST} runs takeover ${id}`,
      '/dev/null',
    );

    let read = 0;
    const screen = () => {
      const news = terminal.stdout.slice(read);
      read += news.length;
      for (const [question, answer] of ANSWERS) if (news.includes(question)) terminal.child.stdin?.write(answer);
      // Whatever it asks at its first start, the usual answer will do.
      if (!news) terminal.child.stdin?.write('\r');
      return stripVTControlCharacters(terminal.stdout);
    };
    await expect.poll(screen, { intervals: [500], timeout: 40_000 }).toContain('Marmalade');
  });
}
