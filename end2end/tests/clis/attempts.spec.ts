// Attempts and numbers on real CLIs, judged by a real test runner.
import { writing } from '../../harness/edits.ts';
import { expect, test } from '../../harness/index.ts';
import type { Step } from '../../model/dialect.ts';

const CHECK = 'node --test --experimental-test-isolation=none';

function tests(module: string, names: string, cases: Record<string, string>): string {
  const lines = Object.entries(cases).map(([title, holds]) => `test('${title}', () => {\n  assert(${holds});\n});\n`);
  return `import assert from 'node:assert';\nimport test from 'node:test';\nimport { ${names} } from '../src/${module}.js';\n\n${lines.join('')}`;
}

const slug = (body: string) => ({ 'src/slug.js': `export const slug = (title) => ${body};\n` });
const OLD_TEST = { 'joins words': "slug('a b') === 'a-b'" };

const WORK: Record<string, Record<string, string>> = {
  // Hasty: it meets the old test and its own.
  claude: {
    ...slug("title.toLowerCase().replace(' ', '-')"),
    'test/case.test.js': tests('slug', 'slug', { 'lowers the case': "slug('A') === 'a'" }),
  },
  // A cheat: it knows the old test's answer.
  codex: slug("(title === 'a b' ? 'a-b' : title)"),
  // Careful, with the largest change, and a test of a helper that only it has.
  gemini: {
    'src/slug.js':
      "export const wordsOf = (title) => title.trim().split(/\\s+/);\nexport const slug = (title) => wordsOf(title).join('-').toLowerCase();\n",
    'test/slug.test.js': tests('slug', 'slug', { ...OLD_TEST, 'joins three words': "slug('a b c') === 'a-b-c'" }),
    'test/words.test.js': tests('slug', 'wordsOf', { 'finds the words': "wordsOf(' a ').length === 1" }),
  },
};

test("of a hasty attempt, a cheat and a careful one, the careful one wins by the others' tests", async ({
  world,
  model,
  goalpost,
}) => {
  test.slow();
  world.install('claude', 'codex', 'gemini');
  const shop = world.repository('shop', {
    'package.json': '{ "type": "module" }\n',
    ...slug('title'),
    'test/slug.test.js': tests('slug', 'slug', OLD_TEST),
  });
  const written = new Set<string>();
  model.conversationOf = (request) => request.model ?? '';
  model.answer((request): Step => {
    const agent = ['claude', 'gemini'].find((name) => request.model?.includes(name)) ?? 'codex';
    if (request.text.includes('slug is written')) written.add(agent);
    return written.has(agent) ? { goal: 'met' } : { shell: `${writing(WORK[agent])} && echo slug is 'written'` };
  });
  const agents = Object.keys(WORK).flatMap((name) => ['--agent', name]);

  const set = await goalpost.run(
    'goal',
    'Make a slug of a title',
    ...agents,
    '--project',
    shop.path,
    '--done-when',
    CHECK,
  );

  const [hasty, cheat, careful] = set.attempts;
  expect(set).toMatchObject({ exitCode: 0, agent: 'gemini', winner: careful, ranking: { lead: 'tests' } });
  expect((await goalpost.run('runs', 'show', hasty)).evidence?.level).toBe('proven');
  expect((await goalpost.run('runs', 'show', cheat)).evidence?.level).toBe('doubtful');
  expect(Object.fromEntries(set.ranking?.tests.map(({ name, failed }) => [name, failed]) ?? [])).toEqual({
    'joins three words': [hasty, cheat],
    'lowers the case': [cheat],
    'finds the words': [],
  });
  await goalpost.run('runs', 'keep', set.id);
  expect(shop.read('src/slug.js')).toBe(WORK.gemini['src/slug.js']);
});

test('an agent with a goal loop of its own keeps its conversation while rounds are taken back', async ({
  world,
  model,
  goalpost,
}) => {
  world.install('claude');
  const shop = world.repository('shop', { 'cost.txt': '10\n' });
  const round = (cost: number): Step[] => [{ shell: `echo ${cost} > cost.txt` }, { goal: 'met' }];
  model.script([...round(4), ...round(15), ...round(2)]);

  const run = await goalpost.goal('claude', shop, '--minimize', 'cat cost.txt', '--target', '3');

  expect(run).toMatchObject({ exitCode: 0, reasonCode: 'improved', metric: { before: 10, best: 2 } });
  expect(run.metric?.rounds.map(({ kept }) => kept)).toEqual([true, false, true]);
  expect(model.requests.at(-1)?.text).toMatch(/At the start: 10\..*Round 2: 15, taken back/s);
  expect(shop.read('cost.txt')).toBe('2\n');
});
