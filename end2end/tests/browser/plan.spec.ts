// Plans in the browser: from the composer's preview, through the graph, to the commits.
import type { Page } from '@playwright/test';
import {
  button,
  changedFile,
  confirm,
  expect,
  field,
  link,
  outcome,
  publish,
  section,
  skillFile,
  test,
} from '../../harness/index.ts';
import { asPlan, taskAgent } from '../../harness/plans.ts';

const PLAN = `# Basket

- [ ] T1 Add the basket
  Done when: \`test -f T1.txt\`
- [ ] T2 Add tax
  After: T1
  Done when: \`test -f T2.txt\`
- [ ] T3 Add postage
  After: T1
  Done when: \`test -f T3.txt\`
- [ ] T4 Add the total
  After: T2, T3
  Done when: \`test -f T4.txt\`
`;

const preview = (page: Page) => field(page, 'Goals').getByRole('listitem');
const cards = (page: Page) => page.locator('.task-card');
const split = (page: Page, name: string) => field(page, 'What the list becomes').getByRole('radio', { name });

test('a plan is shown, runs as one row with a live graph, and is kept as commits', async ({ world, ui, page }) => {
  const agent = taskAgent(world, 'T2) hold; touch T2.txt;; *) touch $task.txt;;');
  const shop = world.repository();
  await (await ui.server()).api.post('/api/folders', { kind: 'project', path: shop.path });
  await ui.open('/');

  await field(page, 'Goal').fill(PLAN);
  await expect(preview(page)).toHaveText([
    /T1.*Add the basket.*test -f T1\.txt/,
    /T2.*Add tax.*after T1.*test -f T2\.txt/,
    /T3.*Add postage.*after T1.*test -f T3\.txt/,
    /T4.*Add the total.*after T2, T3.*test -f T4\.txt/,
  ]);
  await expect(split(page, 'A plan')).toBeChecked();
  await button(page, 'Start the plan').click();

  const working = section(page, 'Working').getByRole('listitem');
  await expect(working).toHaveText([/Basket.*2 of 4 tasks/]);
  await working.getByRole('link', { name: 'Basket' }).click();
  await expect(cards(page)).toHaveText([/T1.*Proven/s, /T2.*Running/s, /T3.*Proven/s, /T4.*To do/s]);
  await expect(page.locator('.task-graph > li')).toHaveText([/^T1/, /^T2.*T3/s, /^T4/]);
  agent.release();
  await expect(cards(page)).toHaveText(Array(4).fill(/Proven/));
  await expect(outcome(page)).toContainText('Proven');

  await ui.tab('Changes');
  await expect(page.getByRole('article')).toHaveCount(4);
  await field(page, 'Whose changes').selectOption('T3 Add postage');
  await expect(page.getByRole('article')).toHaveCount(1);
  await expect(changedFile(page, 'T3.txt')).toBeVisible();
  await field(page, 'Whose changes').selectOption('The whole plan');
  await expect(page.getByRole('article')).toHaveCount(4);

  await field(page, 'Other ways to keep').first().click();
  await button(page, 'As commits').click();
  await expect(page.locator('.kept')).toContainText('main');
  expect(shop.git('log', '--reverse', '--format=%s').split('\n').slice(1)).toEqual([
    'Add the basket',
    'Add postage',
    'Add tax',
    'Add the total',
  ]);
});

test('a bad plan names its line, and starts nothing', async ({ world, ui, page, expectedInConsole }) => {
  expectedInConsole.push(/status of 4\d\d/);
  world.plainAgent('met');
  const { api } = await ui.server();
  await api.post('/api/folders', { kind: 'project', path: world.repository().path });
  await ui.open('/');

  await field(page, 'Goal').fill(PLAN.replace('After: T2, T3', 'After: T9'));
  await expect(page.getByText('Line 12: No task has the id T9')).toBeVisible();
  await page.keyboard.press('Control+Enter');

  await field(page, 'Goal').fill(PLAN);
  await expect(preview(page)).toHaveCount(4);
  await expect(page.getByText('Line 12')).toBeHidden();
  expect(await api.runs()).toEqual([]);
});

test('the plan goes on once one failed task is edited and another is skipped', async ({ world, ui, page }) => {
  const agent = taskAgent(world, "T2) told 'Use 19' || block; touch rate.txt;; T3) block;; *) touch $task.txt;;");
  await ui.watchGoal(agent, world.repository(), asPlan(PLAN));
  await ui.expectStatus('stopped');
  await expect(cards(page).last()).toContainText('Held back');

  await link(page, 'See to T2').click();
  await button(page, 'Edit').click();
  const dialog = page.getByRole('dialog');
  await expect(field(dialog, 'Goal')).toHaveValue(/Add tax/);
  await expect(field(dialog, 'Done when')).toHaveValue('test -f T2.txt');
  await field(dialog, 'Goal').fill('Add tax. Use 19 percent.');
  await field(dialog, 'Done when').fill('test -f rate.txt');
  await button(dialog, 'Save and go on').click();
  await expect(cards(page).nth(1)).toContainText('Proven');
  await ui.expectStatus('stopped');

  await link(page, 'See to T3').click();
  await confirm(page, 'Skip');
  await expect(cards(page)).toHaveText([/Proven/, /Proven/, /Skipped/, /Proven/]);
  await ui.expectStatus('verified');
});

test('an agent drafts a plan, which is edited and started', async ({ world, ui, page }) => {
  taskAgent(world, `'') echo '<plan>\n${PLAN}</plan>';; *) touch $task.txt;;`);
  await (await ui.server()).api.post('/api/folders', { kind: 'project', path: world.repository().path });
  await ui.open('/');

  await field(page, 'Goal').fill('Build a basket');
  await button(page, 'Plan it first').click();
  await link(page, 'Edit and start the plan').click();

  const text = page.locator('textarea').first();
  await expect(text).toHaveValue(PLAN.trim());
  await expect(preview(page)).toHaveCount(4);
  await text.fill(PLAN.slice(0, PLAN.indexOf('- [ ] T3')));
  await expect(preview(page)).toHaveCount(2);
  await button(page, 'Start the plan').click();
  await expect(cards(page)).toHaveText([/T1.*Proven/s, /T2.*Proven/s]);
});

test("a preset's command becomes a task, whose skill is installed from the preview", async ({ world, ui, page }) => {
  world.plainAgent('met');
  publish(world, 'birds/skills', { 'SKILL.md': skillFile('gather', 'Count them.') });
  world.preset('survey', {
    commands: [{ id: 'herons', skill: 'gather', prompt: 'Count {topic}' }],
    requirements: [{ key: 'gather', source: 'birds/skills' }],
  });
  await ui.open('/');

  await field(page, 'Goal').fill('- [ ] T1 Add a map\n- [ ] T2 Add a key\nthe estuary /hero');
  await button(page, 'As a task').click();
  await expect(field(page, 'Goal')).toHaveValue(/\n- \[ \] \/survey:herons the estuary/);
  await expect(preview(page).last()).toContainText('gather · missing');
  await link(preview(page).last(), 'Install').click();
  await button(page, 'Install').click();

  await expect(preview(page)).toHaveText([/Add a map/, /Add a key/, /the estuary.*gather · installed/]);
});

test('All options starts a list as the composer showed it', async ({ world, ui, page }) => {
  world.plainAgent('met');
  await (await ui.server()).api.post('/api/folders', { kind: 'project', path: world.repository().path });
  await ui.open('/');
  await field(page, 'Goal').fill('- Stock apples\n- Stock pears');
  await expect(button(page, 'Start 2 runs')).toBeVisible();

  await link(page, 'All options').click();
  await expect(page).toHaveURL(/\/presets\/goal/);
  await expect(split(page, 'A run for each')).toBeChecked();
  await button(page, 'Start 2 runs').click();

  await expect(section(page, 'Ready to review').getByRole('listitem')).toHaveCount(2);
});

test("a button's panel gets the focus, though a list is shown above it", async ({ world, ui, page }) => {
  world.plainAgent('met');
  await ui.open('/');
  await field(page, 'Goal').fill(PLAN);
  await expect(preview(page)).toHaveCount(4);

  await button(page, 'Choose a project').click();

  await expect(field(page, 'Project')).toBeFocused();
});
