// What a forge knows of its one repository.

import type { Folder } from '../folder.ts';

/** Who may push. Anybody else only reads. */
export const WRITERS = ['me', 'ada'];
/** Small, so that every list has several pages. */
export const PAGE_SIZE = 2;

export interface Note {
  id: number;
  author: string;
  body: string;
}

export interface Thread {
  /** Without it, the thread is a comment on the whole. */
  place?: { file: string; line: number };
  isResolved: boolean;
  notes: Note[];
}

export interface PullRequest {
  number: number;
  branch: string;
  title: string;
  body: string;
  state: 'open' | 'merged' | 'closed';
  threads: Thread[];
  failedJobs: { id: number; commit: string; name: string; log: string }[];
}

export interface Call {
  method: string;
  url: URL;
  body: Record<string, string>;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  body: unknown;
}

export const NOT_FOUND: Reply = { status: 404, body: { message: 'Not Found' } };

export class Repository {
  readonly url: string;
  readonly git: Folder;
  readonly issues = new Map<number, { title: string; body: string; notes: Note[] }>();
  readonly pullRequests: PullRequest[] = [];
  #lastId = 100;

  constructor(url: string, git: Folder) {
    this.url = url;
    this.git = git;
  }

  note(author: string, body: string): Note {
    return { id: ++this.#lastId, author, body };
  }

  open(branch: string, title: string, body: string): PullRequest {
    const number = this.pullRequests.length + 1;
    const request: PullRequest = { number, branch, title, body, state: 'open', threads: [], failedJobs: [] };
    this.pullRequests.push(request);
    return request;
  }

  comment(request: PullRequest, author: string, body: string, place?: Thread['place']): Thread {
    const thread = { place, isResolved: false, notes: [this.note(author, body)] };
    request.threads.push(thread);
    return thread;
  }

  failJob(request: PullRequest, name: string, log: string): void {
    request.failedJobs.push({ id: ++this.#lastId, commit: this.headOf(request), name, log });
  }

  headOf(request: PullRequest): string {
    return this.git.git('rev-parse', request.branch).trim();
  }

  failedJobsOf(request: PullRequest): PullRequest['failedJobs'] {
    return request.failedJobs.filter(({ commit }) => commit === this.headOf(request));
  }

  logOf(job: number): Reply {
    const found = this.pullRequests.flatMap(({ failedJobs }) => failedJobs).find(({ id }) => id === job);
    return found ? { body: found.log } : NOT_FOUND;
  }
}

/** With the headers by which each forge names the next page. */
export function pageOf(all: unknown[], url: URL): Reply {
  const page = Number(url.searchParams.get('page') ?? 1);
  const next = { link: `<${url.pathname}?page=${page + 1}>; rel="next"`, 'x-next-page': String(page + 1) };
  return {
    headers: all.length > page * PAGE_SIZE ? next : {},
    body: all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE),
  };
}
