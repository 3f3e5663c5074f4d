// How fast the server answers with Home, and whether that is slower than in an earlier release.
import type { Rig } from '../rig.ts';
import { serverWith } from '../seed.ts';
import { ms, type Row, ratioRow } from '../table.ts';
import { paired, responseTime, sampled } from '../timing.ts';

const RUNS = 100;
const SAMPLES = 501;

export async function home(rig: Rig): Promise<Row[]> {
  const what = `Home's response, with ${RUNS} runs`;
  const present = responseTime(await serverWith(rig.install(), RUNS), '/');
  const binary = process.env.GOALPOST_BENCH_RELEASED;
  if (!binary) return [{ what, measured: ms(await sampled(SAMPLES, present)) }];

  const released = responseTime(await serverWith(rig.install(binary), RUNS), '/');
  return [ratioRow(`${what}, against 407f4bf`, await paired(SAMPLES, present, released), 1)];
}
