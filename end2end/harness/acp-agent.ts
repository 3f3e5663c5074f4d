// A program that speaks just enough of the Agent Client Protocol to play a scripted turn.
// Its argument is a JSON file with the turn's actions.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

export type AcpAction =
  | { say: string }
  | { think: string }
  | { toolOutput: string }
  /** A line of stdout that is not part of the protocol. */
  | { raw: string }
  | { error: { code: number; message: string } };

interface Message {
  id?: number | string;
  method?: string;
}

const [file = ''] = process.argv.slice(2);
const actions: AcpAction[] = JSON.parse(readFileSync(file, 'utf8'));
const sessionId = 'scripted-session';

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

function playTurn(): object {
  for (const [index, action] of actions.entries()) {
    if ('error' in action) return action;
    if ('say' in action) process.stdout.write(chunk('message', action.say));
    if ('think' in action) process.stdout.write(chunk('thought', action.think));
    if ('toolOutput' in action) process.stdout.write(toolCall(`action-${index}`, action.toolOutput));
    if ('raw' in action) process.stdout.write(`${action.raw}\n`);
  }
  return { result: { stopReason: 'end_turn' } };
}

function respond(method: string): object {
  if (method === 'initialize') return { result: { protocolVersion: 1, agentCapabilities: { loadSession: false } } };
  if (method === 'session/new') return { result: { sessionId } };
  if (method === 'session/prompt') return playTurn();
  return { error: { code: -32601, message: 'Method not found' } };
}

createInterface({ input: process.stdin }).on('line', (received) => {
  const { id, method }: Message = JSON.parse(received);
  if (id !== undefined && method !== undefined) process.stdout.write(line({ id, ...respond(method) }));
});
