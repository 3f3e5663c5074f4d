// A GitHub or a GitLab on loopback, with one repository, for the real `gh` or `glab`.

import { once } from 'node:events';
import { chmodSync, symlinkSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

import type { Folder } from '../folder.ts';
import { FORGE_CLIENTS } from '../programs.ts';
import type { World } from '../world.ts';
import { answerAsGitHub } from './github.ts';
import { answerAsGitLab } from './gitlab.ts';
import { type Reply, Repository } from './repository.ts';

export const FORGES = ['github', 'gitlab'] as const;
type Kind = (typeof FORGES)[number];

export const TOKEN = 'decoy-forge-token';

export class Forge {
  readonly repository: Repository;
  readonly client: 'gh' | 'glab';
  /** The method and address of each. */
  readonly requests: string[] = [];
  /** Until then it refuses every request, in milliseconds since 1970. */
  limitedUntil = 0;
  readonly #kind: Kind;
  readonly #server: Server;

  /** The `project` gets it as its remote, and the world a client that is signed in to it. */
  static async start(kind: Kind, world: World, project: Folder): Promise<Forge> {
    const server = createServer().listen(0, '127.0.0.1').unref();
    await once(server, 'listening');
    return new Forge(kind, server, world, project);
  }

  private constructor(kind: Kind, server: Server, world: World, project: Folder) {
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    this.#kind = kind;
    this.#server = server.on('request', (request, response) => this.#answer(request, response));
    this.client = kind === 'github' ? 'gh' : 'glab';
    symlinkSync(join(FORGE_CLIENTS, this.client), world.bin.at(this.client));
    if (kind === 'github') {
      // Only under this name does `gh` speak plain HTTP, and it takes no port.
      Object.assign(world.env, { HTTP_PROXY: `http://${host}`, GH_TOKEN: TOKEN });
    } else {
      const settings = `check_update: false\ntelemetry: false\nhosts:\n  "${host}":\n    api_protocol: http\n    token: ${TOKEN}\n`;
      chmodSync(world.home.write({ '.config/glab-cli/config.yml': settings }).at('.config/glab-cli/config.yml'), 0o600);
    }
    const url = `http://${kind === 'github' ? 'github.localhost' : host}/acme/shop`;
    this.repository = new Repository(url, world.root.folder('remote.git'));
    this.repository.git.git('init', '--quiet', '--bare');
    project.git('remote', 'add', 'origin', `${url}.git`);
    project.git('config', `url.${this.repository.git.path}.pushInsteadOf`, `${url}.git`);
    project.git('push', '--quiet', '--set-upstream', 'origin', 'main');
  }

  issueAddress(number: number): string {
    return `${this.repository.url}${this.#kind === 'github' ? '' : '/-'}/issues/${number}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', headers } = request;
    const url = new URL(request.url ?? '', 'http://forge');
    const sent = await text(request);
    this.requests.push(`${method} ${url.pathname}`);
    const reset = String(Math.ceil(this.limitedUntil / 1000));
    let reply: Reply;
    if (this.limitedUntil > 0) {
      const limits = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset, 'ratelimit-reset': reset };
      reply = { status: this.#kind === 'github' ? 403 : 429, headers: limits, body: { message: 'rate limit' } };
    } else if (!`${headers.authorization} ${headers['private-token']}`.includes(TOKEN)) {
      reply = { status: 401, body: { message: 'Bad credentials' } };
    } else {
      const answer = this.#kind === 'github' ? answerAsGitHub : answerAsGitLab;
      reply = await answer(this.repository, { method, url, body: sent ? JSON.parse(sent) : {} });
    }
    const { status = 200, body } = reply;
    const type = typeof body === 'string' ? 'text/plain' : 'application/json';
    response.writeHead(status, { 'content-type': type, ...reply.headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  }
}
