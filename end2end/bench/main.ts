// Runs the groups one after another. Progress goes to stderr, and the table to stdout.
import { attempts } from './groups/attempts.ts';
import { boundary } from './groups/boundary.ts';
import { copies } from './groups/copies.ts';
import { crowd } from './groups/crowd.ts';
import { firstLoad } from './groups/first-load.ts';
import { flood } from './groups/flood.ts';
import { history } from './groups/history.ts';
import { home } from './groups/home.ts';
import { idle } from './groups/idle.ts';
import { largeDiff } from './groups/large-diff.ts';
import { longRun } from './groups/long-run.ts';
import { noise } from './groups/noise.ts';
import { overhead } from './groups/overhead.ts';
import { plans } from './groups/plans.ts';
import { proof } from './groups/proof.ts';
import { start } from './groups/start.ts';
import { staying } from './groups/staying.ts';
import { Rig } from './rig.ts';
import { type Row, table } from './table.ts';
import { within } from './timing.ts';

const GROUP_SECONDS = 120;
/** For a group that writes many thousands of files, runs hundreds of tasks, or watches for minutes. */
const MORE_SECONDS: Record<string, number> = {
  copies: 600,
  boundary: 300,
  plans: 1800,
  attempts: 900,
  staying: 600,
  noise: 3600,
};
const GROUPS: Record<string, (rig: Rig) => Promise<Row[]>> = {
  'first-load': firstLoad,
  idle,
  start,
  home,
  flood,
  overhead,
  history,
  'long-run': longRun,
  'large-diff': largeDiff,
  crowd,
  copies,
  proof,
  boundary,
  plans,
  staying,
  attempts,
  noise,
};

const names = Object.keys(GROUPS);
const wanted = process.argv.length > 2 ? process.argv.slice(2) : names;
const unknown = wanted.filter((name) => !names.includes(name));
if (unknown.length > 0) {
  console.error(`No group is called ${unknown.join(' or ')}. Choose from: ${names.join(', ')}.`);
  process.exit(2);
}

const rows: Row[] = [];
for (const [name, measure] of Object.entries(GROUPS).filter(([name]) => wanted.includes(name))) {
  const began = performance.now();
  const rig = await Rig.start();
  try {
    rows.push(...(await within(MORE_SECONDS[name] ?? GROUP_SECONDS, name, measure(rig))));
  } catch (error) {
    console.error(error);
    rows.push({ what: `\`${name}\``, measured: 'could not be measured', holds: false });
  } finally {
    await rig.destroy();
  }
  console.error(`${name}: ${Math.round((performance.now() - began) / 1000)} s`);
}
console.log(table(rows));
process.exitCode = rows.some(({ holds }) => holds === false) ? 1 : 0;
