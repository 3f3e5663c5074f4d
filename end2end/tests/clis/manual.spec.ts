// Every `goalpost` line of the manual's shell examples is run as it is written, and must succeed.
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Folder } from '../../harness/folder.ts';
import { Forge } from '../../harness/forge/index.ts';
import { expect, GOALPOST, listing, packageFiles, skillFile, test } from '../../harness/index.ts';
import { Server } from '../../harness/server.ts';

const ROOT = join(import.meta.dirname, '../../..');
const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];

function commandsIn(page: string): string[] {
  const blocks = readFileSync(join(ROOT, page), 'utf8').matchAll(/^```sh\n(.*?)^```/gms);
  const lines = [...blocks].flatMap(([, block]) => block.replaceAll('\\\n', '').split('\n'));
  return lines.filter((line) => line.startsWith('goalpost '));
}

/** Adds the field and the command that the guide to presets shows. */
function followGuide(preset: Folder): void {
  const [field, command] = [
    ...readFileSync(join(ROOT, 'docs/presets.md'), 'utf8').matchAll(/^```json\n(.*?)^```/gms),
  ].map(([, json]) => json);
  preset.write({
    'panel.json': preset.read('panel.json').replace('"fields": [', `"fields": [${field},`),
    'commands.json': preset.read('commands.json').replace('"commands": [', `"commands": [${command},`),
  });
}

/** It adds a file to each repository that it may write, and makes the project's number better. */
const AGENT = `if grep -q '<plan>' "$prompt"; then echo '<plan>'; cat tasks.txt; echo '</plan>'
else touch repos/web/$round.txt; touch $round.txt; grep -q '<measure>' "$prompt" && echo 2 > cost.txt
fi 2> /dev/null
grep -q 'Wait for a word' "$prompt" && hold
met`;
const TASKS = '- [ ] T1 Add the card\n- [ ] T2 Take it at the till\n';
const PROJECT = {
  '.gitignore': 'repos/\n',
  'goalpost.toml': `preview = "node -e 'require(\\"http\\").createServer().listen(0)'"\n`,
  'cost.txt': '10\n',
  'bench.js': "console.log(require('fs').readFileSync('cost.txt', 'utf8'));\n",
  'tasks.md': TASKS,
  'tasks.txt': TASKS,
  'tonight.md': '- Fix the cart\n- Fix the till\n',
  'cart.png': 'A picture\n',
};

for (const page of PAGES.filter((page) => page.endsWith('.md') && commandsIn(page).length > 0)) {
  test(`the commands of ${page} work`, async ({ world, goalpost, site }) => {
    test.slow();
    const shop = world.home.repository('code/shop', PROJECT);
    const agent = world.plainAgent(AGENT);
    for (const name of ['claude', 'codex', 'gemini', 'thorough']) world.profile(name, agent.profile);
    const commands = commandsIn(page);
    const mentions = (words: string): boolean => commands.some((command) => command.includes(words));
    for (const tool of ['cargo', 'make', 'npm', 'goalpost']) {
      const body = tool === 'goalpost' ? `exec ${GOALPOST} "$@"` : 'echo $((100 - $(cat cost.txt) * 3))%';
      rmSync(world.bin.at(tool), { force: true });
      chmodSync(world.bin.write({ [tool]: `#!/bin/sh\n${body}\n` }).at(tool), 0o755);
    }
    world.home.write({ 'notes/today.md': 'Notes\n' });
    world.skill('last30days', 'Look it up.');
    if (mentions('repos/')) for (const name of ['web', 'api']) shop.repository(`repos/${name}`);
    for (const [name, file] of Object.entries(packageFiles('team', '1.0.0')))
      shop.write({ [`.goalpost/presets/team/${name}`]: file });
    const forge = mentions('--issue') || mentions('--keep pr') ? await Forge.start('github', world, shop) : undefined;
    const repository = forge?.repository;
    repository?.issues.set(42, { title: 'The price is wrong', body: 'It says 9.', notes: [] });

    const start = async (goal: string, ...flags: string[]): Promise<string> =>
      (await goalpost.run('goal', goal, '--agent', 'claude', '--project', shop.path, '--done-when', 'true', ...flags))
        .id;
    /** What a word in capitals stands for. */
    const meaningOf = async (word: string, command: string): Promise<string> => {
      if (word === 'URL') return site.catalog(listing('survey', '1.0.0'));
      if (word === 'SOURCE') return world.root.folder('skills', { 'tidy/SKILL.md': skillFile('tidy') }).path;
      if (word === 'NAME') return 'tidy';
      if (command.includes('preset')) return command.includes('--catalog') ? 'survey' : 'team';
      return command.includes('runs say') ? start('Wait for a word', '--detach') : start('Fix the cart');
    };

    for (const written of commands) {
      let command = written.replace(/ +#.*/, '');
      for (const [word] of command.matchAll(/(?<= )(?:ID|[ABC]|URL|SOURCE|NAME)(?= |$)/g)) {
        command = command.replace(new RegExp(` ${word}(?= |$)`), ` ${await meaningOf(word, written)}`);
      }
      if (/runs keep last --as commit/.test(command)) await start('Fix the till');
      if (/runs address/.test(command)) repository?.comment(repository.pullRequests[0], 'ada', 'Round it.');
      if (command.includes('--command draft')) followGuide(shop.folder('release-notes'));
      // Without a terminal, nobody can be asked.
      const answer = /skill add|preset (add|trust)/.test(command) && !command.includes('--yes') ? ' --yes' : '';
      const process = world.spawn(
        '/bin/bash',
        '-c',
        `cd ${shop.path} && exec ${command}${answer}${command.includes('--presets') ? ' --port 0 --no-open' : ''}`,
      );
      if (command.includes('--presets')) {
        await Server.whenListening(process);
        await process.kill('SIGTERM');
        continue;
      }
      const { code, stdout, stderr } = await process.ended;
      expect(code, `${written}\n${stdout}\n${stderr}`).toBe(0);
      if (/(plan|backlog).*--detach/.test(command) && !command.includes('--at'))
        await goalpost.exec('runs', 'wait', 'last', '--project', shop.path);
    }
  });
}
