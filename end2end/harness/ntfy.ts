// A real ntfy server on loopback.
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { NTFY } from './programs.ts';
import type { World } from './world.ts';

interface Message {
  title: string;
  message: string;
  click: string;
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export class Ntfy {
  /** Nothing answers there until `start`. */
  readonly topic: string;
  readonly #host: string;

  static async reserve(): Promise<Ntfy> {
    return new Ntfy(`127.0.0.1:${await freePort()}`);
  }

  private constructor(host: string) {
    this.#host = host;
    this.topic = `http://${host}/night`;
  }

  async start(world: World): Promise<void> {
    world.spawn(NTFY, 'serve', '--listen-http', this.#host, '--visitor-request-limit-exempt-hosts', '127.0.0.1');
    while (!(await fetch(`http://${this.#host}/v1/health`).catch(() => undefined))?.ok) await setTimeout(50);
  }

  async messages(): Promise<Message[]> {
    const lines = await (await fetch(`${this.topic}/json?poll=1`)).text();
    return lines
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }
}
