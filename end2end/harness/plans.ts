// Plans, and an agent that has a script for each of their tasks.
import type { Run, Submission } from './contract.ts';
import type { PlainAgent } from './stand-ins.ts';
import type { World } from './world.ts';

export type Plan = Run & { tasks: Run[] };

/** What makes a goal's submission that of a plan. */
export function asPlan(text: string): Partial<Submission> & { split: 'plan' } {
  return { values: { goalDescription: text }, split: 'plan', workspace: 'copy', proof: 'strict' };
}

/**
 * `cases` are those of a `case` on the task's id, which is `$task`. `told WORDS` asks whether the prompt has
 * them, and `block` gives up. Tasks that start together may share a `$round` and a `$prompt`, so use neither.
 */
export function taskAgent(world: World, cases: string): PlainAgent {
  const agent = world.plainAgent(
    `told() { [[ $text == *"$1"* ]]; }
    block() { echo 'GOAL_STATUS: blocked'; exit; }
    case $task in ${cases} esac
    met`,
  );
  const reader = world.tmp.folder(agent.name).script(
    'reader',
    `[ "$1" = --version ] || text=$(cat)
    [[ $text =~ Your\\ goal\\ is\\ task\\ ([^ ]+) ]]
    text=$text task=\${BASH_REMATCH[1]} exec '${agent.profile.command?.[0]}' "$@" <<<"$text"`,
  );
  world.profile(agent.name, { ...agent.profile, command: [reader] });
  return agent;
}
