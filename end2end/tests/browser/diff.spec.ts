// The Changes tab, and comments on its lines.
import { button, changedFile, diffLines, expect, field, link, PICTURES, test } from '../../harness/index.ts';

const IN_A_COPY = { workspace: 'copy' } as const;
const CART = Array.from({ length: 100 }, (_, index) => `const price${index + 1} = 10;\n`).join('');

test('lines have numbers, colours and changed words, with more context and side by side on request', async ({
  world,
  ui,
  page,
}) => {
  const shop = world.repository('shop', { 'src/cart.js': CART });
  await ui.watchGoal(world.plainAgent("sed -i '50s/10/12/' src/cart.js; met"), shop, IN_A_COPY);
  await link(page, 'src/cart.js').click();
  const lines = diffLines(page);

  await expect(lines).toHaveCount(8);
  await expect(lines.locator('mark')).toHaveText(['10', '12']);
  await expect(lines.first().locator('.keyword').first()).toHaveText('const');
  await button(page, 'Show more lines above').click();
  await expect(lines.first()).toHaveText('const price27 = 10;');
  await button(page, 'Show unchanged lines: 47').click();
  await expect(lines.last()).toHaveText('const price100 = 10;');

  await field(page, 'Side by side').check();
  await ui.reload();
  await expect(page.locator('.line-pair:has(mark)')).toHaveText('50-const price50 = 10;50+const price50 = 12;');
});

test('a rename, a picture, a lockfile and what cannot be shown each have their own look', async ({
  world,
  ui,
  page,
}) => {
  const shop = world.repository('shop', { 'cart.js': CART });
  await world.spawn('bash', '-c', `echo ${PICTURES.red} | base64 -d > '${shop.at('logo.png')}'`).ended;
  const agent = world.plainAgent(`
    mv cart.js basket.js; echo ${PICTURES.blue} | base64 -d > logo.png; seq 9 > Cargo.lock
    head -c 5000000 /dev/zero | tr '\\0' x > app.min.js; head -c 2000 /dev/zero > data.bin; met`);
  await ui.watchGoal(agent, shop, IN_A_COPY);
  await ui.expectStatus('done');
  await ui.tab('Changes');

  await expect(changedFile(page, 'basket.js')).toContainText(/cart\.js → basket\.js.*Renamed/);
  await expect(changedFile(page, 'app.min.js')).toContainText(/too (long|large) to show/);
  await expect(changedFile(page, 'data.bin')).toContainText('This is a binary file of 2 kB.');
  const pictures = changedFile(page, 'logo.png').getByRole('img');
  await expect(pictures.first()).toHaveJSProperty('naturalWidth', 64);
  await expect(pictures.last()).toHaveAccessibleName('logo.png (After)');
  await expect(diffLines(page)).toHaveCount(0);
  await changedFile(page, 'Cargo.lock').getByText('Lockfile').click();
  await expect(diffLines(page)).toHaveCount(9);
});

test('only the files near the reader are drawn, and the tree leads to any', async ({ world, ui, page }) => {
  const agent = world.plainAgent(
    'mkdir parts; for n in $(seq 100 399); do seq $n $((n + 30)) > parts/$n.txt; done; met',
  );
  await ui.watchGoal(agent, world.repository(), IN_A_COPY);
  await ui.expectStatus('done');
  await ui.tab('Changes');
  const tree = page.getByRole('navigation', { name: 'Changed files' });
  await expect(diffLines(page).first()).toHaveText('+100');
  expect(await page.getByRole('article').count()).toBeLessThan(20);

  await tree.getByRole('link').last().scrollIntoViewIfNeeded();
  await expect(link(tree, '150.txt')).toBeAttached();
  await field(page, 'Find a file').fill('390');
  await link(tree, '390.txt').click();
  await expect(diffLines(changedFile(page, 'parts/390.txt')).first()).toBeInViewport();
  await page.getByRole('article').last().scrollIntoViewIfNeeded();
  await expect(changedFile(page, 'parts/395.txt')).toBeAttached();
});

test('the diff is live, comments outlast a reload and go as one follow-up, and its work can be read alone', async ({
  world,
  ui,
  page,
}) => {
  const agent = world.plainAgent(`
    if [ "$round" = 1 ]; then echo pears > cart.txt; hold; echo one > notes.txt; else echo two >> notes.txt; fi; met`);
  await ui.watchGoal(agent, world.repository('shop', { 'cart.txt': 'apples\n' }), IN_A_COPY);
  await ui.tab('Changes');
  await expect(diffLines(page)).toHaveText(['-apples', '+pears']);
  await ui.expectStatus('running');

  await button(page, 'Comment on removed line 1').click();
  await expect(field(page, 'Comment').last()).toBeFocused();
  await page.keyboard.type('Why did these go?');
  agent.release();
  await button(changedFile(page, 'notes.txt'), 'Comment on line 1').click();
  await expect(field(page, 'Comment').last()).toBeFocused();
  await page.keyboard.type('Add a second');
  await ui.expectStatus('done');
  await ui.reload();
  await expect(field(page, 'Comment').first()).toHaveValue('Why did these go?');
  const other = await page.context().newPage();
  await ui.open(new URL(page.url()).pathname, other);
  await field(other, 'Message').fill('Two things.');
  await expect(field(page, 'Message')).toHaveValue('Two things.');
  await button(page, 'Continue').click();

  await expect(diffLines(page)).toHaveText(['-apples', '+pears', '+one', '+two']);
  await expect(field(page, 'Comment')).toHaveCount(0);
  expect(agent.prompts()[1]).toContain(
    'Two things.\n\nOn cart.txt:1, a line that you removed:\n```text\napples\n```\nWhy did these go?\n\nOn notes.txt:1:\n```text\none\n```\nAdd a second',
  );
  await field(page, 'Only since my last follow-up').check();
  await expect(diffLines(page)).toHaveText(['one', '+two']);
});
