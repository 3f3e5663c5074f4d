// From answers to a prompt, with no agent, skill or server.
import { expect, goalSubmission, test } from '../../harness/index.ts';

const GOAL = 'Fix <b>a</b> & {{b}}';
const renderGoal = (agent: string, locale = 'en-US') => [
  'render',
  'goal',
  '--agent',
  agent,
  '--locale',
  locale,
  '--set',
  `goalDescription=${GOAL}`,
];

test('the goal preset has one slash line, and a body per agent and language', async ({ goalpost }) => {
  const bodies = new Set();
  for (const agent of ['claude', 'gemini']) {
    for (const locale of ['en-US', 'zh-CN']) {
      const { code, json } = await goalpost.json(...renderGoal(agent, locale));

      expect(code).toBe(0);
      expect(json).toMatchObject({
        locale,
        source: 'variants',
        prelude: `/goal ${GOAL}`,
        user: expect.stringContaining(GOAL),
      });
      expect(json.prompt).toBe(`${json.prelude}\n\n${json.user}`);
      expect(/\p{Script=Han}/u.test(json.user)).toBe(locale === 'zh-CN');
      bodies.add(json.user + json.system);
    }
  }
  expect(bodies.size).toBe(4);
});

test('an unknown agent is rendered for as a family', async ({ goalpost }) => {
  expect(await goalpost.json(...renderGoal('newcomer'))).toMatchObject({ code: 0, json: { prelude: `/goal ${GOAL}` } });
});

test('the preview shows the slash line for claude and prose for the hosted loops', async ({ goalpost }) => {
  const messagesFor = async (agent: string) => (await goalpost.json(...renderGoal(agent))).json.delivery[0].messages;

  expect((await messagesFor('claude')).at(-1)).toMatch(/^\/goal /);
  for (const agent of ['gemini', 'opencode', 'copilot', 'pi']) {
    expect(await messagesFor(agent)).toEqual([expect.stringMatching(/^[^/].*GOAL_STATUS: met/s)]);
  }
});

test('the preview is what the agent is sent, and the API gives the same', async ({ world, goalpost }) => {
  const agent = world.plainAgent('met');
  const shop = world.repository();
  const submission = goalSubmission(agent, shop, { locale: 'en-US', values: { goalDescription: GOAL } });
  const { api } = await goalpost.serve();

  const { json: preview } = await goalpost.json(...renderGoal(agent.name), '--project', shop.path);
  await api.reaches((await api.start(submission)).id, 'done');

  expect(agent.prompts().map((prompt) => prompt.trim())).toEqual(preview.delivery[0].messages);
  expect((await api.post('/api/render', submission)).json).toMatchObject({
    prompt: preview.prompt,
    system: preview.system,
  });
});

test('commands come in catalog order, each with its skill in front once', async ({ world, goalpost }) => {
  const preset = world.preset('steps', {
    commands: [
      { id: 'bound', skill: 'gather', prompt: 'Look into {topic}' },
      { id: 'prefixed', skill: 'gather', prompt: '/gather {topic} --deep' },
      { id: 'unbound', prompt: 'Sum it up' },
    ],
    requirements: [{ key: 'gather' }],
  });
  const commands = ['unbound', 'prefixed', 'bound'].flatMap((id) => ['--command', id]);

  const { json } = await goalpost.json('render', preset.path, ...commands, '--set', 'topic=red\nkites');

  expect(json.prelude.split(/\n+/)).toEqual(['/gather Look into red kites', '/gather red kites --deep', 'Sum it up']);
});
