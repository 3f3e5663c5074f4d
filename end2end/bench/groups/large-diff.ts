// Whether a large diff opens and scrolls like a small one.
import type { Page } from '@playwright/test';
import { goalSubmission } from '../../harness/goalpost.ts';
import { frameRow, SCROLL } from '../frames.ts';
import { type Rig, visit } from '../rig.ts';
import { type Row, ratioRow } from '../table.ts';
import { paired, type Sampler } from '../timing.ts';

/** A run that changes every line of so many files, and a tab that can open its diff. */
async function diffOf(rig: Rig, files: number, lines: number): Promise<{ tab: Page; open: Sampler }> {
  const { world, goalpost } = rig.install();
  const code = Array.from({ length: lines }, (_, line) => `const price${line} = total("old", ${line});\n`).join('');
  const names = Array.from({ length: files }, (_, file) => `src/part${file % 10}/file${file}.js`);
  const project = world.repository('shop', Object.fromEntries(names.map((name) => [name, `// ${name}\n${code}`])));
  const agent = world.plainAgent("find src -name '*.js' | xargs sed -i s/old/new/; met");
  const server = await goalpost.serve();
  const { id } = await server.api.start(goalSubmission(agent, project));
  await server.api.reaches(id, 'done');

  const tab = await rig.tab(server);
  const open = async (): Promise<number> => {
    await visit(tab, `${server.url}/runs/${id}/changes`);
    const shown = await tab.waitForFunction(
      () => document.querySelector('.file-diff:first-of-type .line') && performance.now(),
    );
    // The files below must not fall into the other side's sample.
    await tab.waitForFunction(() => !document.querySelector('.loading'));
    return Number(await shown.jsonValue());
  };
  return { tab, open };
}

function scrollDown(tab: Page): Promise<number[]> {
  return tab.evaluate(async ({ frames, pixelsPerFrame }) => {
    const frameTimes: number[] = [];
    let previous = await new Promise(requestAnimationFrame);
    while (frameTimes.length < frames) {
      scrollBy(0, pixelsPerFrame);
      const now = await new Promise(requestAnimationFrame);
      frameTimes.push(now - previous);
      previous = now;
    }
    if (scrollY < (frames * pixelsPerFrame) / 4) throw new Error(`the diff scrolled only to ${scrollY}`);
    return frameTimes;
  }, SCROLL);
}

export async function largeDiff(rig: Rig): Promise<Row[]> {
  const small = await diffOf(rig, 20, 25);
  const large = { '2,000 files': await diffOf(rig, 2000, 25), '100,000 lines': await diffOf(rig, 1, 50_000) };
  const rows: Row[] = [];
  for (const [name, { tab, open }] of Object.entries(large)) {
    rows.push(ratioRow(`First screen of a diff of ${name}, against 20 files`, await paired(9, open, small.open), 2));
    rows.push(frameRow(`Frames while scrolling ${name}`, await scrollDown(tab)));
  }
  return rows;
}
