// Bad input gets its cause and the next step, and starts nothing.
import { expect, goalArgs, goalSubmission, test } from '../../harness/index.ts';

const MIB = 1024 * 1024;

test('the command line names what is wrong', async ({ world, goalpost }) => {
  const agent = world.plainAgent('met');
  const shop = world.repository();
  const target = ['--agent', agent.name, '--project', shop.path];
  const cases = {
    goalDescription: ['run', 'goal', ...target],
    'no-such-preset': ['run', 'no-such-preset', ...target],
    'no-such-command': [...goalArgs(agent, shop), '--command', 'no-such-command'],
    noSuchField: [...goalArgs(agent, shop), '--set', 'noSuchField=1'],
    'no-such-repository': [...goalArgs(agent, shop), '--write', 'no-such-repository'],
    'no-such-folder': [
      'run',
      'goal',
      '--agent',
      agent.name,
      '--project',
      shop.at('no-such-folder'),
      '--set',
      'goalDescription=x',
    ],
    'no-such-agent': goalArgs('no-such-agent', shop),
    'no-such-run': ['runs', 'show', 'no-such-run'],
  };

  for (const [cause, args] of Object.entries(cases)) {
    expect
      .soft(await goalpost.exec(...args), cause)
      .toMatchObject({ code: 2, stderr: expect.stringMatching(new RegExp(`${cause}.*hint:`, 's')) });
  }
  expect(await goalpost.runs()).toEqual([]);
});

test('an agent that is not installed is an unmet requirement, with how to get it', async ({ world, goalpost }) => {
  const { code, stderr } = await goalpost.exec(...goalArgs('claude', world.repository()));

  expect(code).toBe(3);
  expect(stderr).toMatch(/claude.*hint:.*install/is);
});

test('a port in use is named, with the way to choose another', async ({ server, goalpost }) => {
  const { port } = new URL(server.url);

  const { code, stderr } = await goalpost.exec('serve', '--port', port, '--no-open');

  expect(code).not.toBe(0);
  expect(stderr).toMatch(new RegExp(`${port}.*--port`, 's'));
});

test('the API names what is wrong', async ({ world, goalpost }) => {
  const agent = world.plainAgent('met');
  const shop = world.repository();
  const { api } = await goalpost.serve();
  const submit = (change: object) => api.post('/api/runs', goalSubmission(agent, shop, change));

  const unanswered = await submit({ values: { goalDescription: '  ' } });
  expect(unanswered).toBeRefusal(/goalDescription/);
  expect(JSON.stringify(unanswered.json.fields)).toContain('goalDescription');
  expect(await submit({ preset: 'no-such-preset' })).toBeRefusal(/no-such-preset/);
  expect(await submit({ commands: ['no-such-command'] })).toBeRefusal(/no-such-command/);
  expect(await submit({ values: { goalDescription: 'x', noSuchField: 'y' } })).toBeRefusal(/noSuchField/);
  expect(await submit({ project: shop.at('no-such-folder') })).toBeRefusal(/no-such-folder/);
  expect(await submit({ agent: 'no-such-agent' })).toBeRefusal(/no-such-agent/);
  expect(await submit({ agent: 'claude' })).toBeRefusal(/claude/);
  expect(await submit({ values: { goalDescription: 'x'.repeat(MIB + 1) } })).toBeRefusal(/1 MiB/);
  expect(await submit({ values: { goalDescription: 'x'.repeat(4 * MIB) } })).toBeRefusal(/4 MiB/);
  expect(await api.post('/api/runs', '{"preset": ')).toBeRefusal(/JSON|body/i);
  expect(await api.get('/api/runs/no-such-run')).toMatchObject({ status: 404, json: { code: expect.any(String) } });
  expect(await api.runs()).toEqual([]);
});

test('with no agent on the machine, the pages and the preview still work', async ({ world, server: { api } }) => {
  expect((await api.get('/')).status).toBe(200);
  expect(await api.get('/presets/goal')).toMatchObject({ status: 200, text: expect.stringMatching(/install/i) });
  expect(await api.post('/api/render', goalSubmission('claude', world.repository()))).toMatchObject({
    status: 200,
    json: { prelude: expect.stringMatching(/^\/goal /) },
  });
});
