// From a form to a real agent changing a real repository.
import {
  access,
  button,
  expect,
  field,
  link,
  listing,
  publish,
  row,
  section,
  skillFile,
  test,
} from '../../harness/index.ts';

for (const cli of ['claude', 'gemini'] as const) {
  test(`${cli} works on a goal from the form, and the run outlives a reload and a restart`, async ({
    world,
    model,
    ui,
    page,
    expectedInConsole,
  }) => {
    world.install(cli);
    const shop = world.repository();
    const seen = Promise.withResolvers<void>();
    model.answer(async () => {
      if (model.turns.length === 1) return { shell: 'echo hello > hello.txt' };
      await seen.promise;
      return { goal: 'met' };
    });
    const transcript = page.getByRole('log');

    await ui.open('/');
    await link(page, 'All options').click();
    await expect(page.getByRole('heading', { name: 'Goal', level: 1 })).toBeVisible();
    await field(page, 'Goal').fill('Write the greeting');
    await field(page, 'Project').fill(shop.path);
    await access(page, 'shop', 'Write').check();
    await field(page, 'Agent').selectOption(cli);
    await button(page, 'Start').click();

    await expect(transcript).toContainText('echo hello > hello.txt');
    await ui.expectStatus('running');
    await ui.tab('Transcript');
    await ui.reload();
    await expect(transcript).toContainText('echo hello > hello.txt');
    seen.resolve();
    await ui.expectStatus('done');
    await expect(transcript).toContainText('Finished.');
    expect(shop.has('hello.txt')).toBe(false);
    await ui.keep();
    expect(shop.read('hello.txt')).toBe('hello\n');

    expectedInConsole.push(/net::ERR_/);
    await ui.restart();
    await ui.open('/runs');
    await page.getByRole('link', { name: 'Write the greeting' }).click();
    await ui.expectStatus('done');
    await expect(page.getByRole('region', { name: 'Answer' })).toContainText('Finished.');
  });
}

test("a catalog's preset and its skill are installed, and a real CLI's work is proven and kept", async ({
  world,
  model,
  site,
  ui,
  page,
}) => {
  world.install('claude');
  publish(world, 'birds/skills', { 'skills/gather/SKILL.md': skillFile('gather', 'Count the herons first.') });
  const catalog = site.catalog(listing('survey', '1.0.0', 'birds/skills'));
  const shop = world.repository('shop', { 'count.txt': '0\n' });
  model.script([{ shell: 'echo 9 > count.txt' }], { say: 'There are nine herons.' });
  const offer = page.getByRole('region', { name: 'Add a preset' });

  await ui.open('/presets');
  await field(page, 'Address of the catalog').fill(catalog);
  expect(site.requests).toEqual([]);
  await button(page, 'Browse').click();
  await button(row(page, 'survey'), 'Look').click();
  await expect(offer).toContainText('All about survey.');
  await expect(row(offer, 'gather')).toContainText('Used by: Look');
  await expect(row(offer, 'git')).toContainText('git --version');
  await button(offer, 'Install').click();
  await link(offer, 'Use').click();

  await field(page, 'Topic').fill('the estuary');
  await field(page, 'Project').fill(shop.path);
  await access(page, 'shop', 'Write').check();
  await field(page, 'Done when').fill('grep 9 count.txt');
  await link(page, 'Install').click();
  await button(page, 'Install').click();
  await button(page, 'Start').click();

  await expect(page.getByRole('region', { name: 'Answer' })).toContainText('There are nine herons.');
  await ui.expectStatus('verified');
  await expect(section(page, 'Evidence').locator('.level')).toContainText('Proven');
  await ui.keep();
  expect(shop.read('count.txt')).toBe('9\n');
  expect(model.turns[0].text).toContain('Count the herons first.');
  expect(model.turns[0].text).toContain('the estuary');
});
