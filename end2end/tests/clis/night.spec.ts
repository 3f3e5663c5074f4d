// A whole night on real CLIs, with all that can go wrong in it.
import { setTimeout } from 'node:timers/promises';
import { type Run, UNFINISHED } from '../../harness/contract.ts';
import { expect, GOALPOST, test } from '../../harness/index.ts';
import { Ntfy } from '../../harness/ntfy.ts';
import { processesIn } from '../../harness/processes.ts';
import type { Step } from '../../model/dialect.ts';
import type { ModelRequest } from '../../model/index.ts';

const MINUTE_MS = 60_000;
const PROVEN = ['apples', 'pears', 'plums', 'figs', 'limes', 'dates', 'kiwis', '荔枝'];
const FRUITS = [...PROVEN, 'mangos', 'quinces'];
const BACKLOG = `# Tonight\n\n- [x] Stock nuts\n${FRUITS.map((fruit) => `- [ ] Stock ${fruit}\n`).join('')}`;

function fruitOf({ text }: ModelRequest): string {
  return FRUITS.find((fruit) => text.includes(`Stock ${fruit}`)) ?? '';
}

test('ten goals are handed over in the evening, and the proven ones are kept in the morning', async ({
  world,
  model,
  goalpost,
}) => {
  test.setTimeout(15 * MINUTE_MS);
  world.install('claude', 'codex');
  const ntfy = await Ntfy.reserve();
  world.configure({ max_parallel_runs: 3, notify: [{ url: ntfy.topic, format: 'ntfy' }] });
  const shop = world.repository('shop', { 'README.md': 'A shop.\n', 'stock/.keep': '' });
  shop.write({ 'README.md': 'A shop, and what its owner has not committed.\n' });
  const checkout = () => shop.git('status', '--porcelain', '--ignored') + shop.git('diff') + shop.git('show-ref');
  const inTheEvening = checkout();
  world.root.write({ 'tonight.md': BACKLOG });

  const weather = { isDown: true, hasClaudeQuota: true, holdsTheNext: false, held: 0 };
  const [begun, stocked] = [new Set<string>(), new Set<string>()];
  model.conversationOf = (request) => `${request.model} ${fruitOf(request)}`;
  model.answer((request): Step => {
    const fruit = fruitOf(request);
    // The kill may come between a command and its start, so only its output counts.
    if (request.text.includes('is stocked')) stocked.add(fruit);
    if (weather.isDown) return { status: 529 };
    if (request.model?.startsWith('claude') && !weather.hasClaudeQuota)
      return { status: 429, headers: { 'retry-after': '36000' } };
    if (fruit === 'quinces') return { say: 'There are none.\nGOAL_STATUS: continue' };
    // This one claims what it has not done.
    if (fruit === 'mangos') return { goal: 'met' };
    if (!begun.has(fruit)) {
      begun.add(fruit);
      if (begun.size === 4) weather.hasClaudeQuota = false;
      if (begun.size === 6) weather.holdsTheNext = true;
    }
    if (!stocked.has(fruit)) return { shell: `echo fresh > stock/${fruit} && echo is 'stocked'` };
    if (!weather.holdsTheNext) return { goal: 'met' };
    weather.held++;
    return { hang: true };
  });
  const letTimePass = async (until: (runs: Run[]) => boolean): Promise<Run[]> => {
    for (;;) {
      const runs = await goalpost.runs();
      if (until(runs)) return runs;
      if (runs.some((run) => run.status === 'waiting') && !weather.isDown) world.skip(2 * MINUTE_MS);
      await setTimeout(500);
    }
  };

  const options = ['--agent', 'claude', '--fallback', 'codex', '--max-rounds', '3', '--project', shop.path];
  const check = ['--done-when', 'grep -r fresh stock'];
  const evening = await goalpost.json<{ runs: Run[] }>(
    'backlog',
    world.root.at('tonight.md'),
    ...options,
    ...check,
    '--detach',
  );
  expect(evening.code).toBe(0);
  expect(evening.json.runs).toHaveLength(10);

  // Both providers are down, so there is nothing to do but wait.
  await letTimePass((runs) =>
    runs.some((run) => run.status === 'waiting' && run.reasonCode === 'provider-unavailable'),
  );
  weather.isDown = false;

  await letTimePass(() => weather.held > 0);
  const [background] = processesIn(world.goalpostHome.path).filter(({ command }) =>
    command.startsWith(`${GOALPOST} background`),
  );
  process.kill(Number(background?.pid), 'SIGKILL');
  weather.holdsTheNext = false;

  const runs = await letTimePass((runs) => runs.every((run) => !UNFINISHED.includes(run.status)));
  const runOf = (fruit: string) => runs.find((run) => run.title === `Stock ${fruit}`);
  for (const fruit of PROVEN) {
    const changedFiles = [{ repository: '.', path: `stock/${fruit}` }];
    expect(runOf(fruit)).toMatchObject({ status: 'verified', evidence: { level: 'proven' }, changedFiles });
  }
  for (const fruit of ['mangos', 'quinces'])
    expect(runOf(fruit)).toMatchObject({ status: 'stopped', changedFiles: [] });
  const transcripts = (await Promise.all(runs.map((run) => goalpost.transcript(run.id)))).join();
  expect(transcripts).toMatch(/claude hit a rate limit or quota\. codex takes over/);
  expect(transcripts).toContain('Goalpost crashed here');
  expect(checkout()).toBe(inTheEvening);

  // The address was dead all night.
  await ntfy.start(world);
  const endings = async () => (await ntfy.messages()).filter(({ title }) => !title.endsWith('(waiting)'));
  await expect
    .poll(() => {
      world.skip(10 * MINUTE_MS);
      return processesIn(world.goalpostHome.path);
    })
    .toEqual([]);
  const expected = runs.map(({ id, title, status }) => ({
    title: `Goalpost: ${title} (${status === 'verified' ? 'proven' : status})`,
    click: `http://127.0.0.1:7878/runs/${id}`,
  }));
  expect(await endings()).toHaveLength(10);
  expect(await endings()).toEqual(expect.arrayContaining(expected.map((one) => expect.objectContaining(one))));

  const proven = runs.filter((run) => run.evidence?.level === 'proven').map((run) => run.id);
  expect((await goalpost.exec('runs', 'keep', ...proven)).code).toBe(0);
  for (const fruit of PROVEN) expect(shop.read(`stock/${fruit}`)).toBe('fresh\n');
  expect(shop.read('README.md')).toContain('has not committed');
});
