// What runs cost while they only wait, and whether a long backlog costs more for each goal than a short one.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { RunPage } from '../../harness/contract.ts';
import { goalSubmission } from '../../harness/goalpost.ts';
import type { Server } from '../../harness/server.ts';
import { activityDuring, memory } from '../proc.ts';
import type { Rig } from '../rig.ts';
import { ms, number, type Row, ratioRow } from '../table.ts';
import { paired } from '../timing.ts';

const MANY = 1000;
const MOST_MIB = 5;
const MOST_GROWTH = 12;
/** Longer than the server takes to give memory back, and Tokio to end its idle threads. */
const REST_MS = 12_000;
/** Long enough to hold one of the looks at the clock. */
const WATCH_MS = 60_000;
const SAMPLES = 3;

async function hasAny(server: Server, statuses: string): Promise<boolean> {
  return (await server.api.get<RunPage>(`/api/runs?status=${statuses}&limit=1`)).json.runs.length > 0;
}

async function memoryAtRest(server: Server): Promise<number> {
  await setTimeout(REST_MS);
  return memory(server, 'VmRSS');
}

async function idleWith(rig: Rig, kind: 'scheduled' | 'waiting'): Promise<Row[]> {
  const { world, goalpost } = rig.install();
  const agent = world.acpAgent([{ error: { code: 429, message: 'Rate limit exceeded. Try again in 5 hours.' } }]);
  const later = kind === 'scheduled' ? { startAt: 'in 5h' } : {};
  const submission = goalSubmission(agent, world.repository(), { workspace: 'copy', ...later });
  const server = await goalpost.serve();
  const submit = async (count: number): Promise<void> => {
    for (let run = 0; run < count; run++) await server.api.start(submission);
    while (await hasAny(server, kind === 'scheduled' ? 'running' : 'queued,running')) await setTimeout(300);
  };

  await submit(1);
  const withOne = await memoryAtRest(server);
  await submit(MANY - 1);
  const growth = (await memoryAtRest(server)) - withOne;
  const { cpuMs, wakeups } = await activityDuring(server, () => setTimeout(WATCH_MS));
  assert.ok(!(await hasAny(server, 'failed,done,stopped')), 'a run has ended');

  const runs = `${number(MANY)} ${kind} runs`;
  return [
    {
      what: `Memory that ${runs} add`,
      measured: `${number(growth, 1)} MiB`,
      target: `at most ${MOST_MIB} MiB`,
      holds: growth <= MOST_MIB,
    },
    {
      what: `Idle CPU over 60 s, with ${runs}`,
      measured: `${ms(cpuMs)}, wakeups: ${wakeups}`,
      target: 'under 10 ms',
      holds: cpuMs < 10,
    },
  ];
}

/** From the command's start to its exit, with an agent that ends at once. */
async function backlogMs(rig: Rig, goals: number): Promise<number> {
  const { world, goalpost } = rig.install();
  world.profile('quick', { protocol: 'plain', command: ['sh', '-c', 'cat > asked.txt; echo GOAL_STATUS: met'] });
  world.root.write({ 'list.md': Array.from({ length: goals }, (_, index) => `- Goal ${index}\n`).join('') });
  const project = world.repository().path;
  const began = performance.now();
  const { code } = await goalpost.exec('backlog', world.root.at('list.md'), '--agent', 'quick', '--project', project);
  assert.equal(code, 0);
  return performance.now() - began;
}

export async function night(rig: Rig): Promise<Row[]> {
  const times = await paired(
    SAMPLES,
    () => backlogMs(rig, 100),
    () => backlogMs(rig, 10),
  );
  return [
    ...(await idleWith(rig, 'scheduled')),
    ...(await idleWith(rig, 'waiting')),
    ratioRow('A backlog of 100 goals against 10', times, MOST_GROWTH),
  ];
}
