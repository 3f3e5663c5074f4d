// How many lists of runs the server answers in a second, against the first release.
import assert from 'node:assert/strict';
import { findOnPath } from '../../harness/programs.ts';
import type { Installation, Rig } from '../rig.ts';
import { seedRuns } from '../seed.ts';
import { number, type Row } from '../table.ts';

async function rateOf(installation: Installation): Promise<number> {
  await seedRuns(installation, 10);
  const { api, token, url } = await installation.goalpost.serve();
  assert.equal((await api.runs()).length, 10);

  const [wrk = 'wrk'] = findOnPath('wrk');
  const flags = ['-t1', '-c16', '-d10s', '-H', `Authorization: Bearer ${token}`];
  const { stdout, stderr } = await installation.world.spawn(wrk, ...flags, `${url}/api/runs`).ended;
  const rate = /Requests\/sec:\s*([\d.]+)/.exec(stdout)?.[1];
  assert(rate && !/Non-2xx|Socket errors/.test(stdout), stdout + stderr);
  return Number(rate);
}

export async function throughput(rig: Rig): Promise<Row[]> {
  const rate = await rateOf(rig.install());
  const rows: Row[] = [
    {
      what: 'A list of ten runs, `wrk -t1 -c16`',
      measured: `${number(rate)} requests/s`,
      baseline: '3,200 to 3,500 requests/s',
    },
  ];
  const released = process.env.GOALPOST_BENCH_RELEASED;
  if (released) {
    const releasedRate = await rateOf(rig.install(released));
    rows.push({
      what: 'The same against the first release',
      measured: `${number(rate / releasedRate, 1)}× (${number(releasedRate)} requests/s)`,
      target: 'at least 3×',
      holds: rate / releasedRate >= 3,
    });
  }
  return rows;
}
