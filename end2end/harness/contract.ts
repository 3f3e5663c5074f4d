// The parts of Goalpost's public JSON that the tests read.

export type Status =
  'queued' | 'running' | 'waiting' | 'verified' | 'done' | 'stopped' | 'failed' | 'cancelled' | 'interrupted';

export const UNFINISHED: readonly Status[] = ['queued', 'running', 'waiting'];

type Workspace = 'copy' | 'in-place';
type KeepAs = 'files' | 'commit' | 'branch' | 'pr';

/** What a run is to its plan. */
interface Task {
  /** The id of the plan's run. */
  plan: string;
  /** As the plan names it, such as `T012`. */
  id: string;
  after: string[];
  checks: string[];
  stage: 'open' | 'accepted' | 'merged' | 'withheld' | 'skipped';
}

export interface Run {
  id: string;
  preset: string;
  title: string;
  agent: string;
  agents: string[];
  detail: string | null;
  status: Status;
  reason: string;
  reasonCode: string;
  rounds: number;
  boundary: 'enforced' | 'advisory';
  changedFiles: { repository: string; path: string }[];
  usage: { inputTokens: number; outputTokens: number; costUsd: number | null };
  waitingUntil: number | null;
  undone: boolean;
  rescuedEdits: string[];
  workspace: Workspace;
  review: 'pending' | 'kept' | 'discarded' | null;
  branch: string | null;
  answer: string | null;
  evidence: { level: string; before: string | null; changedTests: string[]; looks: { kind: string }[] } | null;
  keep: KeepAs | null;
  checks: string[];
  task: Task | null;
  taskCounts: { total: number; merged: number; failed: number; skipped: number } | null;
  /** A plan's tasks, in its order. A list of runs has none. */
  tasks: Run[];
  attempts: string[];
  winner: string | null;
  ranking: { lead: string | null; tests: { name: string; author: string; failed: string[] }[] } | null;
  metric: { before: number; best: number; noise: number; rounds: { value: number; kept: boolean }[] } | null;
}

/** What `plan --dry-run` prints. */
export interface TaskList {
  tasks: { id: string; title: string; after: string[]; checks: string[] }[];
}

export interface RunPage {
  runs: Run[];
  next: string | null;
}

export interface RunEvent {
  seq: number;
  at: number;
  type: string;
  text?: string;
  output?: string;
  exitCode?: number;
}

export interface Submission {
  preset: string;
  agent: string;
  project: string;
  commands?: string[];
  values: Record<string, unknown>;
  repositories?: { path: string; access: 'read' | 'write' }[];
  doneWhen?: string;
  workspace?: Workspace;
  proof?: 'strict' | 'basic';
  reviewer?: string;
  model?: string;
  fallbacks?: string[];
  startAt?: string;
  attachments?: string[];
  limits?: { maxRounds?: number };
  keep?: KeepAs;
  split?: 'one' | 'runs' | 'plan';
}

/** The paths of a run's files, sorted. */
export function paths(files: { path: string }[]): string[] {
  return files.map((file) => file.path).sort();
}

/** The text of the events, or of those of one type. */
export function textOf(events: RunEvent[], type?: string): string {
  return events
    .filter((event) => type === undefined || event.type === type)
    .map((event) => event.text ?? event.output ?? '')
    .join('');
}
