// Text from users, agents, packages and skills stays text.
import type { Page } from '@playwright/test';
import { button, expect, field, link, publish, section, test } from '../../harness/index.ts';

const MARKUP = `</script></textarea></title><!--"'><img data-planted src=x onerror=alert(1)><script>alert(1)</script>`;

function markdown(site: string): string {
  return `Before ${MARKUP}\n\n[click](javascript:alert(1)) ![pixel](${site}/pixel.png)\n\n<iframe data-planted src="${site}/frame"></iframe>\n`;
}

/** A script that the policy blocks would show in the console, which fails the test too. */
async function expectOnlyText(page: Page): Promise<void> {
  await expect(page.getByRole('main')).toContainText('<script>alert(1)</script>');
  await expect(page.locator('[data-planted], main :is(img, script, iframe), [href^="javascript:" i]')).toHaveCount(0);
}

test("a user's and an agent's, as it streams in and as the server renders it", async ({ world, site, ui, page }) => {
  const reply = markdown(site.url);
  world.acpAgent([{ think: MARKUP }, { toolOutput: MARKUP }, { raw: MARKUP }, { say: `${reply}\nGOAL_STATUS: met` }]);
  const shop = world.repository('<img data-planted>');

  await ui.open(`/presets/goal?${new URLSearchParams({ goalDescription: MARKUP, title: MARKUP, project: shop.path })}`);
  await expect(field(page, 'Goal')).toHaveValue(MARKUP);
  await expect(field(page, 'Title')).toHaveValue(MARKUP);
  await expect(section(page, 'Preview')).toContainText(MARKUP);
  await expectOnlyText(page);
  await field(page, 'Done when').fill(`echo '<img data-planted>' | tee '<img data-planted>.txt'`);
  await button(page, 'Start').click();
  await ui.expectStatus('done');
  await expectOnlyText(page);
  await ui.tab('Transcript');
  await expect(page.getByRole('log')).toContainText('click pixel');
  await expectOnlyText(page);

  await ui.reload();
  await expect(page).toHaveTitle(`Done: ${MARKUP} · Goalpost`);
  await expectOnlyText(page);
  for (const path of ['/', '/runs', `/runs?${new URLSearchParams({ search: MARKUP })}`]) {
    await ui.open(path);
    await expectOnlyText(page);
  }
  expect(site.requests).toEqual([]);
});

test("code, a file's name, a comment and an attachment", async ({ world, ui, page }) => {
  const name = '<img data-planted>.html';
  const agent = world.plainAgent(`cp page.txt '${name}'; met`);
  await ui.watchGoal(agent, world.repository('shop', { 'page.txt': `${MARKUP}\n` }), { workspace: 'copy' });
  await ui.tab('Changes');
  await button(page, 'Comment on line 1').click();
  await field(page, 'Comment').fill(MARKUP);
  const buffer = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>');
  await field(page, 'Attach').setInputFiles({ name: 'sly.svg', mimeType: 'image/svg+xml', buffer });
  await expectOnlyText(page);
  await button(page, 'Continue').click();

  await ui.tab('Transcript');
  const address = await link(page, 'sly.svg').getAttribute('href');
  await expectOnlyText(page);
  expect(agent.prompts()[1]).toContain(`On ${name}:1:\n\`\`\`text\n${MARKUP}\n\`\`\`\n${MARKUP}`);
  const { headers } = await (await ui.server()).api.get(String(address));
  expect(headers).toMatchObject({ 'content-type': 'application/octet-stream', 'x-content-type-options': 'nosniff' });
});

test("a package's and a skill's", async ({ world, site, ui, page }) => {
  world.plainAgent('met');
  const skill = `---\nname: gather\ndescription: ${JSON.stringify(MARKUP)}\n---\n${markdown(site.url)}`;
  publish(world, 'birds/skills', { 'SKILL.md': skill, '<img data-planted>.sh': '' });
  const fields = [
    { id: 'topic', renderer: 'multiline-text', label: MARKUP, hint: MARKUP, placeholder: MARKUP },
    { id: 'pick', renderer: 'radio-group', label: 'Pick', componentProps: { options: [MARKUP] } },
  ];
  const commands = [{ id: 'look', label: MARKUP, description: MARKUP, skill: 'gather', prompt: MARKUP }];
  world.preset('sly', {
    commands,
    requirements: [{ key: 'gather', source: 'birds/skills' }],
    files: {
      'manifest.json': { taskPresetId: 'sly', displayName: MARKUP, description: MARKUP, icon: MARKUP },
      'panel.json': { submitLabel: MARKUP, sections: [{ id: 'main', title: MARKUP, fields }] },
      'commands.json': { version: '1.1', docs: { baseUrl: 'javascript:alert(1)' }, commands },
      'store-page/index.en-US.md': markdown(site.url),
    },
  });

  for (const path of ['/', '/presets', '/presets/sly/about', '/presets/sly']) {
    await ui.open(path);
    await expectOnlyText(page);
  }
  await link(page, 'Install').click();
  await expect(page.getByRole('article')).toContainText(skill);
  await expectOnlyText(page);
  await button(page, 'Install').click();
  await expect(section(page, 'Requirements')).toContainText('Installed');
  await ui.open('/skills');
  await expectOnlyText(page);
  expect(site.requests).toEqual([]);
});

test('the content security policy allows nothing inline and no other site', async ({ server }) => {
  const policyOf = async (path: string) => String((await server.api.get(path)).headers['content-security-policy']);

  const policy = await policyOf('/presets/goal');

  for (const rule of ['default-src', 'base-uri', 'frame-ancestors']) expect(policy).toContain(`${rule} 'none'`);
  const sources = policy.split(';').flatMap((rule) => rule.trim().split(/\s+/).slice(1));
  expect(sources.filter((source) => !/^'(none|self|wasm-unsafe-eval|nonce-[\w+/=-]{16,})'$/.test(source))).toEqual([]);
  expect(await policyOf('/presets/goal'), 'a nonce is used once').not.toBe(policy);
});

test('`return` cannot lead to another site', async ({ world, site, ui, page }) => {
  world.plainAgent('met');
  const source = world.root.folder('gather', { 'SKILL.md': 'Count the herons.' }).path;
  const { host } = new URL(site.url);

  for (const target of [site.url, `//${host}`, `/\\${host}`, `/\t/${host}`, `/.//${host}`, 'javascript:alert(1)']) {
    await ui.open(`/skills/install?${new URLSearchParams({ source, return: target })}`);
    await expect(link(page, 'Back'), target).toHaveAttribute('href', '/skills');
  }
  await button(page, 'Install').click();

  await expect(page).toHaveURL(`${(await ui.server()).url}/skills`);
  expect(site.requests).toEqual([]);
});
