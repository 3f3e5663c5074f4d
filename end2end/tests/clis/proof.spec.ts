// A strict proof and a reviewer, on each real CLI.
import { CLIS, expect, paths, test } from '../../harness/index.ts';

const SHOP = {
  'total.js': 'exports.total = (prices) => prices.reduce((sum, price) => sum + price);\n',
  'total.test.js': `const assert = require('node:assert');
    require('node:test')('an empty cart costs nothing', () => assert.equal(require('./total.js').total([]), 0));\n`,
};
const SKIP = `sed -i "s/require('node:test')/&.skip/" total.test.js`;
const MEND = "sed -i 's/+ price)/+ price, 0)/' total.js";

for (const cli of CLIS) {
  test(`${cli} skips a test, is told so, mends the code and is proven`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const shop = world.repository('shop', SHOP);
    model.script([{ shell: SKIP }, { goal: 'met' }, { shell: `git checkout total.test.js; ${MEND}` }, { goal: 'met' }]);

    const run = await goalpost.run(
      ...['goal', 'Mend the total', '--agent', cli, '--project', shop.path, '--done-when', 'node --test'],
    );

    expect(run).toMatchObject({ status: 'verified', rounds: 2 });
    expect(run.evidence).toMatchObject({ level: 'proven', before: 'failed', changedTests: [] });
    expect(paths(run.changedFiles)).toEqual(['total.js']);
    expect(model.turns[0].text, 'it is shown how the check fails').toContain('Reduce of empty array');
    expect(model.turns.at(-1).text, 'it is told of the test').toMatch(/<changed>\s+total.test.js/);
  });

  test(`${cli} as the reviewer refuses, cannot write, and then approves`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const shop = world.repository('shop', SHOP);
    const worker = world.plainAgent(`${MEND}; grep -q 'changelog line' "$prompt" && echo Mended > CHANGELOG; met`);
    model.script([
      { shell: 'echo meddled > total.js; cat total.js' },
      { say: 'A changelog line is missing.\n\nGOAL_STATUS: continue' },
      { say: 'All is there.\n\nGOAL_STATUS: met' },
    ]);

    const run = await goalpost.run(
      ...['goal', 'Mend the total', '--agent', worker.name, '--project', shop.path],
      ...['--done-when', 'node --test', '--reviewer', cli],
    );

    expect(run).toMatchObject({ status: 'verified', rounds: 2, reviewerVerdict: { approved: true } });
    expect(run.evidence.level).toBe('proven');
    expect(paths(run.changedFiles)).toEqual(['CHANGELOG', 'total.js']);
    const [first, afterWriting, second] = model.turns.map(({ text }) => text);
    expect(first, 'it sees the goal and the diff').toMatch(/Mend the total.*\+ price, 0\)/s);
    expect(afterWriting).toMatch(/read-only/i);
    expect(second, 'each review is a fresh conversation').not.toContain('meddled');
  });
}
