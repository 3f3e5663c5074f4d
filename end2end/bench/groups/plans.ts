// How close a plan comes to its best schedule, and how its cost grows with its length.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { DatabaseSync } from 'node:sqlite';
import type { TaskList } from '../../harness/contract.ts';
import type { Folder } from '../../harness/folder.ts';
import type { World } from '../../harness/world.ts';
import { discard, repositoryOf } from '../large-projects.ts';
import type { Rig } from '../rig.ts';
import { number, type Row, ratioRow } from '../table.ts';
import { median, timed } from '../timing.ts';

const PLACES = 4;
const AGENT_SECONDS = 5;
const FILES = 500;
const TESTS = 50;
const SAMPLES = 3;
const MOST_GROWTH = 12;

/** The sizes of a phase's stages. A stage's tasks may work side by side, and need all of the stage before. */
type Phase = number[];
/** Setup, the foundation, three stories and the polish. */
const FORTY_TASKS: Phase[] = [[1, 2], [4, 1], [3, 1, 4], [6, 1, 2], [4, 1, 3], [7]];
const TWENTY_TASKS: Phase[] = [
  [1, 3],
  [4, 1, 3],
  [5, 1, 2],
];

/** It starts no process for a test, so that the time is Goalpost's and not the check's. */
const RUNNER = `count=0
for file in tests/*_test.sh; do
  name=\${file#tests/}; count=$((count + 1))
  if . ./$file; then echo "ok $count - \${name%_test.sh}"; else echo "not ok $count - \${name%_test.sh}"; failed=1; fi
done
echo 1..$count; [ -z "$failed" ]
`;
const moduleOf = (name: string): string => `value=${name}`;
const testOf = (name: string): string => `[ -e lib/${name}.sh ] && . ./lib/${name}.sh && [ $value = ${name} ]`;

/** A Spec Kit file, and the ids of each stage. */
function planOf(phases: Phase[]): { text: string; stages: string[][] } {
  const stages: string[][] = [];
  let [text, count] = ['# Tasks: Basket\n', 0];
  for (const [place, phase] of phases.entries()) {
    text += `\n## Phase ${place + 1}: Part ${place + 1}\n\n`;
    for (const size of phase) {
      const ids = Array.from({ length: size }, () => `T${String(++count).padStart(3, '0')}`);
      for (const id of ids) text += `- [ ] ${id} ${size > 1 ? '[P] ' : ''}Add lib/${id}.sh, with a test\n`;
      stages.push(ids);
    }
  }
  return { text, stages };
}

function projectOf(world: World, plan: string): Folder {
  const project = repositoryOf(world, FILES);
  for (let test = 0; test < TESTS; test++) {
    const name = `old${test}`;
    project.write({ [`lib/${name}.sh`]: moduleOf(name), [`tests/${name}_test.sh`]: testOf(name) });
  }
  return project.write({ 'tests/run.sh': RUNNER, 'specs/tasks.md': plan }).commit();
}

/** Not a `plainAgent`, whose rounds share a file for the prompt when they start at once. */
function addAgent(world: World, seconds: number): string {
  const folder = world.tmp.folder('agent');
  const program = folder.script(
    'agent',
    `[ "$1" = --version ] && exec echo 1.0.0
    [[ $(cat) =~ 'Your goal is task '(T[0-9]+) ]]; id=\${BASH_REMATCH[1]:-none}
    sleep ${seconds}
    mkdir -p lib tests
    echo "${moduleOf('$id')}" >lib/$id.sh
    echo "${testOf('$id').replace('$value', '\\$value')}" >tests/\${id}_test.sh
    printf 'Added lib/%s.sh and its test.\\nGOAL_STATUS: met\\n' $id`,
  );
  world.configure({ max_parallel_runs: PLACES, readable: [folder.path] });
  world.profile('worker', { protocol: 'plain', command: [program] });
  return 'worker';
}

function bytesOnDisk({ goalpostHome }: World): number {
  // The write-ahead log stops growing at a few MB, which would flatter the ratio.
  const database = new DatabaseSync(goalpostHome.at('goalpost.db'));
  database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  database.close();
  const usage = execFileSync('du', ['--summarize', '--block-size=1', goalpostHome.path], { encoding: 'utf8' });
  return Number.parseInt(usage, 10);
}

interface Cost {
  time: number;
  bytes: number;
}

async function costOf(rig: Rig, phases: Phase[], agentSeconds: number): Promise<Cost> {
  const { world, goalpost } = rig.install();
  const { text, stages } = planOf(phases);
  const project = projectOf(world, text);
  const agent = addAgent(world, agentSeconds);
  const command = ['plan', project.at('specs/tasks.md'), '--agent', agent, '--project', project.path];

  const { tasks } = (await goalpost.json<TaskList>(...command, '--dry-run')).json;
  const needs = stages.flatMap((ids, stage) => ids.map(() => stages[stage - 1] ?? []));
  assert.deepEqual(
    tasks.map(({ after }) => after),
    needs,
    'Goalpost reads another graph',
  );

  // What every home has, such as its reserve of disk, does not count.
  const first = await goalpost.goal(agent, world.repository('other'), '--workspace', 'copy');
  await discard(goalpost, first.id);
  const before = bytesOnDisk(world);

  const [time, plan] = await timed(() => goalpost.run(...command, '--done-when', 'sh tests/run.sh', '--yes'));
  assert.equal(plan.evidence?.level, 'proven', plan.reason);
  assert.equal(plan.taskCounts?.merged, tasks.length);
  assert.equal(plan.rounds, tasks.length, 'rounds');
  assert.equal(plan.changedFiles.length, 2 * tasks.length, 'changed files');
  return { time, bytes: bytesOnDisk(world) - before };
}

async function schedule(rig: Rig): Promise<Row> {
  // No two stages can overlap, so no schedule has fewer turns.
  const turns = FORTY_TASKS.flat().reduce((sum, size) => sum + Math.ceil(size / PLACES), 0);
  const { time } = await costOf(rig, FORTY_TASKS, AGENT_SECONDS);
  const what = `A plan of 40 tasks of ${AGENT_SECONDS} s, against the best schedule for ${PLACES} places`;
  return ratioRow(what, [time, turns * AGENT_SECONDS * 1000], 1.2);
}

async function growth(rig: Rig): Promise<Row[]> {
  const tenfold = Array.from({ length: 10 }, () => TWENTY_TASKS).flat();
  const shorts: Cost[] = [];
  const longs: Cost[] = [];
  while (longs.length < SAMPLES) {
    shorts.push(await costOf(rig, TWENTY_TASKS, 0));
    longs.push(await costOf(rig, tenfold, 0));
  }
  const medians = (key: keyof Cost): [number, number] => [
    median(longs.map((cost) => cost[key])),
    median(shorts.map((cost) => cost[key])),
  ];
  const [long, short] = medians('bytes');
  const what = 'A plan of 200 tasks against 20';
  return [
    ratioRow(`${what}: time`, medians('time'), MOST_GROWTH),
    {
      what: `${what}: disk`,
      measured: `${number(long / short, 2)}× (${number(long / 1e6, 1)} MB against ${number(short / 1e6, 1)} MB)`,
      target: `at most ${MOST_GROWTH}×`,
      holds: long / short <= MOST_GROWTH,
    },
  ];
}

export async function plans(rig: Rig): Promise<Row[]> {
  return [await schedule(rig), ...(await growth(rig))];
}
