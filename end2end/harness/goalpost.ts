// The command line, run in a test's world.
import type { Run, RunPage, Submission } from './contract.ts';
import type { Folder } from './folder.ts';
import type { Outcome, Process } from './processes.ts';
import { GOALPOST } from './programs.ts';
import { Server } from './server.ts';
import type { World } from './world.ts';

export type Agent = string | { name: string };
type EndedRun = Run & { exitCode: number | null };

export const DEFAULT_GOAL = 'Write the greeting';

function nameOf(agent: Agent): string {
  return typeof agent === 'string' ? agent : agent.name;
}

/** The arguments that run the bundled `goal` preset. */
export function goalArgs(agent: Agent, project: Folder): string[] {
  const answer = `goalDescription=${DEFAULT_GOAL}`;
  return ['run', 'goal', '--agent', nameOf(agent), '--project', project.path, '--set', answer];
}

/** The same as a request body. */
export function goalSubmission(agent: Agent, project: Folder, more: Partial<Submission> = {}): Submission {
  const values = { goalDescription: DEFAULT_GOAL };
  return { preset: 'goal', agent: nameOf(agent), project: project.path, commands: ['goal'], values, ...more };
}

export class Goalpost {
  readonly #binary: string;
  readonly #world: World;

  constructor(world: World, binary: string = GOALPOST) {
    this.#binary = binary;
    this.#world = world;
  }

  spawn(...args: string[]): Process {
    return this.#world.spawn(this.#binary, ...args);
  }

  exec(...args: string[]): Promise<Outcome> {
    return this.spawn(...args).ended;
  }

  /** Adds `--json`, and fails unless stdout is one JSON document. */
  async json<Body>(...args: string[]): Promise<Outcome & { json: Body }> {
    const outcome = await this.exec(...args, '--json');
    try {
      return { ...outcome, json: JSON.parse(outcome.stdout) };
    } catch (cause) {
      throw new Error(`exit ${outcome.code} without JSON:\n${outcome.stdout}\n${outcome.stderr}`, { cause });
    }
  }

  /** For the commands that print a run: `run`, `runs continue` and `runs show`. */
  async run(...args: string[]): Promise<EndedRun> {
    const { json, code } = await this.json<Run>(...args);
    return { ...json, exitCode: code };
  }

  goal(agent: Agent, project: Folder, ...flags: string[]): Promise<EndedRun> {
    return this.run(...goalArgs(agent, project), ...flags);
  }

  async runs(): Promise<Run[]> {
    return (await this.json<RunPage>('runs', 'list')).json.runs;
  }

  async transcript(id: string): Promise<string> {
    return (await this.exec('runs', 'show', id, '--transcript')).stdout;
  }

  serve(...flags: string[]): Promise<Server> {
    return Server.whenListening(this.spawn('serve', '--port', '0', '--no-open', ...flags));
  }
}
