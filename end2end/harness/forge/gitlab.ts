// GitLab's REST API.

import {
  type Call,
  NOT_FOUND,
  type Note,
  type PullRequest,
  pageOf,
  type Reply,
  type Repository,
  type Thread,
  WRITERS,
} from './repository.ts';

const PROJECT = {
  id: 1,
  path_with_namespace: 'acme/shop',
  default_branch: 'main',
  merge_requests_enabled: true,
  merge_requests_access_level: 'enabled',
};
const STRANGER = 99;

export async function answerAsGitLab(repository: Repository, { method, url, body }: Call): Promise<Reply> {
  const [, kind, name, more] = url.pathname.replace('/api/v4/projects/', '').split('/');
  const [issue, request] = [repository.issues.get(Number(name)), repository.pullRequests[Number(name) - 1]];
  if (url.pathname === '/api/v4/user') return { body: userOf('me') };
  if (kind === undefined) return { body: { ...PROJECT, http_url_to_repo: `${repository.url}.git` } };
  if (kind === 'issues' && issue) {
    return more ? pageOf(issue.notes.map(noteOf), url) : { body: { title: issue.title, description: issue.body } };
  }
  if (kind === 'merge_requests' && method === 'POST') {
    return {
      status: 201,
      body: mergeRequest(
        repository,
        repository.open(String(body.source_branch), String(body.title), String(body.description)),
      ),
    };
  }
  if (kind === 'merge_requests' && request) {
    if (method === 'PUT') request.body = String(body.description);
    return more ? pageOf(request.threads.map(discussionOf), url) : { body: mergeRequest(repository, request) };
  }
  if (kind === 'pipelines' && request) return pageOf(repository.failedJobsOf(request), url);
  if (kind === 'members' && Number(more) !== STRANGER) return { body: { access_level: 30 } };
  return kind === 'jobs' ? repository.logOf(Number(name)) : NOT_FOUND;
}

function mergeRequest(repository: Repository, request: PullRequest): object {
  const status = repository.failedJobsOf(request).length > 0 ? 'failed' : 'success';
  return {
    id: request.number,
    iid: request.number,
    web_url: `${repository.url}/-/merge_requests/${request.number}`,
    state: request.state === 'open' ? 'opened' : request.state,
    description: request.body,
    author: userOf('me'),
    sha: repository.headOf(request),
    user_notes_count: request.threads.flatMap(({ notes }) => notes).length,
    head_pipeline: { id: request.number, project_id: PROJECT.id, status },
  };
}

function userOf(username: string): object {
  return { username, id: WRITERS.includes(username) ? WRITERS.indexOf(username) + 1 : STRANGER };
}

function noteOf({ id, author, body }: Note): object {
  return { id, body, author: userOf(author), system: false };
}

function discussionOf({ place, isResolved, notes }: Thread): object {
  const more = {
    resolvable: true,
    resolved: isResolved,
    position: place && { new_path: place.file, new_line: place.line },
  };
  return { individual_note: !place, notes: notes.map((note) => ({ ...noteOf(note), ...more })) };
}
