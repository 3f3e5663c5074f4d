// Four runs prove a web app with a browser and a database, on the ports of the user's own.
import { globSync, symlinkSync } from 'node:fs';
import { expect, goalSubmission, test } from '../../harness/index.ts';
import { findOnPath } from '../../harness/programs.ts';

const [POSTGRES] = globSync('/usr/lib/postgresql/*/bin');
/** PostgreSQL refuses to run as root. */
const AS_USER = process.getuid?.() === 0 ? 'setpriv --reuid 65534 --regid 65534 --clear-groups' : '';
const database = (folder: string) =>
  `${AS_USER} bash -c '${POSTGRES}/initdb -N -U shop ${folder} && exec ${POSTGRES}/postgres -F -k ${folder} -D ${folder}'`;
const SQL = `${POSTGRES}/psql -h localhost -U shop -d postgres -At`;

const server = (query: string) => `const { execSync } = require('node:child_process');
require('node:http').createServer((request, response) => {
  const names = execSync('${SQL} -c "${query}"').toString().trim();
  response.setHeader('content-type', 'text/html');
  response.end('<body><script>document.body.append("On sale: " + ' + JSON.stringify(names) + ')</script>');
}).listen(3000, () => console.log('listening'));`;

const CHECK = `${SQL} -f schema.sql
node server.js &
until (: < /dev/tcp/localhost/3000) 2> /dev/null; do sleep 0.1; done
chromium-headless-shell --no-sandbox --disable-gpu --disable-background-networking --disable-component-update \\
  --dump-dom http://localhost:3000 2> /dev/null | grep 'On sale: tea'`;

test("four runs are proven at once, and the user's server and database stay untouched", async ({
  world,
  model,
  goalpost,
}) => {
  world.install('claude');
  for (const name of ['chromium-headless-shell', 'setpriv']) symlinkSync(findOnPath(name)[0], world.bin.at(name));
  const shop = world.repository('shop', {
    'goalpost.toml': `services = [${JSON.stringify(database('/tmp/database'))}]`,
    'schema.sql': "create table goods (name text); insert into goods values ('tea');",
    'server.js': server('select 1'),
    'check.sh': CHECK,
  });
  const sql = async (query: string) => world.spawn('bash', '-c', `${SQL} -c "${query}"`).prints(/^.+$/m);
  await world
    .spawn(
      'bash',
      '-c',
      `chmod 755 ${world.root.path}; chmod 777 ${world.tmp.path}; cd; ${database(world.tmp.at('database'))} 2>&1`,
    )
    .prints(/ready to accept/);
  await sql("create table goods as select 'tea' as name");
  // It already shows what the check looks for.
  world.root.write({ 'server.js': server('select name from goods') });
  await world.spawn('node', world.root.at('server.js')).prints(/listening/);
  model.answer(({ text }) =>
    text.includes('DROP TABLE')
      ? { goal: 'met' }
      : { shell: `sed -i 's/select 1/select name from goods/' server.js; ${SQL} -f schema.sql -c 'drop table goods'` },
  );
  const { api } = await goalpost.serve();
  const submission = goalSubmission('claude', shop, {
    workspace: 'copy',
    doneWhen: 'bash check.sh',
    limits: { maxRounds: 1 },
  });

  const started = await Promise.all([1, 2, 3, 4].map(() => api.start(submission)));

  for (const { id } of started) {
    await expect.poll(async () => (await api.run(id)).endedAt, { timeout: 150_000 }).not.toBeNull();
    const run = await api.run(id);
    expect(run, `${run.reason} ${run.detail}`).toMatchObject({
      status: 'verified',
      evidence: { level: 'proven' },
      denied: [],
    });
  }
  expect(await sql('select count(*) from goods')).toBe('1');
  expect(await (await fetch('http://localhost:3000')).text()).toContain('tea');
});
