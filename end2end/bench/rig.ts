// What a group works with: worlds like those of the tests, a scripted model and a browser.
import { type Browser, chromium, type Page } from '@playwright/test';
import { Goalpost } from '../harness/goalpost.ts';
import type { Server } from '../harness/server.ts';
import { World } from '../harness/world.ts';
import { ScriptedModel } from '../model/index.ts';
import config from '../playwright.config.ts';

export interface Installation {
  world: World;
  goalpost: Goalpost;
}

export class Rig {
  readonly model: ScriptedModel;
  readonly #worlds: World[] = [];
  #browser: Browser | undefined;

  static async start(): Promise<Rig> {
    return new Rig(await ScriptedModel.start());
  }

  private constructor(model: ScriptedModel) {
    this.model = model;
  }

  /** A Goalpost with a home and a database of its own. */
  install(binary?: string): Installation {
    const world = World.create(this.model.url);
    this.#worlds.push(world);
    return { world, goalpost: new Goalpost(world, binary) };
  }

  /** A signed-in tab whose cache is empty. */
  async tab(server: Server): Promise<Page> {
    this.#browser ??= await chromium.launch(config.use?.launchOptions);
    const context = await this.#browser.newContext({ locale: 'en-US' });
    await server.admit(context);
    await context.addInitScript(() => {
      const watcher = new MutationObserver(() => performance.mark('hydrated'));
      watcher.observe(document, { subtree: true, attributeFilter: ['data-hydrated'] });
    });
    return context.newPage();
  }

  async destroy(): Promise<void> {
    await this.#browser?.close();
    for (const world of this.#worlds) await world.destroy();
    this.model.close();
  }
}

/** Waits for hydration, and says how many milliseconds after the navigation's start it ended. */
export async function hydrated(tab: Page): Promise<number> {
  const mark = await tab.waitForFunction(() => performance.getEntriesByName('hydrated')[0]?.startTime);
  return Number(await mark.jsonValue());
}

export async function visit(tab: Page, url: string): Promise<number> {
  await tab.goto(url);
  return hydrated(tab);
}
