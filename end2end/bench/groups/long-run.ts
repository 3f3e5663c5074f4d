// Opening and scrolling a run with very many events.
import assert from 'node:assert/strict';
import type { Page } from '@playwright/test';
import { goalSubmission } from '../../harness/goalpost.ts';
import { GOAL_MET } from '../../model/dialect.ts';
import { frameRow, SCROLL } from '../frames.ts';
import { type Rig, visit } from '../rig.ts';
import { type Row, ratioRow } from '../table.ts';
import { paired, type Sampler } from '../timing.ts';

interface LongRun {
  tab: Page;
  open: Sampler;
}

async function runWith(rig: Rig, events: number): Promise<LongRun> {
  const { world, goalpost } = rig.install();
  // Each pair makes three events: a message, a tool call and its result.
  const actions = Array.from({ length: Math.ceil(events / 3) }, (_, index) => [
    { say: `Part **${index}** builds, so I run \`make test\` to see whether it passes.` },
    { toolOutput: `test part_${index} ... ok\n`.repeat(5) },
  ]);
  const agent = world.acpAgent([...actions.flat(), { say: GOAL_MET }]);
  const server = await goalpost.serve();
  const { id } = await server.api.start(goalSubmission(agent, world.repository()));
  await server.api.reaches(id, 'done');
  const { json } = await server.api.get<{ last: number }>(`/api/runs/${id}/transcript`);
  assert(json.last >= events, `the run has only ${json.last} events`);

  const tab = await rig.tab(server);
  const open = async (): Promise<number> => {
    const time = await visit(tab, `${server.url}/runs/${id}/transcript`);
    // What the page fetches after hydration must not fall into the other side's sample.
    await tab.waitForTimeout(150);
    return time;
  };
  return { tab, open };
}

/** Scrolls up from the end, and asks for earlier events whenever the top is reached. */
function scrollUp(tab: Page): Promise<{ frameTimes: number[]; pixels: number }> {
  return tab.getByRole('log').evaluate(async (log, { frames, pixelsPerFrame }) => {
    if (log.scrollHeight <= log.clientHeight) throw new Error('the transcript does not scroll');
    log.scrollIntoView();
    const nextFrame = () => new Promise(requestAnimationFrame);
    const frameTimes: number[] = [];
    let [previous, pixels, askedAtHeight] = [await nextFrame(), 0, 0];
    while (frameTimes.length < frames) {
      // The transcript is laid out from the bottom up, so positions are negative.
      log.scrollTop = -(pixels + pixelsPerFrame);
      const isAtTop = -log.scrollTop === pixels;
      pixels = -log.scrollTop;
      if (isAtTop && log.scrollHeight !== askedAtHeight) {
        askedAtHeight = log.scrollHeight;
        log.querySelector('button')?.click();
      }
      const now = await nextFrame();
      frameTimes.push(now - previous);
      previous = now;
    }
    return { frameTimes, pixels };
  }, SCROLL);
}

export async function longRun(rig: Rig): Promise<Row[]> {
  const [long, short] = [await runWith(rig, 100_000), await runWith(rig, 1000)];
  const openings = await paired(11, long.open, short.open);

  const { frameTimes, pixels } = await scrollUp(long.tab);
  assert(pixels > (SCROLL.frames * SCROLL.pixelsPerFrame) / 2, `the transcript scrolled only ${pixels} px`);
  return [
    ratioRow('Opening a run of 100,000 events against 1,000', openings, 2),
    frameRow('Frames while scrolling the longer run', frameTimes),
  ];
}
