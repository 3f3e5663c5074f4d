// A client of the HTTP API.
import { type IncomingHttpHeaders, type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { type Run, type RunEvent, type RunPage, type Status, type Submission, UNFINISHED } from './contract.ts';

interface Response<Body = unknown> {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
  /** Undefined unless the response is JSON. */
  json: Body;
}

export class Api {
  readonly #url: string;
  readonly #token: string;

  constructor(url: string, token: string) {
    this.#url = url;
    this.#token = token;
  }

  async get<Body>(path: string): Promise<Response<Body>> {
    return read(await this.#send('GET', path));
  }

  async post<Body>(path: string, body: object = {}): Promise<Response<Body>> {
    return read(await this.#send('POST', path, JSON.stringify(body)));
  }

  async start(submission: Submission): Promise<Run> {
    return expectStatus(await this.post<Run>('/api/runs', submission), 201);
  }

  async run(id: string): Promise<Run> {
    return expectStatus(await this.get<Run>(`/api/runs/${id}`), 200);
  }

  async runs(): Promise<Run[]> {
    return expectStatus(await this.get<RunPage>('/api/runs'), 200).runs;
  }

  /** Waits for a status, and fails if the run ends in another. */
  async reaches(id: string, status: Status): Promise<Run> {
    for (;;) {
      const run = await this.run(id);
      if (run.status === status) return run;
      if (!UNFINISHED.includes(run.status))
        throw new Error(`expected ${status}, but the run is ${run.status}: ${run.reason}`);
      await setTimeout(100);
    }
  }

  /** Resolves once the server has accepted the reader, so nothing after that is missed. */
  async stream(path: string): Promise<AsyncGenerator<EventSourceMessage>> {
    const response = await this.#send('GET', path);
    if (response.statusCode !== 200) expectStatus(await read(response), 200);
    return messages(response);
  }

  /** All of a run's events. The stream ends with the run, so this waits for that. */
  async events(id: string): Promise<RunEvent[]> {
    const all = await Array.fromAsync(await this.stream(`/api/runs/${id}/events`));
    return all.map((message) => JSON.parse(message.data));
  }

  #send(method: string, path: string, body?: string): Promise<IncomingMessage> {
    const headers = {
      authorization: `Bearer ${this.#token}`,
      ...(body !== undefined && { 'content-type': 'application/json' }),
    };
    return new Promise((resolve, reject) => {
      request(this.#url + path, { method, headers, agent: false }, resolve)
        .on('error', reject)
        .end(body);
    });
  }
}

async function read<Body>(response: IncomingMessage): Promise<Response<Body>> {
  const { statusCode = 0, headers } = response;
  const body = await text(response);
  const json = headers['content-type']?.includes('json') ? JSON.parse(body) : undefined;
  return { status: statusCode, headers, text: body, json };
}

function expectStatus<Body>(response: Response<Body>, status: number): Body {
  if (response.status !== status) throw new Error(`expected ${status}, got ${response.status}: ${response.text}`);
  return response.json;
}

async function* messages(response: IncomingMessage): AsyncGenerator<EventSourceMessage> {
  const parsed: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message) => parsed.push(message) });
  for await (const chunk of response.setEncoding('utf8')) {
    parser.feed(chunk);
    yield* parsed.splice(0);
  }
}
