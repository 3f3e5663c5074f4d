// Goalpost in the browser. The server starts when it is first needed, so a test can set its world up before.
import { expect, type Locator, type Page } from '@playwright/test';
import type { Submission } from './contract.ts';
import type { Folder } from './folder.ts';
import { type Agent, type Goalpost, goalSubmission } from './goalpost.ts';
import { Server } from './server.ts';

export async function hydrated(page: Page): Promise<void> {
  await expect(page.locator('html[data-hydrated]')).toBeAttached();
}

export function shelf(page: Page, name: string) {
  return section(page, name).getByRole('listitem');
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole('button', { name, exact: true });
}

export function link(within: Page | Locator, name: string): Locator {
  return within.getByRole('link', { name, exact: true });
}

export function field(within: Page | Locator, label: string): Locator {
  return within.getByLabel(label, { exact: true });
}

/** The list item that has an element with just this text. */
export function row(within: Page | Locator, name: string): Locator {
  const page = 'page' in within ? within.page() : within;
  return within.getByRole('listitem').filter({ has: page.getByText(name, { exact: true }) });
}

/** The innermost section under this heading. */
export function section(page: Page, name: string): Locator {
  const heading = page.getByRole('heading', { name, exact: true });
  return page.locator('section').filter({ has: heading }).last();
}

/** One of the levels of access to a repository, project or vault. */
export function access(page: Page, folder: string, level: string): Locator {
  return page.getByRole('radiogroup', { name: `Access to ${folder}`, exact: true }).getByRole('radio', { name: level });
}

/** Presses a button that asks first, and says yes. */
export async function confirm(within: Page | Locator, name: string): Promise<void> {
  await button(within, name).click();
  await button(within.getByRole('dialog'), name).click();
}

/** The diff's lines, each after its sign. */
export function diffLines(within: Page | Locator): Locator {
  return within.locator('.line > code');
}

export function changedFile(page: Page, name: string): Locator {
  return page.getByRole('article').and(page.locator(`[data-name="${name}"]`));
}

/** How the run on this page stands. */
export function outcome(page: Page): Locator {
  return page.getByRole('main').getByRole('status').and(page.locator('[data-status]'));
}

export class Ui {
  readonly #page: Page;
  readonly #goalpost: Goalpost;
  readonly #flags: string[];
  #server: Server | undefined;

  constructor(page: Page, goalpost: Goalpost, presets: Folder) {
    this.#page = page;
    this.#goalpost = goalpost;
    this.#flags = ['--presets', presets.path];
  }

  async server(): Promise<Server> {
    if (!this.#server) {
      this.#server = await this.#goalpost.serve(...this.#flags);
      await this.#server.admit(this.#page.context());
    }
    return this.#server;
  }

  /** Opens a path, signed in, and waits for hydration. */
  async open(path: string, page: Page = this.#page): Promise<void> {
    await page.goto((await this.server()).url + path);
    await hydrated(page);
  }

  async reload(): Promise<void> {
    await this.#page.reload();
    await hydrated(this.#page);
  }

  /** Starts a goal through the API and returns the run's id. */
  async startGoal(agent: Agent, project: Folder, more?: Partial<Submission>): Promise<string> {
    return (await (await this.server()).api.start(goalSubmission(agent, project, more))).id;
  }

  /** The same, and opens the run's page. */
  async watchGoal(agent: Agent, project: Folder, more?: Partial<Submission>): Promise<string> {
    const id = await this.startGoal(agent, project, more);
    await this.open(`/runs/${id}`);
    return id;
  }

  /** Goes to a tab of the run on this page. */
  async tab(name: 'Summary' | 'Changes' | 'Checks' | 'Transcript' | 'Compare'): Promise<void> {
    const tab = this.#page.getByRole('navigation', { name: 'Parts of the run' }).getByRole('link', { name });
    await tab.click();
    await expect(tab).toHaveAttribute('aria-current', 'page');
  }

  async expectStatus(status: string): Promise<void> {
    await expect(outcome(this.#page)).toHaveAttribute('data-status', status);
  }

  /** Keeps the run on this page as files, and waits until they are in the project. */
  async keep(): Promise<void> {
    await button(this.#page, 'Keep').click();
    await expect(this.#page.locator('.kept')).toContainText('kept as files');
  }

  /** Stops the server, and starts it again on the same port. */
  async restart(meanwhile?: () => Promise<void>): Promise<void> {
    const { process, url } = await this.server();
    await process.kill('SIGTERM');
    await meanwhile?.();
    const again = this.#goalpost.spawn('serve', '--port', new URL(url).port, '--no-open', ...this.#flags);
    this.#server = await Server.whenListening(again);
  }
}
