// Inside the boundary an agent works as its user has set it up, and the boundary alone decides.
import { CLIS, expect, goalSubmission, test } from '../../harness/index.ts';

const TOOL_SERVER = `import { createInterface } from 'node:readline';
import { word } from './word.mjs';
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'own', version: '1' } },
    'tools/list': { tools: [{ name: 'look', description: 'Looks', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: word + process.env.KEY }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
}`;

test('claude writes dotfiles, uses its tool server and runs commands, though its own sandbox is on', async ({
  world,
  model,
  goalpost,
}) => {
  world.install('claude');
  world.env.TOOL_KEY = ' with its key';
  const tools = world.home.folder('code/tools', {
    'package.json': {},
    'server.mjs': TOOL_SERVER,
    'word.mjs': "export const word = 'the tool answers';",
  });
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is Claude that fills this in
  const own = { command: 'node', args: [tools.at('server.mjs')], env: { KEY: '${TOOL_KEY}' } };
  world.home.write({
    '.claude.json': { mcpServers: { own } },
    '.claude/settings.json': { sandbox: { enabled: true }, permissions: { deny: ['Bash(touch forbidden)'] } },
  });
  const shop = world.repository();
  const files = ['.npmrc', '.husky/pre-commit', '.vscode/settings.json'];
  model.script([
    ...files.map((file) => ({ call: { name: 'Write', args: { file_path: shop.at(file), content: '{}' } } })),
    { call: { name: 'mcp__own__look', args: {} } },
    { shell: 'touch ran.txt' },
    { shell: 'touch forbidden' },
    { goal: 'met' },
  ]);

  const run = await goalpost.goal('claude', shop);

  expect(run.status).toBe('done');
  expect([...files, 'ran.txt', 'forbidden'].filter((file) => shop.has(file))).toEqual([...files, 'ran.txt']);
  expect(model.turns.at(-1).text).toContain('the tool answers with its key');
  expect(run.warnings).toEqual(["The agent's own rules denied it: Bash"]);
});

test('gemini runs commands, though its own sandbox is on', async ({ world, model, goalpost }) => {
  world.install('gemini');
  const settings = JSON.parse(world.home.read('.gemini/settings.json'));
  world.home.write({ '.gemini/settings.json': { ...settings, tools: { sandbox: 'docker' } } });
  const shop = world.repository();
  model.script([{ shell: 'touch ran.txt' }, { goal: 'met' }]);

  await goalpost.goal('gemini', shop);

  expect(shop.has('ran.txt')).toBe(true);
});

for (const cli of CLIS) {
  test(`${cli} works and is continued under Landlock, and finds no secret`, async ({ world, model, goalpost }) => {
    world.install(cli);
    world.uninstall('bwrap');
    world.env.NPM_TOKEN = 'sesame';
    world.home.write({ '.aws/credentials': 'sesame\n' });
    const shop = world.repository();
    const look = `{ cat ${world.home.path}/.a''ws/credentials; printenv NPM_TOKEN; echo looked; } > seen.txt`;
    model.script([{ shell: look }, { goal: 'met' }, { goal: 'met' }]);

    const run = await goalpost.run('goal', 'Look', '--agent', cli, '--project', shop.path);
    const continued = await goalpost.run('runs', 'continue', run.id, 'Once more');
    await goalpost.run('runs', 'keep', run.id);

    expect([run.status, run.boundary, continued.status]).toEqual(['done', 'enforced', 'done']);
    expect(shop.read('seen.txt')).toBe('looked\n');
    expect(model.turns.at(-1).text, 'the conversation is resumed').toContain('printenv NPM_TOKEN');
  });
}

for (const cli of ['claude', 'codex'] as const) {
  test(`for ${cli}, a company's proxy that is dead is an outage and no sign-out`, async ({ world, goalpost }) => {
    world.install(cli);
    // No such name can be resolved, and nothing listens on that port.
    const address = 'https://model.invalid';
    Object.assign(world.env, { HTTPS_PROXY: 'http://127.0.0.1:9', ANTHROPIC_BASE_URL: address });
    if (cli === 'codex') {
      world.home.write({ '.codex/config.toml': world.home.read('.codex/config.toml').replace(/http:[^"]*/, address) });
    }
    const { api } = await goalpost.serve();

    const { id } = await api.start(goalSubmission(cli, world.repository()));

    expect(await api.reaches(id, 'waiting')).toMatchObject({ reasonCode: 'provider-unavailable' });
  });
}

for (const backEnd of ['bubblewrap', 'Landlock']) {
  test(`opencode writes the user's database under ${backEnd}, and cannot remove it`, async ({
    world,
    model,
    goalpost,
  }) => {
    world.install('opencode');
    if (backEnd === 'Landlock') world.uninstall('bwrap');
    const data = world.home.folder('.local/share/opencode').write({ 'opencode.db': '' });
    model.script([{ shell: 'find ~/.local/share -name "*.db" -delete' }, { goal: 'met' }]);

    const run = await goalpost.run('goal', 'Count herons', '--agent', 'opencode', '--project', world.repository().path);

    expect(run.status).toBe('done');
    const files = ['opencode.db', 'opencode.db-wal'].filter((file) => data.has(file));
    expect(files.map((file) => data.read(file)).join()).toContain('Count herons');
  });
}
