// Whether a long queue costs more for each run than a short one.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { RunPage } from '../../harness/contract.ts';
import { goalSubmission } from '../../harness/goalpost.ts';
import type { Server } from '../../harness/server.ts';
import { cpuMs, threadCount } from '../proc.ts';
import type { Rig, Workspace } from '../rig.ts';
import { number, type Row, ratioRow } from '../table.ts';

const FEW = 100;
const MANY = 1000;
const MOST_GROWTH = 12;
/** Longer than Tokio keeps a thread that has nothing to do, so that only those are counted that stay. */
const THREAD_LINGER_MS = 11_000;

interface Cost {
  queueingMs: number;
  threads: number;
  cancellingMs: number;
}

/** Work that the server puts off until after its answer counts too. */
async function cpuMsAtRest(server: Server): Promise<number> {
  for (;;) {
    const before = cpuMs(server);
    await setTimeout(300);
    if (cpuMs(server) === before) return before;
  }
}

async function hasQueuedRuns(server: Server): Promise<boolean> {
  const { json } = await server.api.get<RunPage>('/api/runs?status=queued&limit=1');
  return json.runs.length > 0;
}

async function cancelAll(server: Server, ids: string[]): Promise<void> {
  // The oldest first, since that moves all the others up.
  for (const id of ids) assert.equal((await server.api.post(`/api/runs/${id}/cancel`)).status, 200);
  while (await hasQueuedRuns(server)) await setTimeout(300);
}

/** Linux counts CPU time in steps of 10 ms, so a short queue is filled several times, and the mean is taken. */
async function costOf(rig: Rig, length: number, workspace: Workspace): Promise<Cost> {
  const { world, goalpost } = rig.install();
  // Copies do not wait for a folder, only for a place.
  if (workspace === 'copy') world.configure({ max_parallel_runs: 1 });
  const agent = world.plainAgent('hold; met');
  const submission = { ...goalSubmission(agent, world.repository()), workspace };
  const server = await goalpost.serve();
  const holder = await server.api.start(submission);
  await agent.holding();

  const fillings = MANY / length;
  const cost = { queueingMs: 0, threads: 0, cancellingMs: 0 };
  for (let filling = 1; filling <= fillings; filling++) {
    const whenEmpty = await cpuMsAtRest(server);
    const ids: string[] = [];
    while (ids.length < length) ids.push((await server.api.start(submission)).id);
    const whenFull = await cpuMsAtRest(server);
    cost.queueingMs += (whenFull - whenEmpty) / fillings;
    if (filling === fillings) {
      await setTimeout(THREAD_LINGER_MS);
      cost.threads = threadCount(server);
    }
    await cancelAll(server, ids);
    cost.cancellingMs += ((await cpuMsAtRest(server)) - whenFull) / fillings;
  }

  assert.equal(agent.prompts().length, 1, 'a queued run started');
  agent.release();
  await server.api.reaches(holder.id, 'done');
  return cost;
}

export async function queue(rig: Rig, workspace: Workspace = 'in-place'): Promise<Row[]> {
  const few = await costOf(rig, FEW, workspace);
  const many = await costOf(rig, MANY, workspace);
  const inCopies = workspace === 'copy';
  const runs = `${number(MANY)} runs in ${inCopies ? 'copies' : 'one folder'} against ${FEW}`;
  return [
    ratioRow(`CPU time to queue ${runs}`, [many.queueingMs, few.queueingMs], MOST_GROWTH),
    {
      what: `Threads with ${number(MANY)} queued runs${inCopies ? ' in copies' : ''} against ${FEW}`,
      measured: `${many.threads} against ${few.threads}`,
      target: 'no more',
      holds: many.threads <= few.threads,
    },
    ratioRow(`CPU time to cancel ${runs}`, [many.cancellingMs, few.cancellingMs], MOST_GROWTH),
  ];
}
