// Fifty followed pull requests, and how soon a preview can be reached.

import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

import { Forge } from '../../harness/forge/index.ts';
import { goalSubmission } from '../../harness/goalpost.ts';
import type { Rig } from '../rig.ts';
import { ms, number, type Row } from '../table.ts';
import { sampled } from '../timing.ts';

const PULL_REQUESTS = 50;
const WATCHED_MINUTES = 2;
const HOURLY_ALLOWANCE = 5000;
/** It names no port, which is the slow case, and answers with the time at which it began to listen. */
const SERVER = `let since;
require('node:http').createServer((_, response) => response.end(String(since))).listen(0, () => { since = Date.now(); });`;

export async function staying(rig: Rig): Promise<Row[]> {
  return [...(await following(rig)), await preview(rig)];
}

async function following(rig: Rig): Promise<Row[]> {
  const { world, goalpost } = rig.install();
  const shop = world.repository();
  const forge = await Forge.start('github', world, shop);
  const agent = world.plainAgent('touch new.txt; met');
  const { api, process } = await goalpost.serve();
  const threads = () => readdirSync(`/proc/${process.child.pid}/task`).length;
  const ids = [];
  while (ids.length < PULL_REQUESTS) {
    const { id } = await api.start(goalSubmission(agent, shop, { keep: 'pr', doneWhen: 'test -e new.txt' }));
    ids.push((await api.reaches(id, 'verified')).id);
  }
  // The threads that served those requests end meanwhile.
  await sleep(15_000);
  const [threadsBefore, requestsBefore] = [threads(), forge.requests.length];
  for (const id of ids) await api.post(`/api/runs/${id}/follow`);
  await sleep(30_000);
  const atStart = forge.requests.length - requestsBefore;
  await sleep(WATCHED_MINUTES * 60_000);
  const hourly = ((forge.requests.length - requestsBefore - atStart) * 60) / WATCHED_MINUTES;
  const most = HOURLY_ALLOWANCE / 10;
  const more = threads() - threadsBefore;
  forge.close();
  return [
    {
      what: 'Requests an hour for 50 followed pull requests',
      measured: number(hourly),
      target: `under ${most}`,
      holds: hourly < most,
    },
    { what: 'Requests to begin following them', measured: number(atStart) },
    { what: 'Further threads for them', measured: number(more), target: 'none each', holds: more < PULL_REQUESTS },
  ];
}

async function preview(rig: Rig): Promise<Row> {
  const { world, goalpost } = rig.install();
  const shop = world.repository('shop', { 'server.js': SERVER, 'goalpost.toml': 'preview = "node server.js"' });
  const { id } = await goalpost.goal(world.plainAgent('touch new.txt; met'), shop, '--workspace', 'copy');
  const time = await sampled(11, async () => {
    const { json } = await goalpost.json<{ url: string }>('runs', 'preview', id);
    const since = Number(await (await fetch(json.url)).text());
    const delay = Date.now() - since;
    await goalpost.exec('runs', 'preview', id, '--stop');
    return delay;
  });
  return {
    what: "From a preview's server listening to its first page",
    measured: ms(time),
    target: 'under 1 s',
    holds: time < 1000,
  };
}
