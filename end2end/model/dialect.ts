// What the scripted model can say, and what each provider's wire format has to supply.

export type Reply = { say: string } | { shell: string } | { call: ToolCall };

export type Step =
  | Reply
  /** Claims success in each agent's own way. Any other reply is judged "not met". */
  | { goal: 'met' }
  | { hang: true }
  /** Closes the connection without an answer. */
  | { drop: true }
  | { status: number; error?: ProviderError; headers?: Record<string, string> };

export interface ProviderError {
  type: string;
  code?: string;
  message: string;
}

export const GOAL_MET = 'Finished.\nGOAL_STATUS: met';

interface Schema {
  required?: string[];
}

export interface Tool {
  name?: string;
  input_schema?: Schema;
  parameters?: Schema;
  parametersJsonSchema?: Schema;
  function?: Tool;
  custom?: Tool;
  functionDeclarations?: Tool[];
}

export interface RequestBody {
  model?: string;
  stream?: boolean;
  tools?: Tool[];
  output_config?: { format?: unknown; effort?: string };
  reasoning?: { effort?: string };
  reasoning_effort?: string;
}

export interface ToolCall {
  name: string;
  args: object;
  namespace?: string;
}

export interface Answer {
  id: string;
  model: string | undefined;
  content: string | ToolCall;
}

export interface StreamEvent {
  name?: string;
  data: string;
}

export interface Dialect {
  path: RegExp;
  /** The agent's own turn, a native goal loop asking for a verdict, or a chore such as a title. */
  purpose(body: RequestBody): 'turn' | 'verdict' | 'chore';
  shellCall(body: RequestBody, command: string): ToolCall;
  /** The call that ends a native goal loop, where it takes one. */
  goalCall?: ToolCall;
  whole?(answer: Answer): object;
  stream(answer: Answer): StreamEvent[];
}

export const INPUT_TOKENS = 100;
export const OUTPUT_TOKENS = 20;

/** A call of whichever shell tool the agent offered, with its required arguments filled. */
export function callShellTool(tools: Tool[], command: string): ToolCall {
  const tool = tools.find(({ name }) =>
    /^(bash|shell|run_shell_command|execute|terminal|run_commands)$/i.test(name ?? ''),
  );
  if (!tool?.name) throw new Error('the agent offered no shell tool');
  const schema = tool.input_schema ?? tool.parameters ?? tool.parametersJsonSchema;
  if (tool.name === 'run_commands') return { name: tool.name, args: { commands: [command] } };
  const filler = Object.fromEntries((schema?.required ?? []).map((key) => [key, 'scripted']));
  return { name: tool.name, args: { ...filler, command } };
}

export function namedEvent(type: string, data: object = {}): StreamEvent {
  return { name: type, data: JSON.stringify({ type, ...data }) };
}
