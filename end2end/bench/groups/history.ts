// Whether pages slow down as runs pile up.
import type { Server } from '../../harness/server.ts';
import type { Rig } from '../rig.ts';
import { seedRuns } from '../seed.ts';
import { type Row, ratioRow } from '../table.ts';
import { paired, responseTime } from '../timing.ts';

const PAGES = [
  { name: 'Home and its inbox', path: '/', most: 1.2 },
  { name: '`GET /api/inbox`', path: '/api/inbox', most: 1.2 },
  { name: 'The run list', path: '/runs', most: 1.5 },
  { name: '`GET /api/runs`', path: '/api/runs', most: 1.5 },
];

async function serverWith(rig: Rig, runs: number): Promise<Server> {
  const installation = rig.install();
  await seedRuns(installation, runs);
  return installation.goalpost.serve();
}

export async function history(rig: Rig): Promise<Row[]> {
  const [many, few] = [await serverWith(rig, 10_000), await serverWith(rig, 100)];
  const rows: Row[] = [];
  for (const { name, path, most } of PAGES) {
    const times = await paired(201, responseTime(many, path), responseTime(few, path));
    rows.push(ratioRow(`${name}, with 10,000 runs against 100`, times, most));
  }
  return rows;
}
