// Anthropic Messages, spoken by claude.
import { callShellTool, type Dialect, INPUT_TOKENS, namedEvent, OUTPUT_TOKENS } from '../dialect.ts';

const usage = { input_tokens: INPUT_TOKENS, output_tokens: OUTPUT_TOKENS };

export const anthropic: Dialect = {
  path: /\/messages$/,
  purpose: (body) => (body.tools?.length && !body.output_config?.format ? 'turn' : 'verdict'),
  shellCall: (body, command) => callShellTool(body.tools ?? [], command),
  stream({ id, model, content }) {
    const [block, delta, stop] =
      typeof content === 'string'
        ? [{ type: 'text', text: '' }, { type: 'text_delta', text: content }, 'end_turn']
        : [
            { type: 'tool_use', id: `toolu_${id}`, name: content.name, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(content.args) },
            'tool_use',
          ];
    return [
      namedEvent('message_start', { message: { id, type: 'message', role: 'assistant', model, content: [], usage } }),
      namedEvent('content_block_start', { index: 0, content_block: block }),
      namedEvent('content_block_delta', { index: 0, delta }),
      namedEvent('content_block_stop', { index: 0 }),
      namedEvent('message_delta', { delta: { stop_reason: stop }, usage }),
      namedEvent('message_stop'),
    ];
  },
};
