// No agent outlives its run, and every run reaches a final state.
import { expect, GOALPOST, goalArgs, goalSubmission, paths, test, textOf } from '../../harness/index.ts';

const CANCEL_LIMIT_MS = 10_000;

// In its second round it ignores SIGTERM, as do a child and a grandchild that has left the process group.
const STUBBORN = `
  case $round in
  1) touch work.txt; echo "The header is in place." ;;
  2) trap '' TERM INT HUP; sleep 600 & (setsid sleep 601 &); hold ;;
  *) met ;;
  esac`;

async function untilEntrenched(world) {
  await expect.poll(() => world.runningInProjects()).toEqual(expect.arrayContaining(['sleep 600', 'sleep 601']));
}

for (const boundary of ['enforced', 'advisory']) {
  test(`cancel ends the whole process tree when the boundary is ${boundary}`, async ({ world, goalpost }) => {
    if (boundary === 'advisory') world.uninstall('bwrap');
    const agent = world.plainAgent(STUBBORN);
    const { api } = await goalpost.serve();
    const { id } = await api.start(goalSubmission(agent, world.repository()));
    await untilEntrenched(world);

    expect((await api.post(`/api/runs/${id}/cancel`)).status).toBeLessThan(300);

    await expect.poll(() => world.runningInProjects(), { timeout: CANCEL_LIMIT_MS }).toEqual([]);
    expect(await api.reaches(id, 'cancelled')).toMatchObject({
      reasonCode: 'cancelled',
      boundary,
      changedFiles: [{ path: 'work.txt' }],
    });
  });
}

test('one command line cancels the run of another', async ({ world, goalpost }) => {
  const ending = goalpost.goal(world.plainAgent(STUBBORN), world.repository());
  await untilEntrenched(world);
  const [{ id }] = await goalpost.runs();

  expect((await goalpost.exec('runs', 'cancel', id)).code).toBe(0);

  expect(await ending).toMatchObject({ exitCode: 1, status: 'cancelled' });
  await expect.poll(() => world.runningInProjects(), { timeout: CANCEL_LIMIT_MS }).toEqual([]);
});

test('Ctrl-C of `goalpost run` leaves no agent and no unfinished run', async ({ world, goalpost }) => {
  const owner = goalpost.spawn(...goalArgs(world.plainAgent(STUBBORN), world.repository()));
  await untilEntrenched(world);

  expect((await owner.kill('SIGINT')).code).not.toBe(0);

  await expect.poll(() => world.runningInProjects()).toEqual([]);
  expect(await goalpost.runs()).toMatchObject([{ status: expect.stringMatching(/^(cancelled|interrupted)$/) }]);
});

for (const signal of ['SIGINT', 'SIGKILL'] as const) {
  test(`after ${signal} of the server its run is interrupted and kept, and a queued one starts`, async ({
    world,
    goalpost,
  }) => {
    const [agent, follower] = [world.plainAgent(STUBBORN), world.plainAgent('touch later.txt; met')];
    const shop = world.repository();
    const before = await goalpost.serve();
    const { id } = await before.api.start(goalSubmission(agent, shop));
    await untilEntrenched(world);
    const queued = await before.api.start(goalSubmission(follower, shop));

    await before.process.kill(signal);

    await expect.poll(() => world.runningInProjects()).toEqual([]);
    const { api } = await goalpost.serve();
    expect(paths((await api.reaches(queued.id, 'done')).changedFiles)).toEqual(['later.txt']);
    expect(await api.run(id)).toMatchObject({
      status: 'interrupted',
      reasonCode: 'interrupted',
      changedFiles: [{ path: 'work.txt' }],
    });
    expect(textOf(await api.events(id), 'message')).toContain('The header is in place.');
    expect(await goalpost.run('runs', 'continue', id)).toMatchObject({ status: 'done' });
  });
}

test('a run that waits for a killed one starts without a restart', async ({ world, goalpost }) => {
  const [agent, follower] = [world.plainAgent(STUBBORN), world.plainAgent('met')];
  const shop = world.repository();
  const { api } = await goalpost.serve();
  const owner = goalpost.spawn(...goalArgs(agent, shop));
  await untilEntrenched(world);
  const { id } = await api.start(goalSubmission(follower, shop));

  await owner.kill('SIGKILL');

  await api.reaches(id, 'done');
  expect(await api.runs()).toMatchObject([{ status: 'done' }, { status: 'interrupted' }]);
});

test("a full disk fails the run with that reason, and the user's work is kept", async ({ world }) => {
  const agent = world.acpAgent(Array.from({ length: 60 }, (_, index) => ({ toolOutput: `${index} `.repeat(70_000) })));
  const shop = world.repository().write({ 'draft.txt': 'unsaved work\n' });
  const { path } = world.goalpostHome;
  const config = world.goalpostHome.at('config.toml');
  const onSmallDisk = ['--dev-bind', '/', '/', '--size', '4000000', '--tmpfs', path, '--ro-bind', config, config];

  const { code, stdout } = await world.spawn('bwrap', ...onSmallDisk, GOALPOST, ...goalArgs(agent, shop), '--json')
    .ended;

  expect(JSON.parse(stdout)).toMatchObject({
    status: 'failed',
    reasonCode: 'storage-failed',
    reason: expect.stringMatching(/full|space/i),
  });
  expect(code).toBe(1);
  expect(shop.read('draft.txt')).toBe('unsaved work\n');
  await expect.poll(() => world.runningInProjects()).toEqual([]);
});
