// A program that speaks just enough of the Agent Client Protocol to play scripted turns.
// Its argument is a folder with `turns.json`. It appends all it receives to `received.jsonl` there,
// which also tells it, after a restart, which turn is next.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';

export type AcpAction =
  | { say: string }
  /** The same, written a byte at a time. */
  | { trickle: string }
  | { think: string }
  | { toolOutput: string }
  /** A line of stdout that is not part of the protocol. */
  | { raw: string }
  /** Calls the client and waits for its answer. */
  | { ask: string; params: object }
  | { error: { code: number; message: string } }
  | { stop: string };

export interface AcpMessage {
  id?: number | string;
  method?: string;
  params?: { prompt?: { text?: string }[] };
  result?: unknown;
  error?: { code: number };
}

const [folder = '.'] = process.argv.slice(2);
const log = join(folder, 'received.jsonl');
const turns: AcpAction[][] = JSON.parse(readFileSync(join(folder, 'turns.json'), 'utf8'));
const sessionId = 'scripted-session';
let onAnswer = (): void => {};

function line(message: object): string {
  return `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
}

function update(sessionUpdate: string, fields: object): string {
  return line({ method: 'session/update', params: { sessionId, update: { sessionUpdate, ...fields } } });
}

function chunk(kind: 'message' | 'thought', text: string): string {
  return update(`agent_${kind}_chunk`, { content: { type: 'text', text } });
}

function toolCall(toolCallId: string, text: string): string {
  const content = [{ type: 'content', content: { type: 'text', text } }];
  return (
    update('tool_call', { toolCallId, title: 'Scripted tool', kind: 'execute', status: 'in_progress' }) +
    update('tool_call_update', { toolCallId, status: 'completed', content })
  );
}

async function trickle(text: string): Promise<void> {
  for (const byte of Buffer.from(text)) {
    process.stdout.write(Uint8Array.of(byte));
    await setTimeout(2);
  }
}

function ask(id: string, method: string, params: object): Promise<void> {
  process.stdout.write(line({ id, method, params: { sessionId, ...params } }));
  return new Promise((resolve) => {
    onAnswer = resolve;
  });
}

/** Plays the next turn. The last one repeats. */
async function playTurn(): Promise<object> {
  const turn = readFileSync(log, 'utf8').split('"session/prompt"').length - 1;
  for (const [index, action] of (turns[turn - 1] ?? turns.at(-1) ?? []).entries()) {
    const id = `action-${turn}-${index}`;
    if ('error' in action) return action;
    if ('stop' in action) return { result: { stopReason: action.stop } };
    if ('say' in action) process.stdout.write(chunk('message', action.say));
    if ('think' in action) process.stdout.write(chunk('thought', action.think));
    if ('toolOutput' in action) process.stdout.write(toolCall(id, action.toolOutput));
    if ('raw' in action) process.stdout.write(`${action.raw}\n`);
    if ('trickle' in action) await trickle(chunk('message', action.trickle));
    if ('ask' in action) await ask(id, action.ask, action.params);
  }
  return { result: { stopReason: 'end_turn' } };
}

async function respond(method: string): Promise<object> {
  if (method === 'initialize') return { result: { protocolVersion: 1, agentCapabilities: { loadSession: false } } };
  if (method === 'session/new') return { result: { sessionId } };
  if (method === 'session/prompt') return playTurn();
  return { error: { code: -32601, message: 'Method not found' } };
}

createInterface({ input: process.stdin }).on('line', async (received) => {
  appendFileSync(log, `${received}\n`);
  const { id, method }: AcpMessage = JSON.parse(received);
  if (method === undefined) onAnswer();
  else if (id !== undefined) process.stdout.write(line({ id, ...(await respond(method)) }));
});
