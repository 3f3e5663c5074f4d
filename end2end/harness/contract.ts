// The parts of Goalpost's public JSON that the tests read.

export type Status =
  'queued' | 'running' | 'waiting' | 'verified' | 'done' | 'stopped' | 'failed' | 'cancelled' | 'interrupted';

export const UNFINISHED: readonly Status[] = ['queued', 'running', 'waiting'];

type Workspace = 'copy' | 'in-place';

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
