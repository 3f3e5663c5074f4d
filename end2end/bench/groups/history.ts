// Whether pages slow down as runs pile up.
import type { Rig } from '../rig.ts';
import { serverWith } from '../seed.ts';
import { type Row, ratioRow } from '../table.ts';
import { paired, responseTime } from '../timing.ts';

const PAGES = [
  { name: 'Home and its inbox', path: '/', most: 1.2 },
  { name: 'The run list', path: '/runs', most: 1.5 },
];

export async function history(rig: Rig): Promise<Row[]> {
  const [many, few] = [await serverWith(rig.install(), 10_000), await serverWith(rig.install(), 100)];
  const rows: Row[] = [];
  for (const { name, path, most } of PAGES) {
    const times = await paired(201, responseTime(many, path), responseTime(few, path));
    rows.push(ratioRow(`${name}, with 10,000 runs against 100`, times, most));
  }
  return rows;
}
