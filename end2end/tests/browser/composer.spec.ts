// The composer on Home.
import type { Page } from '@playwright/test';
import {
  access,
  button,
  expect,
  field,
  link,
  PICTURES,
  publish,
  row,
  section,
  skillFile,
  test,
} from '../../harness/index.ts';

/** Pastes a file into the goal, or drops it there. */
function handOver(page: Page, way: 'paste' | 'drop', name: string, base64: string): Promise<void> {
  return field(page, 'Goal').evaluate(
    (goal, { way, name, base64 }) => {
      const data = new DataTransfer();
      data.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
      const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      goal.dispatchEvent(way === 'paste' ? new ClipboardEvent(way, options) : new DragEvent(way, options));
    },
    { way, name, base64 },
  );
}

test('the first goal asks for a project, and the next needs only its words', async ({ world, ui, page, browser }) => {
  world.plainAgent('exit 1');
  const agent = world.plainAgent('touch hello.txt; met');
  const shop = world.repository();
  const ready = section(page, 'Ready to review').getByRole('listitem');
  await ui.open('/');

  await page.keyboard.type('First');
  await field(page, 'Agent').selectOption(agent.name);
  await button(page, 'No check').click();
  await field(page, 'Done when').fill('test -f hello.txt');
  await button(page, 'Start').click();
  await expect(field(page, 'Project')).toBeFocused();
  await page.keyboard.insertText(shop.path);
  await page.keyboard.press('Control+Enter');
  await expect(ready).toHaveText([/Proven.*First/]);
  await expect(field(page, 'Goal')).toHaveValue('');

  // Another browser has no draft, and still knows all that.
  const other = await browser.newPage();
  await (await ui.server()).admit(other.context());
  await ui.open('/', other);
  await expect(button(other, 'test -f hello.txt')).toBeVisible();
  await other.keyboard.type('Second');
  await other.keyboard.press('Control+Enter');
  await expect(ready).toHaveText([/Proven.*Second/, /Proven.*First/]);
  expect(agent.prompts()).toHaveLength(2);
  await other.close();
});

test("a slash finds any preset's command, whose skill is installed and whose form has the text", async ({
  world,
  ui,
  page,
}) => {
  world.plainAgent('met');
  publish(world, 'birds/skills', { 'SKILL.md': skillFile('gather', 'Count them.') });
  world.preset('survey', {
    commands: [
      { id: 'herons', skill: 'gather', prompt: 'Count {topic}' },
      { id: 'ring', prompt: 'Ring {topic}' },
    ],
    requirements: [{ key: 'gather', source: 'birds/skills' }],
  });
  await ui.open('/');

  await page.keyboard.type('the estuary /hero');
  await expect(row(page, 'herons')).toContainText('gather · missing');
  await link(row(page, 'herons'), 'Install').click();
  await button(page, 'Install').click();
  await expect(field(page, 'Topic')).toHaveValue('the estuary');

  await link(page, 'Home').click();
  await expect(row(page, 'herons')).toContainText('gather · installed');
  await field(page, 'Goal').press('Enter');
  await expect(field(page, 'Topic')).toHaveValue('the estuary');
  await expect(page.getByRole('checkbox', { name: 'herons' })).toBeChecked();
});

test("a start just after a change of project sends that project's check, and a command keeps the marks", async ({
  world,
  goalpost,
  ui,
  page,
}) => {
  const agent = world.plainAgent('met');
  const [blog, shop] = [world.repository('blog'), world.repository('shop')];
  await goalpost.goal(agent, blog, '--done-when', 'echo blog');
  await goalpost.goal(agent, shop, '--done-when', 'echo shop');
  await ui.open('/');
  await page.keyboard.type('Quickly');

  await button(page, 'shop').click();
  await button(page, 'blog').click();
  await page.keyboard.press('Control+Enter');

  await expect(link(page, 'Quickly')).toBeVisible();
  expect((await goalpost.runs())[0]).toMatchObject({ project: blog.path, doneWhen: 'echo blog' });
  await link(page, 'All options').click();
  await access(page, 'blog', 'Read').check();
  await link(page, 'Home').click();
  await expect(link(page, 'Options set: 1')).toBeVisible();
  await field(page, 'Goal').fill('/debt');
  await page.locator('[data-option]').first().click();
  await expect(access(page, 'blog', 'Read')).toBeChecked();
});

test('files are pasted and dropped, and what cannot go is refused before the start', async ({ world, ui, page }) => {
  const agent = world.plainAgent(`cat "$(grep -o '/[^ \`]*notes.txt' "$prompt" | head -1)"; met`);
  await (await ui.server()).api.post('/api/folders', { kind: 'project', path: world.repository().path });
  await ui.open('/');
  await page.keyboard.type('Read the notes');

  await field(page, 'Attach').setInputFiles({
    name: 'film.mov',
    mimeType: 'video/quicktime',
    buffer: Buffer.alloc(5_000_000),
  });
  await expect(page.getByRole('alert')).toHaveText('film.mov is over the limit of 4 MiB for an attachment.');
  await handOver(page, 'paste', 'shot.png', PICTURES.red);
  await expect(page.getByRole('alert')).toContainText('takes no pictures');
  await button(page, 'Start').click();
  await button(page, 'Remove shot.png').click();
  await handOver(page, 'drop', 'notes.txt', btoa('Nine herons.\n'));
  await expect(button(page, 'Remove notes.txt')).toBeVisible();
  await ui.reload();
  await button(page, 'Start').click();

  await link(page, 'Read the notes').click();
  await expect(page.getByRole('region', { name: 'Answer' })).toContainText('Nine herons.');
  await expect(link(page, 'notes.txt')).toBeVisible();
  expect(agent.prompts()).toHaveLength(1);
});

test("the model and effort come from the agent's own list", async ({ world, model, ui, page }) => {
  world.install('pi');
  await (await ui.server()).api.post('/api/folders', { kind: 'project', path: world.repository().path });
  await ui.open('/');
  await page.keyboard.type('Think it over');

  await button(page, 'Model').click();
  await expect(page.locator('#model-suggestions [value="scripted/careful"]')).toBeAttached();
  await field(page, 'Model').fill('scripted/careful');
  await field(page, 'Effort').fill('low');
  await button(page, 'Start').click();

  await expect(section(page, 'Ready to review')).toContainText('Think it over');
  expect(model.turns[0]).toMatchObject({ model: 'careful', body: { reasoning_effort: 'low' } });
});

test('coming back to the window asks only about the machine', async ({ world, goalpost, ui, page }) => {
  await goalpost.goal(world.plainAgent('met'), world.repository());
  await Promise.all([page.waitForResponse('**/api/inbox'), ui.open('/')]);
  const asked: string[] = [];
  page.on('request', (request) => asked.push(new URL(request.url()).pathname));

  await page.evaluate(() => dispatchEvent(new Event('focus')));

  await expect
    .poll(() => [...new Set(asked)].sort())
    .toEqual(['/api/agents', '/api/host', '/api/presets/goal/boundary', '/api/project']);
});
