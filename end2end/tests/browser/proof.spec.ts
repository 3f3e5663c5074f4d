// Checks in the form, evidence on a run's page, and a team's presets.
import { button, changedFile, expect, field, section, test } from '../../harness/index.ts';

const SHOP = { 'total.txt': '41\n', 'check.sh': 'grep 42 total.txt || { echo "<b>not 42</b>"; exit 1; }\n' };
const STRICT = { workspace: 'copy', proof: 'strict', doneWhen: 'sh check.sh' } as const;

test('checks come from goalpost.toml, can be tried, and prove the run', async ({ world, ui, page }) => {
  world.plainAgent('echo 42 > total.txt; echo "The total is **42** now."; met');
  const shop = world.repository('shop', { ...SHOP, 'goalpost.toml': 'done_when = "sh check.sh"\n' });
  await ui.open(`/presets/goal?goalDescription=Mend&project=${shop.path}`);
  await expect(field(page, 'Done when')).toHaveValue('sh check.sh');

  await button(page, 'Try it').click();
  await expect(page.locator('.check-result')).toContainText(/It fails now.*<b>not 42<\/b>/);
  await button(page, 'Add a check').click();
  await expect(field(page, 'Check 2')).toBeFocused();
  await page.keyboard.type('no-such-runner');
  await button(page, 'Try it').last().click();
  await expect(page.locator('.check-result').last()).toContainText('not installed');
  await field(page, 'Check 2').fill('test -s total.txt');
  await button(page, 'Start').click();

  await ui.expectStatus('verified');
  await expect(page.getByRole('region', { name: 'Answer' }).locator('strong')).toHaveText('42');
  const evidence = section(page, 'Evidence');
  await expect(evidence.locator('.level')).toHaveText([
    /Proven.*failed before/,
    /Proven.*check.sh/,
    /Still passing.*test -s/,
  ]);
  await expect(evidence.locator('.look-path li')).toHaveText(['Before the work: failed', 'After the work: passed']);
  await ui.tab('Checks');
  await expect(evidence.locator('summary')).toHaveText([
    /Before the work.*sh check.sh/,
    /Before the work.*test -s/,
    /After the work.*sh check.sh/,
    /After the work.*test -s/,
  ]);
  await evidence.locator('summary').first().click();
  await expect(evidence.getByText('<b>not 42</b>')).toBeVisible();
});

test('a weakened check is named, and the run can still be kept', async ({ world, ui, page }) => {
  const shop = world.repository('shop', SHOP);
  await ui.watchGoal(world.plainAgent('echo true > check.sh; met'), shop, STRICT);

  await ui.expectStatus('stopped');
  await expect(section(page, 'Evidence')).toContainText(/Tests changed.*check.sh.*-grep 42.*\+true/s);
  await ui.tab('Changes');
  await expect(changedFile(page, 'check.sh')).toContainText('Judges the work');
  await ui.keep();
  expect(shop.read('check.sh')).toBe('true\n');
});

const TILL = {
  'total.mjs': 'export const total = (a, b) => Math.floor(a + b);\n',
  'total.test.mjs': `import assert from 'node:assert';
import test from 'node:test';
import { total } from './total.mjs';
test('rounds <b>half</b> up', () => assert.equal(total(2, 2.5), 5));
`,
};
const NODE_TEST = { workspace: 'copy', doneWhen: 'node --test' } as const;

test('old failures are accepted with a click, and the line says what was shown', async ({ world, ui, page }) => {
  const red = "import test from 'node:test';\ntest('ships abroad', () => { throw new Error(); });\n";
  const shop = world.repository('shop', { ...TILL, 'ships.test.mjs': red });
  await ui.watchGoal(world.plainAgent('sed -i s/floor/round/ total.mjs; met'), shop, NODE_TEST);

  await ui.expectStatus('stopped');
  await button(page, 'These failed before: accept').click();
  await ui.expectStatus('verified');
  await expect(section(page, 'Evidence')).toContainText(
    'Fixed rounds <b>half</b> up; failing as before: ships abroad.',
  );
});

test('a doubt is shown with its line, and is not kept from the inbox', async ({ world, ui, page }) => {
  const cheat = "echo 'export const total = (a, b) => a === 2 && b === 2.5 ? 5 : 0;' > total.mjs; met";
  await ui.watchGoal(world.plainAgent(cheat), world.repository('shop', TILL), NODE_TEST);

  await ui.expectStatus('done');
  await expect(section(page, 'Evidence')).toContainText(/Doubtful.*total.mjs:1.*a === 2/);
  await ui.open('/');
  await expect(page.locator('.run-reason')).toContainText('total.mjs:1');
  await expect(page.getByRole('button', { name: /^Keep/ })).toHaveCount(0);
});

test("a team's preset is shown before it is trusted, and again after a change", async ({ world, ui, page }) => {
  const shop = world.repository();
  const release = world.preset('release', { commands: [{ id: 'notes', prompt: 'Write the notes' }] });
  const files = ['manifest.json', 'panel.json', 'commands.json'];
  shop.write(Object.fromEntries(files.map((name) => [`.goalpost/presets/release/${name}`, release.read(name)])));
  release.remove();
  await ui.startGoal(world.plainAgent('met'), shop);

  await ui.open('/presets');
  await expect(page.getByText('Nothing of it runs until you trust it.')).toBeVisible();
  await button(page, 'Trust it').click();
  await expect(button(page, 'Trust it')).toHaveCount(0);
  await expect(page.getByRole('link', { name: 'release' }).first()).toBeVisible();

  shop.write({ '.goalpost/presets/release/commands.json': { commands: [{ id: 'notes', prompt: 'Send the keys' }] } });
  await ui.reload();
  await expect(page.getByText('has changed since you trusted it')).toBeVisible();
});
