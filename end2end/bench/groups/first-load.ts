// What a browser fetches for Home, and what works before the wasm has come.
import assert from 'node:assert/strict';
import type { Page } from '@playwright/test';
import { DEFAULT_GOAL } from '../../harness/goalpost.ts';
import type { Server } from '../../harness/server.ts';
import { hydrated, type Rig, visit } from '../rig.ts';
import { REPLY, seedRuns } from '../seed.ts';
import { number, type Row } from '../table.ts';

const MOST_KB = 650;
const FORM = '/presets/goal';
const KINDS = { wasm: '.wasm', JS: '.js', CSS: '.css' };

async function assetsOf(tab: Page): Promise<PerformanceResourceTiming[]> {
  const all = await tab.evaluate(() => performance.getEntriesByType('resource').map((entry) => entry.toJSON()));
  return all.filter(({ name }) => Object.values(KINDS).some((ending) => name.endsWith(ending)));
}

async function loads(tab: Page, server: Server): Promise<Row[]> {
  await visit(tab, server.url);
  const first = await assetsOf(tab);
  await tab.goto('about:blank');
  await visit(tab, server.url);
  const fetchedAgain = (await assetsOf(tab)).filter(({ transferSize }) => transferSize > 0);

  const parts = Object.entries(KINDS).map(([kind, ending]) => {
    const assets = first.filter(({ name }) => name.endsWith(ending));
    assert(assets.length > 0, `Home loads no ${kind}`);
    return { kind, size: assets.reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0) / 1000 };
  });
  const total = parts.reduce((sum, { size }) => sum + size, 0);
  return [
    {
      what: 'First load, as sent with brotli',
      measured: `${number(total)} KB (${parts.map(({ kind, size }) => `${kind} ${number(size)}`).join(', ')})`,
      target: `at most ${MOST_KB} KB`,
      baseline: '2,580 KB as sent, 647 KB after brotli',
      holds: total <= MOST_KB,
    },
    {
      what: 'Second load',
      measured: `${fetchedAgain.length} of ${first.length} assets fetched`,
      target: 'none',
      holds: fetchedAgain.length === 0,
    },
  ];
}

async function beforeWasm(tab: Page, server: Server, run: string): Promise<Row> {
  const wasm = Promise.withResolvers<void>();
  await tab.route('**/*.wasm', async (route) => {
    await wasm.promise;
    await route.continue();
  });
  await tab.goto(`${server.url}/runs/${run}`);
  const text = await tab.locator('main').innerText();
  const isReadable = text.includes(DEFAULT_GOAL) && text.includes(REPLY);

  await tab.goto(server.url + FORM);
  const goal = tab.getByLabel('Goal', { exact: true });
  await goal.pressSequentially('Typed early');
  wasm.resolve();
  await hydrated(tab);
  const isKept = (await goal.inputValue()) === 'Typed early';
  return {
    what: 'Before wasm has loaded',
    measured: `goal and output are ${isReadable ? 'readable' : 'missing'}; typed text is ${isKept ? 'kept' : 'lost'}`,
    target: 'readable; kept',
    holds: isReadable && isKept,
  };
}

export async function firstLoad(rig: Rig): Promise<Row[]> {
  const installation = rig.install();
  const run = await seedRuns(installation, 1);
  const server = await installation.goalpost.serve();
  return [...(await loads(await rig.tab(server), server)), await beforeWasm(await rig.tab(server), server, run)];
}
