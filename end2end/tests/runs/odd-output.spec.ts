// Whatever an agent prints, the run goes on or fails with the reason, and the server lives.
import { expect, goalArgs, goalSubmission, test, textOf } from '../../harness/index.ts';

const EVENT_LIMIT = 256 * 1024;
const ESCAPE = '\u001b';

async function runOnServer(goalpost, submission) {
  const { api } = await goalpost.serve();
  const { id } = await api.start(submission);
  const events = await api.events(id);
  return { events, run: await api.run(id) };
}

function longestText(events) {
  return events.reduce((longest, event) => Math.max(longest, Buffer.byteLength(textOf([event]))), 0);
}

test('a line that is not JSON is kept, and a character split across reads is whole', async ({ world, goalpost }) => {
  const agent = world.acpAgent([
    { raw: 'Update available! {' },
    { think: 'Pondering' },
    { trickle: '你好 🎯' },
    { say: '\nGOAL_STATUS: met' },
  ]);

  const { run, events } = await runOnServer(goalpost, goalSubmission(agent, world.repository()));

  expect(run.status).toBe('done');
  expect(textOf(events, 'output')).toContain('Update available! {');
  expect(textOf(events, 'thinking')).toContain('Pondering');
  expect(textOf(events, 'message')).toContain('你好 🎯');
});

test('invalid UTF-8 is replaced, and terminal escapes never reach the terminal', async ({ world, goalpost }) => {
  const agent = world.plainAgent(
    String.raw`printf 'caf\xff\x00 \033[31mred\033[0m \033]0;title\007 \033[2J end\n' | tee /dev/stderr; met`,
  );

  const { code, stdout, stderr } = await goalpost.exec(...goalArgs(agent, world.repository()));

  const transcript = await goalpost.transcript((await goalpost.runs())[0].id);
  expect(code).toBe(0);
  expect(transcript).toMatch(/caf\uFFFD.*red.*end/);
  expect(stdout + stderr + transcript).not.toContain(ESCAPE);
});

test('one line of 200 MB is cut in the middle, and the run goes on', async ({ world, goalpost }) => {
  const agent = world.plainAgent(
    String.raw`printf first-words; head -c 200000000 /dev/zero | tr '\0' x; echo last-words; met`,
  );

  const { run, events } = await runOnServer(goalpost, goalSubmission(agent, world.repository()));

  expect(run.status).toBe('done');
  expect(longestText(events)).toBeLessThanOrEqual(EVENT_LIMIT);
  expect(textOf(events, 'message').replace(/x{10,}/g, '')).toMatch(/first-words.+last-words/s);
});

test('a protocol message past the event limit is cut too', async ({ world, goalpost }) => {
  const agent = world.acpAgent([
    { toolOutput: `first-words${'汉'.repeat(EVENT_LIMIT)}last-words` },
    { say: 'GOAL_STATUS: met' },
  ]);

  const { run, events } = await runOnServer(goalpost, goalSubmission(agent, world.repository()));

  expect(run.status).toBe('done');
  expect(longestText(events)).toBeLessThanOrEqual(EVENT_LIMIT);
  expect(textOf(events, 'toolResult').replaceAll('汉', '')).toMatch(/first-words[^\uFFFD]+last-words/);
});

test('a flood on stderr does not stall the run', async ({ world, goalpost }) => {
  const agent = world.plainAgent('yes "warning: something is deprecated" | head -c 30000000 >&2; met');

  const { run } = await runOnServer(goalpost, goalSubmission(agent, world.repository()));

  expect(run.status).toBe('done');
});

test('an agent that never reads a long prompt still ends the run', async ({ world, goalpost }) => {
  const program = (name: string, source: string) => [world.bin.script(name, source)];
  world.profile('hasty', { protocol: 'plain', command: program('hasty', 'seq 30000; echo "GOAL_STATUS: met"') });
  world.profile('deaf', { protocol: 'plain', command: program('deaf', 'sleep 600') });
  world.profile('mute', { protocol: 'acp', command: program('mute', 'sleep 600') });
  const shop = world.repository();
  const values = { goalDescription: 'word '.repeat(100_000) };
  const { api } = await goalpost.serve();

  await api.reaches((await api.start(goalSubmission('hasty', shop, { values }))).id, 'done');
  for (const agent of ['deaf', 'mute']) {
    const { id } = await api.start(goalSubmission(agent, shop, { values, limits: { silenceSeconds: 2 } }));
    expect(await api.reaches(id, 'stopped')).toMatchObject({ reasonCode: 'silence-limit' });
  }
});
