// Answers that outlive the page, and starting from the keyboard.
import { symlinkSync } from 'node:fs';
import type { Locator, Page } from '@playwright/test';
import { access, button, expect, field, GOALPOST, link, test } from '../../harness/index.ts';

const SHELL_TRAPS = `--it's "$(touch ran)" \`touch ran\` $HOME \\ !! ; & #1 100% a+b=c\n第二行`;

test.use({ permissions: ['clipboard-read', 'clipboard-write'] });

async function copied(page: Page, name: string): Promise<string> {
  await button(page, name).click();
  return page.evaluate(() => navigator.clipboard.readText());
}

test('a draft survives a reload, and after the start only the agent and project are remembered', async ({
  world,
  ui,
  page,
}) => {
  world.plainAgent('exit 1');
  const agent = world.plainAgent('met');
  const shop = world.repository();

  await ui.open('/presets/goal');
  await field(page, 'Goal').fill(SHELL_TRAPS);
  await field(page, 'Project').fill(shop.path);
  await access(page, 'shop', 'Write').check();
  await field(page, 'Agent').selectOption(agent.name);
  await ui.reload();
  await expect(field(page, 'Goal')).toHaveValue(SHELL_TRAPS);
  await expect(access(page, 'shop', 'Write')).toBeChecked();
  await button(page, 'Start').click();
  await ui.expectStatus('done');

  await ui.open('/presets/goal');
  await expect(field(page, 'Goal')).toHaveValue('');
  await expect(field(page, 'Project')).toHaveValue(shop.path);
  await expect(field(page, 'Agent')).toHaveValue(agent.name);
});

test('the copied link fills the form in, and the copied command makes the same run', async ({ world, ui, page }) => {
  symlinkSync(GOALPOST, world.bin.at('goalpost'));
  const agent = world.plainAgent('met');
  const shop = world.repository("the shop's 店");
  await ui.open('/presets/goal');
  await field(page, 'Goal').fill(SHELL_TRAPS);
  await field(page, 'Project').fill(shop.path);
  await access(page, "the shop's 店", 'Write').check();
  await field(page, 'Done when').fill('test -f "README.md"');
  const [address, command] = [await copied(page, 'Copy link'), await copied(page, 'Copy command')];
  await field(page, 'Goal').fill('Another draft');
  const { api, url } = await ui.server();

  await ui.open(address.replace(url, ''));
  await expect(field(page, 'Goal')).toHaveValue(SHELL_TRAPS);
  await expect(access(page, "the shop's 店", 'Write')).toBeChecked();
  expect(await api.runs()).toEqual([]);
  await button(page, 'Start').click();
  await ui.expectStatus('done');

  expect(await world.spawn('bash', '-c', command).ended).toMatchObject({ code: 0 });
  expect(command).toContain('--workspace copy');
  const made = { reasonCode: 'nothing-changed', doneWhen: 'test -f "README.md"', workspace: 'copy', proof: 'strict' };
  expect(await api.runs()).toMatchObject([made, made]);
  expect(agent.prompts()[0]).toContain(SHELL_TRAPS);
  expect(agent.prompts()[1]).toBe(agent.prompts()[0]);
  expect([world.home.has('ran'), shop.has('ran')]).toEqual([false, false]);
  expect(
    (await api.runs()).flatMap((run) => run.changedFiles),
    'nor in a copy',
  ).toEqual([]);
});

test('Ctrl+Enter starts a run, but neither Enter alone nor during IME composition', async ({ world, ui, page }) => {
  const agent = world.plainAgent('met');
  await ui.open(`/presets/goal?goalDescription=Greet&project=${world.repository().path}`);
  const browser = await page.context().newCDPSession(page);

  await field(page, 'Title').press('Enter');
  await field(page, 'Goal').press('End');
  await browser.send('Input.imeSetComposition', { text: 'nihao', selectionStart: 5, selectionEnd: 5 });
  await page.keyboard.press('Control+Enter');
  await browser.send('Input.insertText', { text: '你好' });
  await expect(field(page, 'Goal')).toHaveValue('Greet你好');
  await page.keyboard.press('Control+Enter');

  await ui.expectStatus('done');
  expect(await (await ui.server()).api.runs()).toHaveLength(1);
  expect(agent.prompts()).toEqual([expect.stringContaining('Greet你好')]);
});

test('a run is started with the keyboard alone', async ({ world, ui, page }) => {
  const agent = world.plainAgent('met');
  const shop = world.repository();
  const tabTo = async (target: Locator) => {
    await target.waitFor();
    for (let presses = 0; presses < 40 && !(await target.evaluate((it) => it.matches(':focus'))); presses++)
      await page.keyboard.press('Tab');
    await expect(target).toBeFocused();
  };

  await ui.open('/');
  await tabTo(link(page, 'All options'));
  await page.keyboard.press('Enter');
  await expect(field(page, 'Title')).toBeVisible();
  await expect(field(page, 'Goal')).toBeFocused();
  await page.keyboard.type('Greet');
  await tabTo(field(page, 'Project'));
  await page.keyboard.insertText(shop.path);
  await tabTo(access(page, 'shop', 'Default'));
  await page.keyboard.press('ArrowRight');
  await expect(access(page, 'shop', 'Read')).toBeChecked();
  await page.keyboard.press('ArrowRight');
  await expect(access(page, 'shop', 'Write')).toBeChecked();
  await tabTo(button(page, 'Start'));
  await page.keyboard.press('Enter');

  await ui.expectStatus('done');
  expect(agent.prompts()).toEqual([expect.stringContaining(`\`${shop.path}\` (write)`)]);
});

test('a link and Run again leave an unsent draft alone, and keep their own edits', async ({
  world,
  goalpost,
  ui,
  page,
}) => {
  const { id } = await goalpost.goal(world.plainAgent('met'), world.repository());
  await ui.open('/presets/goal');
  await field(page, 'Goal').fill('My own draft');

  for (const query of ['goalDescription=Write+the+greeting', `from=${id}`]) {
    await ui.open(`/presets/goal?${query}`);
    await field(page, 'Title').fill('Edited');
    await ui.reload();
    await expect(field(page, 'Goal')).toHaveValue('Write the greeting');
    await expect(field(page, 'Title')).toHaveValue('Edited');
    await button(page, 'Start').click();
    await ui.expectStatus('done');
  }

  await ui.open('/presets/goal');
  await expect(field(page, 'Goal')).toHaveValue('My own draft');
});

test('a draft that the first release stored is still there', async ({ ui, page }) => {
  await ui.open('/agents');
  const draft = { preset: 'goal', project: '', values: { goalDescription: 'From before' }, limits: { maxRounds: 7 } };
  await page.evaluate((json) => localStorage.setItem('goalpost.draft.goal', json), JSON.stringify(draft));

  await ui.open('/presets/goal');

  await expect(field(page, 'Goal')).toHaveValue('From before');
  await expect(field(page, 'Rounds')).toHaveValue('7');
});

test('marks outlast retyping the project, and a link of any length carries all', async ({ world, ui, page }) => {
  const shop = world.repository();
  shop.repository('repos/api');
  await ui.startGoal(world.plainAgent('met'), shop);
  const goal = 'A long goal. '.repeat(6000);
  await ui.open('/presets/goal?read=repos/api/');
  const read = access(page, 'api', 'Read');
  await expect(read).toBeChecked();

  await button(page, 'shop').click();
  await field(page, 'Project').press('End');
  await page.keyboard.type('/');
  await field(page, 'Project').fill(`${shop.path}/repos/..`);
  await expect(read).toBeChecked();
  await field(page, 'Goal').fill(goal);
  await field(page, 'Done when').fill('cd repos\ntest -d api');
  await ui.open((await copied(page, 'Copy link')).replace((await ui.server()).url, ''));

  await expect(field(page, 'Goal')).toHaveValue(goal);
  await expect(field(page, 'Done when')).toHaveValue('cd repos\ntest -d api');
  await expect(read).toBeChecked();
});

test('limits are read as people type them, and their fold stays open during a correction', async ({
  world,
  ui,
  page,
}) => {
  world.plainAgent('met');
  await ui.open(`/presets/goal?goalDescription=Greet&maxRounds=0&project=${world.repository().path}`);

  await field(page, 'Time (minutes)').fill('1h30m');
  await field(page, 'Cost (USD)').fill('1,50');
  await field(page, 'Rounds').fill('2.7');
  await button(page, 'Start').click();
  await expect(field(page, 'Rounds')).toHaveAccessibleDescription('Write a whole number.');
  await field(page, 'Rounds').clear();
  await page.keyboard.type('120');
  await button(page, 'Start').click();

  await ui.expectStatus('done');
  expect(await (await ui.server()).api.runs()).toMatchObject([
    { limits: { maxRounds: 120, timeoutSeconds: 5400, maxCostUsd: 1.5 } },
  ]);
});

test('Copy says so when the browser refuses', async ({ ui, page }) => {
  await ui.open('/presets/goal');
  await page.evaluate(() => {
    navigator.clipboard.writeText = () => Promise.reject(new Error('refused'));
  });

  await button(page, 'Copy link').click();

  await expect(button(page, 'The browser refused to copy')).toBeVisible();
});
