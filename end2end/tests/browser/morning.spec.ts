// An evening's goals on real CLIs, and the morning after.
import { button, expect, field, link, section, test } from '../../harness/index.ts';

const GOALS = { claude: 'apples', codex: 'pears', opencode: 'plums' };
const STEERING = 'Mind that they are ripe';
const COMMENT = 'Say how many';

test('three goals are handed over, one is steered, one is commented on, and all are kept', async ({
  world,
  model,
  ui,
  page,
}) => {
  test.slow();
  world.install('claude', 'codex', 'opencode');
  world.configure({ max_parallel_runs: 3 });
  const shop = world.repository();
  const [isHeld, wasSteered] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const done = new Set<string>();
  const once = (deed: string) => !done.has(deed) && done.add(deed);
  model.answer(async ({ text }) => {
    const fruit = /Stock (\w+)/.exec(text)?.[1] ?? '';
    if (once(fruit)) {
      if (fruit === 'apples') isHeld.resolve();
      if (fruit === 'apples') await wasSteered.promise;
      return { shell: `echo ${fruit} > ${fruit}.txt` };
    }
    if (text.includes(STEERING) && once(STEERING)) return { shell: 'echo ripe >> apples.txt' };
    if (text.includes(COMMENT) && once(COMMENT)) return { shell: 'echo "nine plums" > plums.txt' };
    return { goal: 'met' };
  });
  const ready = section(page, 'Ready to review').getByRole('listitem');

  await ui.open('/');
  await button(page, 'Choose a project').click();
  await field(page, 'Project').fill(shop.path);
  for (const [cli, fruit] of Object.entries(GOALS)) {
    await field(page, 'Goal').fill(`Stock ${fruit}`);
    await field(page, 'Agent').selectOption(cli);
    await page.getByRole('button', { name: /^(No check|grep)/ }).click();
    await field(page, 'Done when').fill(`grep ${fruit} ${fruit}.txt`);
    await button(page, 'Start').click();
    await expect(link(page, `Stock ${fruit}`)).toBeVisible();
  }

  await isHeld.promise;
  // The scripted model remembers only one claim at a time.
  await expect(ready).toHaveCount(2);
  await page.getByRole('link', { name: 'Stock apples' }).click();
  await field(page, 'Message').fill(STEERING);
  await button(page, 'Send').click();
  await expect(page.getByText('Sent. The agent gets it after its present step.')).toBeVisible();
  await expect(page.getByRole('log')).toContainText('You, in mid-turn');
  wasSteered.resolve();
  await ui.expectStatus('verified');

  await link(page, 'Home').click();
  await ready.getByRole('link', { name: 'Stock plums' }).click();
  await ui.tab('Changes');
  await button(page, 'Comment on line 1').click();
  await expect(field(page, 'Comment').last()).toBeFocused();
  await page.keyboard.type(COMMENT);
  await button(page, 'Continue').click();
  await expect(page.getByRole('article')).toContainText('+nine plums');
  expect(model.turns.at(-1)?.text).toContain(`On plums.txt:1:\n\`\`\`text\nplums\n\`\`\`\n${COMMENT}`);

  await link(page, 'Home').click();
  await expect(ready).toHaveText([/Proven/, /Proven/, /Proven/]);
  await button(page, 'Keep proven').click();
  await button(page, 'Keep runs: 3').click();
  await expect(section(page, 'Earlier').getByRole('listitem')).toHaveText([/Kept/, /Kept/, /Kept/]);
  const stock = Object.values(GOALS).map((fruit) => shop.read(`${fruit}.txt`));
  expect(stock).toEqual(['apples\nripe\n', 'pears\n', 'nine plums\n']);
});
