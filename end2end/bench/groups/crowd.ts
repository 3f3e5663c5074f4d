// Many runs and many readers at once, while one reader takes nothing.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { EventSourceMessage } from 'eventsource-parser';
import type { RunEvent } from '../../harness/contract.ts';
import { goalSubmission } from '../../harness/goalpost.ts';
import { longestSendQueue } from '../proc.ts';
import type { Rig } from '../rig.ts';
import { ms, number, type Row } from '../table.ts';
import { percentile, within } from '../timing.ts';

const RUNS = 20;
const READERS = 50;
const BURSTS = 50;
/** The first run prints 15 MB, more than the kernel buffers for its stalled reader. */
const linesPerBurst = (run: number): number => (run === 0 ? 3000 : 100);
const PATIENCE_SECONDS = 60;
const LONGEST_DELAY_MS = 1000;

const AGENT = `lines=$(cat lines-per-burst); mktemp -p "$TMPDIR/arrivals" >/dev/null; hold
  for burst in $(seq 0 ${BURSTS - 1}); do
    seq -f 'Line %.0f ${'.'.repeat(90)}' $((burst * lines + 1)) $((burst * lines + lines))
    sleep 0.1
  done
  met`;

interface Reading {
  /** Whether every event and every line of the agent came once, and in order. */
  isWhole: boolean;
  /** For each message, the time from its making to its arrival. */
  delays: number[];
}

async function read(stream: AsyncGenerator<EventSourceMessage>, run: number): Promise<Reading> {
  const delays: number[] = [];
  let [events, lines, isInOrder, lastType] = [0, 0, true, ''];
  for await (const { data } of stream) {
    const { seq, at, type, text = '' }: RunEvent = JSON.parse(data);
    isInOrder &&= seq === ++events;
    lastType = type;
    if (type !== 'message') continue;
    delays.push(Date.now() - at);
    for (const [, line] of text.matchAll(/^Line (\d+)/gm)) isInOrder &&= Number(line) === ++lines;
  }
  return { isWhole: isInOrder && lines === BURSTS * linesPerBurst(run) && lastType === 'status', delays };
}

export async function crowd(rig: Rig): Promise<Row[]> {
  const { world, goalpost } = rig.install();
  const arrivals = world.tmp.folder('arrivals');
  world.configure({ max_parallel_runs: RUNS, writable: [arrivals.path] });
  const agent = world.plainAgent(AGENT);
  const projects = Array.from({ length: RUNS }, (_, run) =>
    world.repository(`shop-${run}`, { 'lines-per-burst': String(linesPerBurst(run)) }),
  );
  const server = await goalpost.serve();
  const runs = await Promise.all(projects.map((project) => server.api.start(goalSubmission(agent, project))));
  const follow = (run: number) => server.api.stream(`/api/runs/${runs[run]?.id}/events`);

  const stalled = await follow(0);
  const others = await Promise.all(Array.from({ length: READERS - 1 }, (_, reader) => follow(reader % RUNS)));
  const deadline = Date.now() + PATIENCE_SECONDS * 1000;
  while (readdirSync(arrivals.path).length < RUNS) {
    assert(Date.now() < deadline, 'the agents do not all run at once');
    await setTimeout(50);
  }
  agent.release();
  const reading = Promise.all(others.map((stream, reader) => read(stream, reader % RUNS)));
  const readings = await within(PATIENCE_SECONDS, 'reading beside a stalled reader', reading);
  const done = (await server.api.runs()).filter(({ status }) => status === 'done').length;
  assert(longestSendQueue(server) > 0, 'the stall never reached the server');

  const whole = [...readings, await read(stalled, 0)].filter(({ isWhole }) => isWhole).length;
  const delays = readings.flatMap(({ delays }) => delays);
  const longest = percentile(delays, 100);
  const what = `${RUNS} runs at once with ${READERS} readers, one stalled`;
  return [
    {
      what: `${what}: events`,
      measured: `${done} runs \`done\`; ${whole} readers got each event once`,
      target: 'none lost or doubled',
      holds: done === RUNS && whole === READERS,
    },
    {
      what: `${what}: delay for the others`,
      measured: `median ${number(percentile(delays, 50))} ms, at worst ${ms(longest)}`,
      target: `nobody held up: at most ${number(LONGEST_DELAY_MS)} ms`,
      holds: longest <= LONGEST_DELAY_MS,
    },
  ];
}
