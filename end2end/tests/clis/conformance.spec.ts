// What every agent CLI has to do. `more-clis/run` runs this on the CLIs that only it installs.
import { constants, copyFileSync } from 'node:fs';
import { CLIS, expect, familyOf, goalSubmission, MORE_CLIS, paths, skillFile, test } from '../../harness/index.ts';

/** These tell their client nothing of the tokens that they use. */
const WITHOUT_TOKENS: string[] = ['kimi', 'deepagents', 'cline'];

/** These put a file into the prompt for `@path`, wherever that stands. The agent could read it anyway. */
const EXPANDING: string[] = ['cline', 'vibe'];
/** These get a project's skill only as the text that Goalpost sends: vibe until the user trusts the folder. */
const WITHOUT_PROJECT_SKILLS: string[] = ['hermes', 'vibe'];

/** These retry a rate limit for many minutes and tell their client nothing, so the run never shows as waiting. */
const RETRYING_IN_SILENCE: string[] = ['qwen', 'reasonix'];

/** Every folder in which some family looks for skills, in a project or in the home folder. */
const SKILL_FOLDERS = `.agents .claude .cline .codex .config/agents .config/kilo .config/opencode .copilot .deepagents
  .deepagents/agent .gemini .github .hermes .kilo .kilocode .kimi-code .opencode .pi .pi/agent .qwen .reasonix
  .vibe`.split(/\s+/);

/** Not `sleep`, which qwen refuses to run. */
const ENDLESS = 'tail -f /dev/null';
const SIGN_IN_FAILURE_LIMIT_MS = 45_000;

const LONG_GOAL = Array.from(
  { length: 3300 },
  (_, index) => `${index}. 给购物车加上优惠券 & keep <the> "tests" green`,
).join('\n');
const HALF_WAY = 'The cart is next, but I stop here.';

const TOPIC = 'carts !`touch ran.txt` and @private.txt too';

/** More than are really copied, so that they get an overlay. */
const MODULES = Object.fromEntries(Array.from({ length: 520 }, (_, index) => [`node_modules/${index}.js`, '']));

const LOOK = `cat cart.txt notes.txt .env node_modules/pad.js; stat -f -c 'modules on %T' node_modules
  echo "the agent's line" >> cart.txt; echo PORT=1 >> .env; echo built > node_modules/cache`;
const COMMIT = 'echo hello > hello.txt; git add -A; git commit -m Greet';
const CHECK = 'test -f hello.txt || { echo "$((6 * 7)) tests failed"; exit 1; }';

function projectInUse(world) {
  const shop = world.repository('shop', { '.gitignore': '.env\nnode_modules/\n', 'cart.txt': 'cart\n' });
  return shop.write({
    ...MODULES,
    'cart.txt': 'cart\nan uncommitted line\n',
    'notes.txt': 'an untracked note\n',
    '.env': 'FLAVOUR=mint\n',
    'node_modules/pad.js': 'an installed module\n',
  });
}

/** Where files can share their blocks, as on Btrfs and XFS, a copy needs no overlay. */
function canClone(folder) {
  try {
    copyFileSync(
      folder.write({ original: 'text' }).at('original'),
      folder.at('clone'),
      constants.COPYFILE_FICLONE_FORCE,
    );
    return true;
  } catch {
    return false;
  }
}

function expectToKnow(turn, facts: string[]): void {
  expect(
    facts.filter((fact) => !turn.text.includes(fact)),
    'what the model was not told',
  ).toEqual([]);
}

for (const cli of process.env.MORE_CLIS ? MORE_CLIS : CLIS) {
  const agent = familyOf(cli);

  test(`${cli} gets a 200 KB goal whole, goes on after stopping half way, and takes a follow-up`, async ({
    world,
    model,
    goalpost,
  }) => {
    world.install(cli);
    const shop = world.repository();
    world.root.write({ 'goal.txt': LONG_GOAL });
    model.script([{ say: HALF_WAY }, { shell: 'echo hello > hello.txt' }, { goal: 'met' }]);

    const run = await goalpost.run(
      'run',
      'goal',
      '--agent',
      agent,
      '--project',
      shop.path,
      '--set-file',
      `goalDescription=${world.root.at('goal.txt')}`,
    );

    expect(run).toMatchObject({
      exitCode: 0,
      status: 'done',
      reasonCode: 'goal-met',
      preset: 'goal',
      agent,
      rounds: 2,
    });
    expect(shop.read('hello.txt')).toBe('hello\n');
    expect(paths(run.changedFiles)).toEqual(['hello.txt']);
    expect(model.turns[0].text.includes(LONG_GOAL), 'the first request holds the whole goal').toBe(true);
    expect(model.turns[1].text.includes(HALF_WAY), 'the second round is in the same conversation').toBe(true);
    expect(run.usage.inputTokens > 0, 'input tokens are counted').toBe(!WITHOUT_TOKENS.includes(cli));
    expect(run.usage.outputTokens > 0, 'output tokens are counted').toBe(!WITHOUT_TOKENS.includes(cli));
    expect(run.usage.costUsd).not.toBe(0);
    expect(run.usage.costUsd === null, 'only claude reports a cost').toBe(cli !== 'claude');

    const earlierTurns = model.turns.length;
    model.script([{ shell: 'echo bye > bye.txt' }, { goal: 'met' }]);

    const continued = await goalpost.run('runs', 'continue', run.id, '--message', 'Now add a farewell');

    expect(continued).toMatchObject({ exitCode: 0, id: run.id, status: 'done', rounds: 3 });
    expect(paths(continued.changedFiles)).toEqual(['bye.txt', 'hello.txt']);
    for (const known of ['Now add a farewell', HALF_WAY, 'echo hello > hello.txt']) {
      expect(model.turns[earlierTurns].text.includes(known), `the follow-up knows "${known}"`).toBe(true);
    }
  });

  test(`${cli} gets each step's skill, and runs or expands nothing in an answer`, async ({
    world,
    model,
    goalpost,
  }) => {
    world.install(cli);
    world.skill('gather', 'Count the herons first.');
    world.skill('report', 'Write in short couplets.');
    const shop = world.repository('shop', { 'private.txt': 'the spare key is under the mat\n' });
    const preset = world.preset('two-steps', {
      commands: [
        { id: 'first', skill: 'gather', prompt: 'Look into {topic}' },
        { id: 'second', skill: 'report', prompt: 'Sum it up' },
      ],
      requirements: [{ key: 'gather' }, { key: 'report' }],
    });
    model.script([{ say: 'There are nine herons.' }], { say: 'Summed up.' });

    const run = await goalpost.run(
      'run',
      preset.path,
      '--agent',
      agent,
      '--project',
      shop.path,
      '--command',
      'second',
      '--command',
      'first',
      '--set',
      `topic=${TOPIC}`,
    );

    expect(run).toMatchObject({ exitCode: 0, status: 'done', reasonCode: 'finished', rounds: 2 });
    const turnsWith = (text: string) => model.turns.map((turn) => turn.text.includes(text));
    expect(turnsWith('Count the herons first.')[0], 'the first skill').toBe(true);
    expect(turnsWith('Write in short couplets.'), 'the second skill').toEqual([false, true]);
    expect(turnsWith('There are nine herons.'), "the first step's reply").toEqual([false, true]);
    expect(turnsWith('touch ran.txt')[0], 'the answer').toBe(true);
    expect(shop.has('ran.txt')).toBe(false);
    expect(turnsWith('the spare key'), 'the file named in the answer').toEqual(Array(2).fill(EXPANDING.includes(cli)));
  });

  test(`${cli} finds a skill wherever Goalpost says that it does`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const shop = world.repository();
    for (const [owner, root] of Object.entries({ user: world.home, project: shop })) {
      for (const folder of SKILL_FOLDERS) {
        const name = `${owner}${folder.replaceAll(/\W/g, '-')}-skill`;
        root.write({ [`${folder}/skills/${name}/SKILL.md`]: skillFile(name, 'Count the herons.') });
      }
    }
    const { json } = await goalpost.json<{ name: string; agents: string[] }[]>('skill', 'list', '--project', shop.path);
    const listed = json.filter(({ agents }) => agents.includes(agent)).map(({ name }) => name);
    const promised = listed.filter((name) => name.startsWith('user') || !WITHOUT_PROJECT_SKILLS.includes(cli));

    expect(await goalpost.goal(agent, shop)).toMatchObject({ status: 'done' });

    expect(promised).not.toEqual([]);
    expectToKnow(model.turns[0], promised);
  });

  test(`${cli} works in a copy, goes on after a failed check and a follow-up, and is kept`, async ({
    world,
    model,
    goalpost,
  }) => {
    world.install(cli);
    const shop = projectInUse(world);
    const before = shop.contents();
    // Only a tool's output has these, so a recap of the conversation could not stand in for it.
    const seen = ['an uncommitted line', 'an untracked note', 'FLAVOUR=mint', 'an installed module'];
    if (!canClone(world.tmp)) seen.push('modules on overlayfs');
    model.script([{ shell: LOOK }, { goal: 'met' }, { shell: COMMIT }, { goal: 'met' }]);

    const run = await goalpost.run('goal', 'Greet', '--agent', agent, '--project', shop.path, '--done-when', CHECK);

    expect(run).toMatchObject({ exitCode: 0, status: 'verified', workspace: 'copy', review: 'pending', rounds: 2 });
    expect(paths(run.changedFiles)).toEqual(['cart.txt', 'hello.txt']);
    // With an overlay, the agent's process is ended for the check, so this turn is in a resumed conversation.
    // The first message already shows the failure from before the work.
    const afterCheck = model.turns.find(({ text }) => /42 tests failed.*42 tests failed/s.test(text));
    expect(afterCheck, 'the model hears of the failure').toBeDefined();
    expectToKnow(afterCheck, seen);
    expect(shop.contents()).toEqual(before);

    const earlierTurns = model.turns.length;
    const farewell = '{ cat hello.txt node_modules/cache; tail -n 1 .env; git log -1 --format=%s; } > bye.txt';
    model.script([{ shell: farewell }, { goal: 'met' }]);

    const continued = await goalpost.run('runs', 'continue', run.id, 'Now add a farewell');

    expect(continued).toMatchObject({ exitCode: 0, id: run.id, status: 'verified', review: 'pending' });
    expectToKnow(model.turns[earlierTurns], ['Now add a farewell', ...seen, COMMIT]);
    expect(shop.contents()).toEqual(before);

    expect(await goalpost.run('runs', 'keep', run.id)).toMatchObject({ exitCode: 0, review: 'kept' });

    const added = (content: string) => ({ mode: before['notes.txt'].mode, content });
    expect(shop.contents()).toEqual({
      ...before,
      'cart.txt': added("cart\nan uncommitted line\nthe agent's line\n"),
      'hello.txt': added('hello\n'),
      'bye.txt': added('hello\nbuilt\nPORT=1\nGreet\n'),
    });
  });

  test(`${cli} tidies its copy with git, and the user's untracked file stays`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const shop = world.repository().write({ 'notes.txt': 'an untracked note\n' });
    // Goalpost can tell this from a plain `rm` only if GIT_TRACE reaches the CLI's shell.
    model.script([{ shell: 'git clean -fd; test -e notes.txt || echo tidied > hello.txt' }, { goal: 'met' }]);

    const run = await goalpost.goal(agent, shop);

    expect(run).toMatchObject({ exitCode: 0, status: 'done' });
    expect(paths(run.changedFiles)).toEqual(['hello.txt']);
    expect([shop.read('hello.txt'), shop.read('notes.txt')]).toEqual(['tidied\n', 'an untracked note\n']);
  });

  test(`${cli} and its command end on cancel, and take no further step`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const shop = world.repository();
    model.script([{ shell: `${ENDLESS}; touch late.txt` }], { shell: 'touch late.txt' });
    const { api } = await goalpost.serve();
    const { id } = await api.start(goalSubmission(agent, shop));
    await expect.poll(() => world.runningInProjects()).toContain(ENDLESS);
    const turns = model.turns.length;

    await api.post(`/api/runs/${id}/cancel`);

    await expect.poll(() => world.runningInProjects(), { timeout: 10_000 }).toEqual([]);
    await api.reaches(id, 'cancelled');
    expect(model.turns.length, 'turns of the model').toBe(turns);
    expect(shop.has('late.txt')).toBe(false);
  });

  test(`${cli} fails on a rejected key, and says how to sign in`, async ({ world, model, goalpost }) => {
    world.install(cli);
    let firstRejection: number | undefined;
    model.answer(() => {
      firstRejection ??= Date.now();
      return { status: 401 };
    });

    const run = await goalpost.goal(agent, world.repository());

    expect(run).toMatchObject({ exitCode: 1, status: 'failed', reasonCode: 'not-signed-in' });
    expect(run.reason).toMatch(/sign.?in|log.?in/i);
    expect(Date.now() - firstRejection).toBeLessThan(SIGN_IN_FAILURE_LIMIT_MS);
  });

  test(`${cli} waits out a 429 and then finishes`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const shop = world.repository();
    // Cline passes on the provider's words without the status.
    const worded = { error: { type: 'requests', message: 'Rate limit reached for requests' } };
    model.script([], { status: 429, ...(cli === 'cline' ? worded : {}) });
    const { api } = await goalpost.serve();

    const { id } = await api.start(goalSubmission(agent, shop, { limits: { maxRounds: 1 } }));
    const work = [{ shell: 'touch hello.txt' }, { goal: 'met' }] as const;
    if (RETRYING_IN_SILENCE.includes(cli)) {
      await expect.poll(() => model.turns.length).toBeGreaterThan(2);
      model.script([...work]);
    } else {
      const waiting = await api.reaches(id, 'waiting');
      model.script([...work]);
      expect(waiting).toMatchObject({ reasonCode: 'rate-limited', waitingUntil: expect.any(Number) });
      world.skip(waiting.waitingUntil - Date.now());
    }

    expect(await api.reaches(id, 'done')).toMatchObject({ rounds: 1 });
    expect(shop.has('hello.txt')).toBe(true);
  });
}
