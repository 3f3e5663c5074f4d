// Server-sent events.
import { expect, goalArgs, goalSubmission, test, textOf } from '../../harness/index.ts';

test('events arrive while the run goes on, count up, and resume from Last-Event-ID', async ({ world, goalpost }) => {
  const agent = world.plainAgent('if [ $round = 1 ]; then echo "First half"; else hold; echo "Second half"; met; fi');
  const { api } = await goalpost.serve();
  const { id } = await api.start(goalSubmission(agent, world.repository()));

  const early = [];
  for await (const message of await api.stream(`/api/runs/${id}/events`)) {
    const event = JSON.parse(message.data);
    expect(message.id).toBe(String(event.seq));
    early.push(event);
    if (textOf([event], 'message').includes('First half')) break;
  }
  expect((await api.run(id)).status).toBe('running');
  agent.release();
  const late = await api.with({ 'last-event-id': String(early.at(-1).seq) }).events(id);

  const all = await api.events(id);
  expect([...early, ...late]).toEqual(all);
  expect(all.map(({ seq }) => seq)).toEqual(all.map((_, index) => all[0].seq + index));
  expect(textOf(late, 'message')).toContain('Second half');
  expect(all.at(-1)).toMatchObject({ type: 'status', at: expect.any(Number) });
});

test("the server streams a command-line run's events and its changes of state", async ({ world, goalpost }) => {
  const agent = world.plainAgent('hold; echo "From the terminal"; met');
  const { api } = await goalpost.serve();
  const changes = await api.stream('/api/events');
  const owner = goalpost.spawn(...goalArgs(agent, world.repository()));
  await agent.holding();
  const [{ id }] = await api.runs();
  const events = api.events(id);

  agent.release();

  expect(textOf(await events, 'message')).toContain('From the terminal');
  let ending = '';
  for await (const { data } of changes) {
    ending = data;
    if (data.includes('"done"')) break;
  }
  expect(ending).toContain(id);
  expect((await owner.ended).code).toBe(0);
});
