// How many lists of runs the server answers in a second.
import assert from 'node:assert/strict';
import { findOnPath } from '../../harness/programs.ts';
import type { Rig } from '../rig.ts';
import { seedRuns } from '../seed.ts';
import { number, type Row } from '../table.ts';

export async function throughput(rig: Rig): Promise<Row[]> {
  const installation = rig.install();
  await seedRuns(installation, 10);
  const { api, token, url } = await installation.goalpost.serve();
  assert.equal((await api.runs()).length, 10);

  const [wrk = 'wrk'] = findOnPath('wrk');
  const flags = ['-t1', '-c16', '-d10s', '-H', `Authorization: Bearer ${token}`];
  const { stdout, stderr } = await installation.world.spawn(wrk, ...flags, `${url}/api/runs`).ended;
  const rate = /Requests\/sec:\s*([\d.]+)/.exec(stdout)?.[1];
  assert(rate && !/Non-2xx|Socket errors/.test(stdout), stdout + stderr);
  return [
    {
      what: 'A list of ten runs, `wrk -t1 -c16`',
      measured: `${number(Number(rate))} requests/s`,
      baseline: '3,200 to 3,500 requests/s',
    },
  ];
}
