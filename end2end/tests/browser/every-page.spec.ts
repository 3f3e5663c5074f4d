// What holds on every page, each filled with the long names and wide output that strain a layout.
import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect, goalSubmission, publish, skillFile } from '../../harness/index.ts';
import { asPlan, type Plan, taskAgent } from '../../harness/plans.ts';

const LONG_WORD = 'unbreakable'.repeat(10);
const REPLY = `# Result\n\n| Column | ${LONG_WORD} |\n|---|---|\n| a | b |\n\n\`\`\`\n${LONG_WORD}\n\`\`\`\n\nSee [the notes](https://example.com).`;

type Check = (path: string) => Promise<void>;

const test = base.extend<{ onEveryPage: (check: Check) => Promise<void> }>({
  onEveryPage: async ({ world, goalpost, ui, page, expectedInConsole }, use) => {
    expectedInConsole.push(/status of 404/);
    const shop = world.repository(LONG_WORD, { 'cart.js': 'let total = sum("b", 1); // How\n' });
    shop.repository('web');
    publish(world, 'pbakaus/impeccable', { 'SKILL.md': skillFile('impeccable', REPLY), 'setup.sh': '' });
    world.preset('broken', { commands: [{ id: 'look', skill: 'orphan', prompt: LONG_WORD }] });
    const agent = world.acpAgent([
      { think: LONG_WORD },
      { toolOutput: LONG_WORD },
      { say: `${REPLY}\n\nGOAL_STATUS: met` },
    ]);
    const verified = await goalpost.goal(
      agent,
      shop,
      '--set',
      `title=${LONG_WORD}`,
      '--proof',
      'basic',
      '--done-when',
      `echo ${LONG_WORD} > README.md`,
    );
    const failed = await goalpost.goal(world.plainAgent(`echo ${LONG_WORD} >&2; exit 1`), shop);
    const pending = await goalpost.goal(
      world.plainAgent(`touch ${LONG_WORD}; echo 'const ${LONG_WORD} = add("a", 2); // Why' > cart.js; met`),
      shop,
      ...['--workspace', 'copy', '--proof', 'strict', '--done-when', `ls ${LONG_WORD}`, '--reviewer', agent.name],
    );
    expect(pending.review).toBe('pending');
    const rival = world.plainAgent(`seq $((9 - round % 3)) > cart.js; touch ${LONG_WORD}; met`);
    const set = await goalpost.goal(
      rival,
      shop,
      ...['--workspace', 'copy', '--attempts', '2', '--max-rounds', '1', '--maximize', 'wc -l < cart.js'],
    );
    const { api } = await ui.server();
    const tasks = `- [ ] T1 [P] ${LONG_WORD}\n  Done when: \`ls ${LONG_WORD}\`\n- [ ] T2 [P] Fail\n- [ ] T3 Wait`;
    const planId = await ui.startGoal(taskAgent(world, `T1) touch ${LONG_WORD};; T2) block;;`), shop, asPlan(tasks));
    const plan = (await api.reaches(planId, 'stopped')) as Plan;
    const submission = goalSubmission(agent, shop, asPlan(tasks));
    expect((await api.post('/api/schedules', { name: 'yearly', cron: '0 2 29 2 *', submission })).status).toBe(201);
    const running = await ui.startGoal(world.plainAgent('hold'), shop);
    const paths = [
      ...[
        '/',
        '/runs',
        '/presets',
        '/skills',
        '/projects',
        '/agents',
        '/settings',
        '/nowhere',
        '/runs/f00',
        '/presets/gone',
      ],
      ...['improve?attemptCount=2', 'ui-master', 'broken', 'goal/about'].map((preset) => `/presets/${preset}`),
      ...[verified.id, failed.id, pending.id, running].map((id) => `/runs/${id}`),
      ...['changes', 'checks', 'transcript'].map((tab) => `/runs/${pending.id}/${tab}`),
      ...[`/runs/${set.id}`, `/runs/${set.id}/compare`],
      `/runs/${verified.id}/transcript`,
      ...[`/runs/${plan.id}`, `/runs/${plan.id}/changes`, `/runs/${plan.tasks[1].id}`],
      ...[`/presets/goal?from=${plan.id}`, '/schedules'],
      '/skills/install?skill=impeccable',
    ];
    await use(async (check) => {
      for (const path of paths) {
        await ui.open(path);
        await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
        await check(path);
      }
    });
  },
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe-core finds nothing in the ${colorScheme} scheme`, async ({ page, onEveryPage }) => {
    test.slow();
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });

    await onEveryPage(async (path) => {
      // Preloading would fetch the stylesheet in a way of axe's own, and legacy mode opens no second tab.
      const { violations } = await new AxeBuilder({ page }).options({ preload: false }).setLegacyMode().analyze();
      expect
        .soft(
          violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`)),
          path,
        )
        .toEqual([]);
    });
  });
}

test('no page is wider than a phone', async ({ page, onEveryPage }) => {
  await page.setViewportSize({ width: 360, height: 740 });

  await onEveryPage(async (path) => {
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), path).toBeLessThanOrEqual(360);
  });
});
