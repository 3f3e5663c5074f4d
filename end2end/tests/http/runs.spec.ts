// Submitting, listing and describing runs over HTTP.
import { expect, goalSubmission, test, textOf } from '../../harness/index.ts';

test('a repeated Idempotency-Key returns the first run, also when the repeats race', async ({ world, goalpost }) => {
  const submission = goalSubmission(world.plainAgent('met'), world.repository());
  const { api } = await goalpost.serve();
  const submit = async (key: string) =>
    (await api.with({ 'idempotency-key': key }).post('/api/runs', submission)).json.id;

  const [first, ...repeats] = await Promise.all([submit('one'), submit('one'), submit('one')]);
  await api.reaches(first, 'done');

  expect([...repeats, await submit('one')]).toEqual([first, first, first]);
  expect(await submit('two')).not.toBe(first);
  expect(await api.runs()).toHaveLength(2);
});

test('runs from the command line and the server share one list, which outlives a restart', async ({
  world,
  goalpost,
}) => {
  const agent = world.plainAgent('echo "Reply $round"; met');
  const shop = world.repository();
  const before = await goalpost.serve();
  const older = await goalpost.goal(agent, shop);
  const newer = await before.api.reaches((await before.api.start(goalSubmission(agent, shop))).id, 'done');

  await before.process.kill('SIGINT');
  const { api } = await goalpost.serve();

  const listed = (await api.get('/api/runs')).json;
  expect(listed).toMatchObject({ runs: [{ id: newer.id }, { id: older.id }], next: null });
  expect((await goalpost.json('runs', 'list')).json).toEqual(listed);
  expect((await goalpost.json('runs', 'show', newer.id)).json).toEqual(newer);
  expect(textOf(await api.events(older.id), 'message')).toContain('Reply 1');
  expect(await api.get(`/runs/${newer.id}`)).toMatchObject({
    status: 200,
    text: expect.stringContaining('Write the greeting'),
  });
});

test('a list counts all the files of a run, and names the first hundred', async ({ world, goalpost }) => {
  const run = await goalpost.goal(
    world.plainAgent('for n in $(seq 150); do echo > "$n.txt"; done; met'),
    world.repository(),
  );

  const [listed] = (await goalpost.json('runs', 'list')).json.runs;

  expect([run.changedCount, run.changedFiles.length]).toEqual([150, 150]);
  expect(listed).toMatchObject({ changedCount: 150, changedFiles: run.changedFiles.slice(0, 100) });
});

test('the OpenAPI document has every public route', async ({ server: { api } }) => {
  const ofRun = ['', '/events', '/cancel', '/continue', '/undo', '/diff'].map((tail) => `/api/runs/{id}${tail}`);

  const { json } = await api.get('/api/openapi.json');

  expect(Object.keys(json.paths)).toEqual(
    expect.arrayContaining(['/api/presets', '/api/presets/{id}', '/api/render', '/api/runs', '/api/events', ...ofRun]),
  );
});
