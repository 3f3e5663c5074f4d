// What a server costs while nothing happens.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { Server } from '../../harness/server.ts';
import { activityDuring, memory } from '../proc.ts';
import { type Rig, visit } from '../rig.ts';
import { seedRuns } from '../seed.ts';
import { number, type Row } from '../table.ts';

const MOST_MIB = 40;
const PAGES = ['/runs', '/presets', '/presets/goal', '/skills', '/projects', '/agents'];
/** Spare worker threads end after ten seconds. */
const SETTLE_SECONDS = 12;
const WATCH_SECONDS = 20;

function memoryRow(what: string, server: Server): Row {
  const mebibytes = memory(server, 'VmRSS');
  const measured = `${number(mebibytes, 1)} MiB`;
  return { what, measured, target: `at most ${MOST_MIB} MiB`, baseline: '22 MiB', holds: mebibytes <= MOST_MIB };
}

export async function idle(rig: Rig): Promise<Row[]> {
  const installation = rig.install();
  const run = await seedRuns(installation, 10);
  const server = await installation.goalpost.serve();
  await setTimeout(1000);
  const afterStart = memoryRow('Idle memory, after start', server);

  const tab = await rig.tab(server);
  for (const path of [...PAGES, `/runs/${run}`]) await visit(tab, server.url + path);
  await visit(tab, `${server.url}/runs/${run}/changes`);
  await tab.locator('.line .string').first().waitFor();
  await tab.goto('about:blank');
  const [stream] = await Promise.all([tab.waitForResponse('**/api/events*'), visit(tab, server.url)]);
  assert(stream.ok(), 'the tab has no event stream');
  await setTimeout(SETTLE_SECONDS * 1000);

  let requests = 0;
  tab.on('request', () => requests++);
  const { cpuMs, wakeups } = await activityDuring(server, () => setTimeout(WATCH_SECONDS * 1000));
  return [
    afterStart,
    memoryRow('Idle memory, after nine pages and a coloured diff, with a tab open', server),
    {
      what: `Idle CPU over ${WATCH_SECONDS} s, with a tab open`,
      measured: `${number(cpuMs, 1)} ms, ${wakeups} wakeups, ${requests} requests`,
      target: 'no polling',
      holds: wakeups === 0 && requests === 0,
    },
  ];
}
