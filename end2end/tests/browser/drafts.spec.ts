// Answers that outlive the page, and starting from the keyboard.
import { symlinkSync } from 'node:fs';
import type { Locator, Page } from '@playwright/test';
import { access, button, expect, field, GOALPOST, test } from '../../harness/index.ts';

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
  await tabTo(page.getByRole('link', { name: 'Write a goal' }));
  await page.keyboard.press('Enter');
  await tabTo(field(page, 'Goal'));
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
