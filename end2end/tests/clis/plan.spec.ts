// A whole plan on real CLIs, with all that can go wrong in it.
import { setTimeout } from 'node:timers/promises';
import { type Run, UNFINISHED } from '../../harness/contract.ts';
import { writing } from '../../harness/edits.ts';
import { expect, GOALPOST, paths, test } from '../../harness/index.ts';
import { processesIn } from '../../harness/processes.ts';
import type { Step } from '../../model/dialect.ts';
import type { ModelRequest } from '../../model/index.ts';

const MINUTE_MS = 60_000;
/** A process for each test file would take most of this test's time. */
const CHECK = 'node --test --experimental-test-isolation=none';
const PLAN_FILE = 'specs/001-basket/tasks.md';
const PLAN = `# Tasks: Basket

## Format: \`[ID] [P?] [Story] Description\`

- **[P]**: Can run in parallel (different files, no dependencies)

## Phase 1: Setup

- [ ] T001 Name the currency

## Phase 2: Foundational

- [ ] T002 [P] Add the basket
- [ ] T003 [P] Add the customer

## Phase 3: User Story 1 - See what it costs (Priority: P1)

- [ ] T004 [P] [US1] Add tax
- [ ] T005 [P] [US1] Keep prices in cents
- [ ] T006 [P] [US1] Add postage
- [ ] T007 [US1] Add the total (depends on T006)

## Phase 4: User Story 2 - Pay (Priority: P2)

- [ ] T008 [US2] Add the invoice
- [ ] T009 [P] [US2] Add the coupon
- [ ] T010 [P] [US2] Add the receipt

## Phase 5: Polish

- [ ] T011 [P] Describe the basket
- [ ] T012 [P] Add the summary
`;

type Edits = Record<string, string>;

function testOf(name: string, condition: string): Edits {
  const source = `import assert from 'node:assert';
import test from 'node:test';
import { ${name} } from '../src/${name}.js';

test('${name}', () => assert(${condition}));\n`;
  return { [`test/${name}.test.js`]: source };
}

/** `uses` is another module, so that the feature works only on top of the task that wrote it. */
function code(name: string, value: string, uses?: string): Edits {
  const imports = uses ? `import { ${uses} } from './${uses}.js';\n` : '';
  return { [`src/${name}.js`]: `${imports}export const ${name} = () => ${value};\n` };
}

function feature(name: string, value: string, expected: number, uses?: string): Edits {
  return { ...code(name, value, uses), ...testOf(name, `${name}() === ${expected}`) };
}

function index(...names: string[]): Edits {
  return { 'src/index.js': ['price', ...names].map((name) => `export * from './${name}.js';\n`).join('') };
}

const PROJECT: Edits = {
  'package.json': '{ "type": "module" }\n',
  'README.md': 'A shop.\n',
  ...code('price', '10'),
  ...testOf('price', 'price() > 0'),
  ...index(),
};
const WORK: Record<string, Edits> = {
  T001: feature('currency', '978', 978),
  T002: { ...feature('basket', '0', 0), ...index('basket') },
  T003: { ...feature('customer', '1', 1), ...index('customer') },
  T004: feature('tax', 'price() / 5', 2, 'price'),
  T005: { ...code('price', '1000'), ...feature('cents', 'price()', 1000, 'price') },
  T006: feature('postage', '5', 5),
  T007: feature('total', 'postage() + 10', 15, 'postage'),
  T008: feature('invoice', 'total()', 15, 'total'),
  T009: feature('coupon', 'invoice() - 3', 12, 'invoice'),
  T010: feature('receipt', 'invoice()', 15, 'invoice'),
  T011: { 'README.md': 'A shop with a basket.\n' },
  T012: feature('summary', 'coupon()', 12, 'coupon'),
};
/** What an agent does when its task comes back with these words. */
const REPAIRS: Record<string, { told: string; edits: Edits }> = {
  T003: { told: '<conflicts>', edits: index('basket', 'customer') },
  T005: { told: 'fails on the result', edits: code('tax', 'price() / 500', 'price') },
};
const IDS = Object.keys(WORK);
/** Each clashes with its rival, which is merged first. */
const RIVALS: Record<string, string> = { T003: 'T002', T005: 'T004' };
const OUT_OF_QUOTA = 'T008';
const KILLED = ['T009', 'T010'];

function taskOf({ text }: ModelRequest): string {
  return /Your goal is task (T\d+) of/.exec(text)?.[1] ?? '';
}

test('a Spec Kit plan ends proven through a conflict, a breaker, a quota and a kill, and is kept as a commit for each task', async ({
  world,
  model,
  goalpost,
}) => {
  test.setTimeout(15 * MINUTE_MS);
  world.install('claude', 'codex');
  world.configure({ max_parallel_runs: 3 });
  const shop = world.repository('shop', { ...PROJECT, [PLAN_FILE]: PLAN });
  const checkout = () => shop.git('status', '--porcelain', '--ignored') + shop.git('show-ref');
  const inTheEvening = checkout();

  const weather = { hasClaudeQuota: true, isKilled: false };
  const [begun, merged, written, held] = [new Set<string>(), new Set<string>(), new Set<string>(), new Set<string>()];
  const until = async (holds: () => boolean): Promise<void> => {
    while (!holds()) await setTimeout(50, undefined, { ref: false });
  };
  model.conversationOf = (request) => `${request.model} ${taskOf(request)}`;
  model.answer(async (request): Promise<Step> => {
    const id = taskOf(request);
    begun.add(id);
    if (id === OUT_OF_QUOTA) weather.hasClaudeQuota = false;
    if (request.model?.startsWith('claude') && !weather.hasClaudeQuota)
      return { status: 429, headers: { 'retry-after': '36000' } };

    const repair = REPAIRS[id];
    const [job, edits] =
      repair && request.text.includes(repair.told) ? [`${id} repair`, repair.edits] : [`${id} work`, WORK[id]];
    if (!edits) throw new Error(`a turn of no task:\n${request.text.slice(-2000)}`);
    // Only a command's output shows that it ran.
    if (request.text.includes(`${job} is written`)) written.add(job);
    if (!written.has(job)) return { shell: `${writing(edits)} && echo ${job} is 'written'` };

    // Rivals start on the same files, and end in a known order.
    for (const [second, first] of Object.entries(RIVALS)) {
      if (id === first) await until(() => begun.has(second));
      if (id === second) await until(() => merged.has(first));
    }
    if (!KILLED.includes(id) || weather.isKilled) return { goal: 'met' };
    held.add(id);
    return { hang: true };
  });

  const options = ['--agent', 'claude', '--fallback', 'codex', '--project', shop.path, '--done-when', CHECK];
  const evening = await goalpost.run('plan', shop.at(PLAN_FILE), ...options, '--yes', '--detach');
  expect(evening).toMatchObject({ exitCode: 0, taskCounts: { total: 12 } });
  const watch = async (isTime: () => boolean): Promise<Run> => {
    for (;;) {
      const isLastLook = isTime();
      const plan = await goalpost.run('runs', 'show', evening.id);
      for (const { task } of plan.tasks) if (task?.stage === 'merged') merged.add(task.id);
      if (isLastLook || !UNFINISHED.includes(plan.status)) return plan;
      await setTimeout(500);
    }
  };

  const atTheKill = await watch(() => held.size === KILLED.length);
  expect(atTheKill, atTheKill.reason).toMatchObject({ status: 'running', taskCounts: { merged: 8 } });
  const [background] = processesIn(world.goalpostHome.path).filter(({ command }) =>
    command.startsWith(`${GOALPOST} background`),
  );
  process.kill(Number(background?.pid), 'SIGKILL');
  weather.isKilled = true;

  const plan = await watch(() => false);
  const story = await goalpost.transcript(plan.id);
  expect(plan, story).toMatchObject({
    status: 'verified',
    evidence: { level: 'proven', changedTests: [] },
    taskCounts: { total: 12, merged: 12, failed: 0, skipped: 0 },
  });
  expect((await goalpost.runs()).map((run) => run.id)).toEqual([plan.id]);
  expect(checkout()).toBe(inTheEvening);

  const transcriptOf = (id: string): Promise<string> =>
    goalpost.transcript(plan.tasks.find(({ task }) => task?.id === id)?.id ?? id);
  expect(story.match(/T\d+ goes back to its agent.*/g)).toEqual([
    'T003 goes back to its agent, to resolve conflicts in: src/index.js',
    expect.stringMatching(/^T005 goes back to its agent, since this fails with its work: .*tax/),
  ]);
  expect(await transcriptOf(OUT_OF_QUOTA)).toMatch(/claude hit a rate limit or quota\. codex takes over/);
  for (const id of KILLED) expect(await transcriptOf(id)).toContain('Goalpost crashed here');

  const kept = await goalpost.run('runs', 'keep', plan.id, '--as', 'branch');
  expect(kept).toMatchObject({ exitCode: 0, review: 'kept' });
  const branch = String(kept.branch);
  expect(shop.git('branch', '--format=%(refname:short)').split('\n').sort()).toEqual([branch, 'main'].sort());
  const commits = shop.git('rev-list', '--reverse', `main..${branch}`).split('\n');
  const ticked = commits.map((commit) => {
    const ids = shop.git('show', commit, '--', PLAN_FILE).match(/(?<=^\+- \[x\] )T\d+/gm) ?? [];
    expect(ids).toHaveLength(1);
    return String(ids[0]);
  });
  expect(ticked.toSorted()).toEqual(IDS);
  for (const { task, title, changedFiles } of plan.tasks) {
    const id = String(task?.id);
    const commit = String(commits[ticked.indexOf(id)]);
    const files = Object.keys({ ...WORK[id], ...REPAIRS[id]?.edits }).sort();
    expect(paths(changedFiles), id).toEqual(files);
    expect(shop.git('show', '--format=', '--name-only', commit).split('\n'), id).toEqual([...files, PLAN_FILE].sort());
    expect(shop.git('log', '-1', '--format=%s', commit)).toBe(title);
    for (const need of task?.after ?? []) expect(ticked.indexOf(need), id).toBeLessThan(ticked.indexOf(id));
  }

  shop.git('switch', branch);
  expect(shop.read(PLAN_FILE)).toBe(PLAN.replaceAll('- [ ]', '- [x]'));
  expect(shop.read('src/index.js')).toBe(index('basket', 'customer')['src/index.js']);
  const tests = await world.spawn('sh', '-c', `cd '${shop.path}' && ${CHECK}`).ended;
  expect(tests).toMatchObject({ code: 0, stdout: expect.stringMatching(/ pass 12$/m) });
});
