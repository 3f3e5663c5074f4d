// Attempts and numbers, from the form to the keep.
import { button, expect, field, link, shelf, test } from '../../harness/index.ts';

const PROJECT = {
  'src/price.sh': 'price() { echo 10; }\n',
  'tests/run.sh':
    'for file in src/*.sh tests/*_test.sh; do . ./$file; done; echo "1..$(ls tests/*_test.sh | wc -l)"; [ -z "$failed" ]\n',
  'tests/old_test.sh':
    'is() { if [ "$2" = "$3" ]; then echo "ok - $1"; else echo "not ok - $1"; failed=1; fi; }; is old 1 1\n',
};

function work(price: string, title: string, call: string, expected: number): string {
  return `echo 'price() { ${price}; }' > src/price.sh; echo 'is "${title}" $(${call}) ${expected}' > tests/price_test.sh; met`;
}

test('attempts are started from the form, end in one row, and another can be picked and kept', async ({
  world,
  ui,
  page,
}) => {
  const shop = world.repository('shop', PROJECT);
  const hasty = world.plainAgent(work('echo 5', 'one costs five', 'price 1', 5));
  const careful = world.plainAgent(work('echo $((5 * $1))', 'none is free', 'price 0', 0));
  await ui.open(
    `/presets/goal?goalDescription=Halve&project=${shop.path}&agent=${hasty.name}&doneWhen=sh+tests/run.sh`,
  );
  await page.getByText('Further attempts').click();
  await button(page, careful.name).click();
  await button(page, 'Start').click();

  await expect(page.getByText(`Attempt 2, by ${careful.name}, is the result. It does best in`)).toBeVisible();
  await link(page, 'Compare them').click();
  await expect(page.getByRole('row', { name: 'none is free' })).toHaveText(/Fails.*Wrote it/s);
  await expect(page.locator('.disputed-test')).toContainText('is "none is free"');
  await expect(page.locator('.diffs-side-by-side > div')).toHaveText([/echo 5;/, /5 \* \$1/]);
  await button(page, 'Pick this one').click();
  await expect(page.getByText('You picked it.')).toBeVisible();

  await ui.open('/');
  await expect(shelf(page, 'Ready to review')).toHaveText([/Proven.*2 attempts/s]);
  await button(page, 'Keep').click();
  await expect.poll(() => shop.read('src/price.sh')).toBe('price() { echo 5; }\n');
  await ui.open('/agents');
  await expect(page.getByRole('row', { name: hasty.name })).toHaveText(/Too few runs to tell(\s*1 of 1){3}/);
});

test('a number is asked for by its preset, plotted on the page, and told in the inbox', async ({ world, ui, page }) => {
  const shop = world.repository('shop', { 'cost.txt': '10 ms\n' });
  world.plainAgent('case $round in 1) echo 6 ms;; 2) echo 15 ms;; *) echo 4 ms;; esac > cost.txt; met');
  await ui.open(`/presets/improve?goalDescription=Faster&project=${shop.path}&doneWhen=true`);
  await page.locator('#metric').fill('cat cost.txt');
  await field(page, 'Target').fill('50%');
  await button(page, 'Start').click();

  await ui.expectStatus('verified');
  await expect(page.getByRole('img', { name: '10 ms → 4 ms (2.5×)' }).locator('.mark')).toHaveCount(4);
  await ui.open('/');
  await expect(shelf(page, 'Ready to review')).toHaveText([/Proven.*10 ms → 4 ms \(2\.5×\)/]);
});
