// Agents for the tests that are not about a particular CLI. Each has a folder under TMPDIR, which it
// can use from inside the boundary.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from '@playwright/test';
import type { AcpAction } from './acp-agent.ts';
import type { Folder } from './folder.ts';

/** A table under `[agents]` in config.toml. */
export interface Profile {
  family?: string;
  protocol?: 'plain' | 'acp';
  command?: string[];
  model?: string;
  args?: string[];
  env?: Record<string, string>;
}

/**
 * A bash script, started once per round. It can use `$round` (counted over all its runs), `$prompt` (a
 * file), `met` to claim the goal, and `hold` to pause until the test calls `release`.
 */
export class PlainAgent {
  readonly name: string;
  readonly profile: Profile;
  readonly #state: Folder;

  constructor(state: Folder, source: string) {
    this.name = basename(state.path);
    this.#state = state;
    const program = state.script(
      'agent',
      `[ "$1" = --version ] && exec echo 1.0.0
      state='${state.path}'
      met() { printf 'Finished.\\nGOAL_STATUS: met\\n'; }
      hold() { : >"$state/holding"; until [ -e "$state/released" ]; do sleep 0.1; done; }
      # Runs that start together must not take the same number.
      round=1
      until (set -C && : >'${state.folder('prompts').path}'/$round) 2>/dev/null; do
        [ -e "$state/prompts/$round" ] || exit 1
        round=$((round + 1))
      done
      prompt=$state/prompts/$round
      cat >"$prompt"
      ${source}`,
    );
    this.profile = { protocol: 'plain', command: [program] };
  }

  prompts(): string[] {
    return readdirSync(this.#state.at('prompts')).map((_, index) => this.#state.read(`prompts/${index + 1}`));
  }

  /** Waits until the script has come to `hold`. */
  async holding(): Promise<void> {
    await expect.poll(() => this.#state.has('holding'), `${this.name} comes to its hold`).toBe(true);
  }

  release(): void {
    this.#state.write({ released: '' });
  }
}

/** Plays its actions for each prompt, over the Agent Client Protocol. It cannot resume a session. */
export class AcpAgent {
  readonly name: string;
  readonly profile: Profile;

  constructor(state: Folder, actions: AcpAction[]) {
    this.name = basename(state.path);
    state.write({ 'actions.json': actions });
    const program = join(import.meta.dirname, 'acp-agent.ts');
    this.profile = { protocol: 'acp', command: ['node', program, state.at('actions.json')] };
  }
}
