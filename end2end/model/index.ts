// A scripted model that real agent CLIs can talk to, on a free loopback port.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import {
  type Answer,
  type Dialect,
  GOAL_MET,
  INPUT_TOKENS,
  type Reply,
  type RequestBody,
  type Step,
} from './dialect.ts';
import { anthropic } from './dialects/anthropic.ts';
import { chat } from './dialects/chat.ts';
import { gemini } from './dialects/gemini.ts';
import { responses } from './dialects/responses.ts';

export const MODEL_NAME = 'scripted-model';

const DIALECTS = [anthropic, responses, chat, gemini];
const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

export interface ModelRequest {
  body: RequestBody;
  /** The model that was asked for. Gemini names it in the path. */
  model: string | undefined;
  /** Every string in the body, a line each: all that the model was told. */
  text: string;
}

type Answerer = (turn: ModelRequest) => Step | Promise<Step>;

export class ScriptedModel {
  /** Every request, also those for a verdict or a title. */
  readonly requests: ModelRequest[] = [];
  /** The agent's own turns, which are the requests that the script answers. */
  readonly turns: ModelRequest[] = [];
  /** What the model could not answer, for the test to report. */
  readonly errors: unknown[] = [];

  /** Tells the conversations apart, where several go on at once. */
  conversationOf: (request: ModelRequest) => string = () => '';

  #answerer: Answerer = () => ({ goal: 'met' });
  /** The conversations whose latest turn claimed success. */
  #claimed = new Set<string>();
  #owedFinalMessage = new Set<string>();
  #server: Server = createServer((request, response) => {
    this.#route(request, response).catch((error: unknown) => {
      if (request.complete) this.errors.push(error);
      response.destroy();
    });
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.#server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Plays one step per turn, then `rest` for ever. */
  script(steps: Step[], rest: Step = { goal: 'met' }): void {
    const remaining = [...steps];
    this.answer(() => remaining.shift() ?? rest);
  }

  answer(answerer: Answerer): void {
    this.#answerer = answerer;
    this.#owedFinalMessage.clear();
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = new URL(request.url ?? '/', this.url).pathname;
    const body: RequestBody = JSON.parse((await text(request)) || '{}');
    if (/count_?tokens$/i.test(path))
      return sendJson(response, 200, { input_tokens: INPUT_TOKENS, totalTokens: INPUT_TOKENS });
    if (path.endsWith('/models'))
      return sendJson(response, 200, { object: 'list', data: [{ id: MODEL_NAME, object: 'model' }] });
    const dialect = DIALECTS.find((candidate) => candidate.path.test(path));
    if (!dialect || request.method !== 'POST') return sendJson(response, 404, { error: { message: 'not found' } });

    const step = await this.#nextStep(dialect, {
      body,
      model: body.model ?? /models\/([^:]+)/.exec(path)?.[1],
      text: strings(body).join('\n'),
    });
    if ('hang' in step) return;
    if ('drop' in step) return void response.destroy();
    if ('status' in step) {
      const error = {
        type: ERROR_TYPES[step.status] ?? 'api_error',
        code: step.status,
        message: `scripted ${step.status}`,
        ...step.error,
      };
      for (const [name, value] of Object.entries(step.headers ?? {})) response.setHeader(name, value);
      return sendJson(response, step.status, { type: 'error', error });
    }
    const id = `scripted_${randomUUID().slice(0, 8)}`;
    const answer = { id, model: body.model, content: this.#content(dialect, body, step) };
    if (dialect.whole && !body.stream && !path.includes('stream'))
      return sendJson(response, 200, dialect.whole(answer));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const { name, data } of dialect.stream(answer))
      response.write(`${name ? `event: ${name}\n` : ''}data: ${data}\n\n`);
    response.end();
  }

  async #nextStep(dialect: Dialect, request: ModelRequest): Promise<Step> {
    this.requests.push(request);
    const purpose = dialect.purpose(request.body);
    if (purpose === 'chore') return { say: 'Side answer' };
    const conversation = this.conversationOf(request);
    if (purpose === 'verdict') {
      const ok = this.#claimed.has(conversation);
      return { say: JSON.stringify({ ok, reason: ok ? 'met' : 'not yet' }) };
    }
    this.turns.push(request);
    if (this.#owedFinalMessage.delete(conversation)) return { say: GOAL_MET };
    const step = await this.#answerer(request);
    this.#claimed.delete(conversation);
    if ('goal' in step) {
      this.#claimed.add(conversation);
      if (dialect.goalCall) this.#owedFinalMessage.add(conversation);
    }
    return step;
  }

  #content(dialect: Dialect, body: RequestBody, step: Reply | { goal: 'met' }): Answer['content'] {
    if ('say' in step) return step.say;
    if ('call' in step) return step.call;
    if ('shell' in step) return dialect.shellCall(body, step.shell);
    return dialect.goalCall ?? GOAL_MET;
  }
}

function sendJson(response: ServerResponse, status: number, value: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

function strings(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(strings) : [];
}
