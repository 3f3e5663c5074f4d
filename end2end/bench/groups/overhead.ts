// What `goalpost run` adds to the real `claude`.
import assert from 'node:assert/strict';
import type { Folder } from '../../harness/folder.ts';
import { Process } from '../../harness/processes.ts';
import type { Rig } from '../rig.ts';
import { type Row, ratioRow } from '../table.ts';
import { paired, type Sampler, timed } from '../timing.ts';

const SCRIPT = [{ shell: 'echo Hello >greeting.txt' }, { say: 'The greeting is written.' }];

export async function overhead(rig: Rig): Promise<Row[]> {
  const { world, goalpost } = rig.install();
  world.install('claude');
  const claude = world.bin.at('claude');
  const preset = world.preset('greet', { commands: [{ id: 'greet', prompt: 'Write the greeting.' }] });

  let projects = 0;
  const sampler = (start: (project: Folder) => Process): Sampler => {
    return async () => {
      const project = world.repository(`shop-${projects++}`);
      const turnsBefore = rig.model.turns.length;
      rig.model.script(SCRIPT);
      const [time, { code, stderr }] = await timed(() => start(project).ended);
      assert.equal(code, 0, stderr);
      assert(project.has('greeting.txt'), 'the agent did not do its work');
      assert.equal(rig.model.turns.length - turnsBefore, SCRIPT.length, 'turns of the model');
      return time;
    };
  };
  const run = (agent: string) => (project: Folder) =>
    goalpost.spawn('run', preset.path, '--agent', agent, '--project', project.path, '--set', 'topic=Greetings');

  // One run through a recorder gives the bare CLI the very flags and input that Goalpost uses.
  const tape = world.tmp.folder('tape');
  const recorder = tape.script(
    'recorder',
    `[ "$1" = -p ] || exec claude "$@"
    printf '%s\\n' "$@" >'${tape.at('flags')}'
    exec claude "$@" < <(tee '${tape.at('input')}')`,
  );
  world.configure({ writable: [tape.path] });
  world.profile('recorded', { family: 'claude', command: [recorder] });
  await sampler(run('recorded'))();
  const [flags, input] = [tape.read('flags').trimEnd().split('\n'), tape.read('input')];
  const bare = (project: Folder): Process => {
    const process = new Process(claude, flags, project.path, world.env);
    process.child.stdin.end(input);
    return process;
  };

  const times = await paired(15, sampler(run('claude')), sampler(bare));
  return [ratioRow('A one-step `goalpost run` on `claude`, against the bare CLI', times, 1.25)];
}
