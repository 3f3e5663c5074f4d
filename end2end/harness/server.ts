// A running `goalpost serve`.
import type { BrowserContext, Page } from '@playwright/test';
import { Api } from './api.ts';
import type { Process } from './processes.ts';

export class Server {
  readonly process: Process;
  /** The printed link, which signs a browser in. */
  readonly link: string;
  readonly url: string;
  readonly token: string;
  readonly api: Api;

  static async whenListening(process: Process): Promise<Server> {
    return new Server(process, await process.prints(/http:\/\/127\.0\.0\.1:\d+\/\?token=\S+(?=\s)/));
  }

  private constructor(process: Process, link: string) {
    const { origin, searchParams } = new URL(link);
    this.process = process;
    this.link = link;
    this.url = origin;
    this.token = searchParams.get('token') ?? '';
    this.api = new Api(origin, this.token);
  }

  async signIn(page: Page): Promise<void> {
    await page.goto(this.link);
  }

  /** Gives a browser the key that the link would, without loading a page. The header does the worker's part. */
  async admit(context: BrowserContext): Promise<void> {
    const redirect = await context.request.get(this.link, { maxRedirects: 0 });
    const key = redirect.headers().location?.split('goalpostKey=')[1] ?? '';
    await context.setExtraHTTPHeaders({ authorization: `Bearer ${key}` });
    await context.addInitScript(
      ({ origin, key }) => {
        if (location.origin === origin) localStorage.setItem('goalpost.key', key);
      },
      { origin: this.url, key },
    );
  }
}
