// What a private copy costs in time, disk and memory.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Run } from '../../harness/contract.ts';
import { DEFAULT_GOAL, goalSubmission } from '../../harness/goalpost.ts';
import type { Server } from '../../harness/server.ts';
import { discard, FEW_FILES, MANY_FILES, repositoryOf } from '../large-projects.ts';
import { memory } from '../proc.ts';
import type { Rig } from '../rig.ts';
import { ms, number, type Row, ratioRow } from '../table.ts';
import { median, paired, type Sampler, timed } from '../timing.ts';

const CHECKOUT = process.env.GOALPOST_BENCH_CHECKOUT || join(import.meta.dirname, '../../..');
/** The checkout's targets are for this much ignored. One with twice as much may take twice the time and disk. */
const USUAL_GIGABYTES = 2;
const PATIENCE_SECONDS = 60;
const GREET = 'echo Hello >greeting.txt';

// The user's own toolchain and crates, since with others nothing would be fresh.
const { CARGO_HOME = join(homedir(), '.cargo'), RUSTUP_HOME = join(homedir(), '.rustup') } = process.env;
// A build that does compile would take minutes, and has missed the target by its first crate.
const RELEASE_BUILD = `env PATH='${process.env.PATH}' timeout ${PATIENCE_SECONDS} cargo build --release --locked --offline --verbose`;

function ignoredGigabytes(): number {
  const options = { cwd: CHECKOUT, encoding: 'utf8' } as const;
  const listing = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const input = execFileSync('git', listing, options);
  const sizes = execFileSync('du', ['--bytes', '--summarize', '--total', '--files0-from=-'], { ...options, input });
  const total = sizes.trimEnd().split('\n').at(-1) ?? '';
  return Number.parseInt(total, 10) / 1e9;
}

async function builtCheckout(rig: Rig): Promise<Row[]> {
  if (!existsSync(join(CHECKOUT, 'target/release'))) {
    const measured = 'could not be measured: it has no release build';
    return [{ what: 'A copy of the built checkout', measured, holds: false }];
  }
  const ignored = ignoredGigabytes();
  const what = `A copy of the built checkout, with ${number(ignored, 1)} GB ignored`;
  const scale = Math.max(1, Math.floor(ignored / USUAL_GIGABYTES));
  const [mostMilliseconds, mostMegabytes] = [1000 * scale, 20 * scale];
  const { world, goalpost } = rig.install();
  const notes = world.tmp.folder('notes');
  world.configure({ writable: [notes.path] });
  Object.assign(world.env, { CARGO_HOME, RUSTUP_HOME });
  // It writes a file, since a copy without changes is freed before its size can be read.
  const starter = world.plainAgent(`date +%s%3N >'${notes.at('started')}'; ${GREET}; met`);
  const builder = world.plainAgent(`${RELEASE_BUILD} >'${notes.at('build')}' 2>&1; ${GREET}; met`);
  const sample = async (agent: { name: string }) => {
    const flags = ['--agent', agent.name, '--project', CHECKOUT, '--workspace', 'copy'];
    const began = Date.now();
    const { json, code } = await goalpost.json<Run & { copyBytes: number | null }>('goal', DEFAULT_GOAL, ...flags);
    assert.equal(code, 0, json.reason);
    assert(json.copyBytes, 'the run has no copy');
    await discard(goalpost, json.id);
    return { began, megabytes: json.copyBytes / 1e6 };
  };

  const times: number[] = [];
  let megabytes = 0;
  while (times.length < 6) {
    const copy = await sample(starter);
    times.push(Number(notes.read('started')) - copy.began);
    megabytes = Math.max(megabytes, copy.megabytes);
  }
  // The first run in a project has no earlier snapshot to build on.
  const [first = 0, ...later] = times;
  const ready = median(later);

  await sample(builder);
  const log = notes.read('build');
  const count = (word: string): number => log.match(new RegExp(`^ *${word} `, 'gm'))?.length ?? 0;
  const [compiled, hasFinished] = [count('Compiling'), count('Finished') > 0];
  const isWarm = compiled === 0 && hasFinished;
  if (!isWarm) console.error(log.replace(/^ *(Fresh|Running) .*\n/gm, ''));
  return [
    {
      what: `${what}: until the agent starts`,
      measured: `${ms(ready)}; ${ms(first)} the first time`,
      target: `at most ${ms(mostMilliseconds)}`,
      holds: ready <= mostMilliseconds,
    },
    {
      what: `${what}: disk`,
      measured: `${number(megabytes, 1)} MB`,
      target: `at most ${mostMegabytes} MB`,
      holds: megabytes <= mostMegabytes,
    },
    {
      what: `${what}: \`cargo build --release\``,
      measured: `${compiled} compiled, ${count('Fresh')} fresh${hasFinished ? '' : '; did not finish'}`,
      target: 'compiles nothing',
      holds: isWarm,
    },
  ];
}

async function makingAndKeeping(rig: Rig, files: number): Promise<{ server: Server; sampler: Sampler }> {
  const { world, goalpost } = rig.install();
  const agent = world.plainAgent('echo "Hello $round" >greeting.txt; met');
  const project = repositoryOf(world, files);
  const server = await goalpost.serve();
  let round = 0;
  const sampler = async () => {
    round++;
    const [making, id] = await timed(async () => {
      // With a check, keeping onto a project that has moved on takes a second copy.
      const doneWhen = 'test -f greeting.txt';
      const { id } = await server.api.start(goalSubmission(agent, project, { workspace: 'copy', doneWhen }));
      await server.api.events(id);
      return id;
    });
    await server.api.reaches(id, 'verified');
    project.write({ 'unrelated.txt': `Edit ${round}\n` });
    // By the morning a copy is on the disk, which makes it slower to free. Left to chance, only the large one would be.
    execFileSync('sync', ['--file-system', project.path]);
    const [keeping, { status, text }] = await timed(() => server.api.post(`/api/runs/${id}/keep`, { as: 'files' }));
    assert.equal(status, 200, text);
    assert.equal(project.read('greeting.txt'), `Hello ${round}\n`);
    assert.equal(project.read('unrelated.txt'), `Edit ${round}\n`);
    return making + keeping;
  };
  return { server, sampler };
}

async function growth(rig: Rig): Promise<Row[]> {
  const many = await makingAndKeeping(rig, MANY_FILES);
  const few = await makingAndKeeping(rig, FEW_FILES);
  const times = await paired(3, many.sampler, few.sampler);
  const peak = memory(many.server, 'VmHWM');
  const what = `Making and keeping a copy of ${number(MANY_FILES)} files against ${number(FEW_FILES)}`;
  return [
    ratioRow(`${what}: time`, times, 12),
    {
      what: `${what}: peak memory`,
      measured: `${number(peak, 1)} MiB against ${number(memory(few.server, 'VmHWM'), 1)} MiB`,
      target: 'at most 64 MiB',
      holds: peak <= 64,
    },
  ];
}

export async function copies(rig: Rig): Promise<Row[]> {
  return [...(await builtCheckout(rig)), ...(await growth(rig))];
}
