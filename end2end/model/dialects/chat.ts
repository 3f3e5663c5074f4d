// OpenAI Chat Completions, spoken by most of the CLIs.
import { type Answer, callShellTool, type Dialect, INPUT_TOKENS, OUTPUT_TOKENS } from '../dialect.ts';

const usage = {
  prompt_tokens: INPUT_TOKENS,
  completion_tokens: OUTPUT_TOKENS,
  total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
};

function choice({ id, content }: Answer): { message: object; finish_reason: string } {
  if (typeof content === 'string') return { message: { role: 'assistant', content }, finish_reason: 'stop' };
  const call = { name: content.name, arguments: JSON.stringify(content.args) };
  const tool_calls = [{ index: 0, id, type: 'function', function: call }];
  return { message: { role: 'assistant', content: null, tool_calls }, finish_reason: 'tool_calls' };
}

export const chat: Dialect = {
  path: /\/chat\/completions$/,
  purpose: (body) => (body.tools?.length ? 'turn' : 'chore'),
  shellCall(body, command) {
    const tools = (body.tools ?? []).map((tool) => tool.function ?? tool.custom ?? tool);
    return callShellTool(tools, command);
  },
  whole: (answer) => ({
    id: answer.id,
    object: 'chat.completion',
    created: 1,
    model: answer.model,
    choices: [{ index: 0, ...choice(answer) }],
    usage,
  }),
  stream(answer) {
    const { message, finish_reason } = choice(answer);
    const chunk = { id: answer.id, object: 'chat.completion.chunk', created: 1, model: answer.model };
    return [
      JSON.stringify({ ...chunk, choices: [{ index: 0, delta: message, finish_reason: null }] }),
      JSON.stringify({ ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage }),
      '[DONE]',
    ].map((data) => ({ data }));
  },
};
