// Gemini's generateContent, spoken by gemini.
import {
  type Answer,
  callShellTool,
  type Dialect,
  INPUT_TOKENS,
  OUTPUT_TOKENS,
  type RequestBody,
  type Tool,
} from '../dialect.ts';

const usageMetadata = {
  promptTokenCount: INPUT_TOKENS,
  candidatesTokenCount: OUTPUT_TOKENS,
  totalTokenCount: INPUT_TOKENS + OUTPUT_TOKENS,
};

function tools(body: RequestBody): Tool[] {
  return (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []);
}

function whole({ content }: Answer): object {
  const part = typeof content === 'string' ? { text: content } : { functionCall: content };
  return { candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' }], usageMetadata };
}

export const gemini: Dialect = {
  path: /generateContent$/i,
  purpose: (body) => (tools(body).length ? 'turn' : 'chore'),
  shellCall: (body, command) => callShellTool(tools(body), command),
  whole,
  stream: (answer) => [{ data: JSON.stringify(whole(answer)) }],
};
