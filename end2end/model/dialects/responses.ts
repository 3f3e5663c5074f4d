// OpenAI Responses, spoken by codex.
import { type Dialect, INPUT_TOKENS, namedEvent, OUTPUT_TOKENS } from '../dialect.ts';

const usage = { input_tokens: INPUT_TOKENS, output_tokens: OUTPUT_TOKENS, total_tokens: INPUT_TOKENS + OUTPUT_TOKENS };

export const responses: Dialect = {
  path: /\/responses$/,
  purpose: () => 'turn',
  shellCall: (_body, cmd) => ({ name: 'exec_command', args: { cmd, yield_time_ms: 30_000 } }),
  goalCall: { name: 'update_goal', namespace: 'goals', args: { status: 'complete' } },
  stream({ id, content }) {
    const item =
      typeof content === 'string'
        ? { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: content }] }
        : {
            type: 'function_call',
            call_id: id,
            name: content.name,
            namespace: content.namespace,
            arguments: JSON.stringify(content.args),
          };
    return [
      namedEvent('response.created', { response: { id } }),
      namedEvent('response.output_item.done', { item }),
      namedEvent('response.completed', { response: { id, usage } }),
    ];
  },
};
