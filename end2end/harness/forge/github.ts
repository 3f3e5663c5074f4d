// GitHub's API. Its GraphQL is checked against the schema that GitHub publishes.

import { schema as published } from '@octokit/graphql-schema';
import { buildClientSchema, type GraphQLSchema, graphql, type IntrospectionQuery } from 'graphql';

import {
  type Call,
  NOT_FOUND,
  type Note,
  PAGE_SIZE,
  type PullRequest,
  pageOf,
  type Reply,
  type Repository,
  WRITERS,
} from './repository.ts';

let schema: GraphQLSchema | undefined;

export async function answerAsGitHub(repository: Repository, { method, url, body }: Call): Promise<Reply> {
  if (url.pathname === '/graphql') {
    schema ??= buildClientSchema(published.json as IntrospectionQuery);
    const variableValues = body.variables as unknown as Record<string, unknown>;
    return { body: await graphql({ schema, source: String(body.query), variableValues, rootValue: root(repository) }) };
  }
  const [kind, name = '', more] = url.pathname.replace('/repos/acme/shop/', '').split('/');
  const [issue, request] = [repository.issues.get(Number(name)), repository.pullRequests[Number(name) - 1]];
  if (kind === 'issues' && issue) {
    const comments = issue.notes.map(({ author, body }) => ({ user: { login: author }, body }));
    return more ? pageOf(comments, url) : { body: { title: issue.title, body: issue.body } };
  }
  if (kind === 'pulls' && request) {
    if (method === 'PATCH') request.body = String(body.body);
    return { body: { body: request.body } };
  }
  if (kind === 'collaborators') return { body: { permission: WRITERS.includes(name) ? 'write' : 'read' } };
  return kind === 'actions' ? repository.logOf(Number(more)) : NOT_FOUND;
}

function root(repository: Repository): object {
  return {
    repository: {
      id: 'shop',
      name: 'shop',
      sshUrl: 'git@github.localhost:acme/shop.git',
      owner: { __typename: 'Organization', login: 'acme' },
      hasIssuesEnabled: true,
      hasWikiEnabled: false,
      mergeCommitAllowed: true,
      rebaseMergeAllowed: true,
      squashMergeAllowed: true,
      defaultBranchRef: { name: 'main' },
      viewerPermission: 'WRITE',
      pullRequests: connection([]),
      pullRequest: ({ number }: { number: number }) => {
        const request = repository.pullRequests[number - 1];
        return request && pullRequest(repository, request);
      },
    },
    createPullRequest: ({ input }: { input: Record<'headRefName' | 'title' | 'body', string> }) => {
      const { number } = repository.open(input.headRefName, input.title, input.body);
      return { pullRequest: { id: number, url: `${repository.url}/pull/${number}` } };
    },
  };
}

function pullRequest(repository: Repository, request: PullRequest): object {
  const comment = ({ id, author, body }: Note) => ({
    id,
    body,
    author: { __typename: 'User', login: author },
    viewerDidAuthor: author === 'me',
    state: 'SUBMITTED',
    isMinimized: false,
  });
  const onLines = request.threads.filter(({ place }) => place);
  const review = (note: Note) => ({
    ...comment(note),
    body: '',
    state: 'COMMENTED',
    authorCanPushToRepository: WRITERS.includes(note.author),
  });
  const contexts = repository.failedJobsOf(request).map(({ id, name }) => ({
    __typename: 'CheckRun',
    id,
    databaseId: id,
    name,
    conclusion: 'FAILURE',
    checkSuite: { app: { slug: 'github-actions' } },
  }));
  const statusCheckRollup = contexts.length > 0 ? { state: 'FAILURE', contexts: connection(contexts) } : null;
  return {
    state: request.state.toUpperCase(),
    updatedAt: '2027-01-01T00:00:00Z',
    headRefOid: () => repository.headOf(request),
    reviews: connection(onLines.flatMap(({ notes }) => notes.map(review))),
    comments: connection(request.threads.filter(({ place }) => !place).flatMap(({ notes }) => notes.map(comment))),
    reviewThreads: connection(
      onLines.map(({ place, isResolved, notes }) => ({
        path: place?.file,
        line: place?.line,
        isResolved,
        isOutdated: false,
        comments: { nodes: notes.map(comment) },
      })),
    ),
    commits: { nodes: [{ commit: { statusCheckRollup } }] },
  };
}

function connection(all: object[]): (paging: { after?: string }) => object {
  return ({ after }) => {
    const end = Number(after ?? 0) + PAGE_SIZE;
    const pageInfo = { hasNextPage: all.length > end, endCursor: String(end) };
    return { totalCount: all.length, nodes: all.slice(end - PAGE_SIZE, end), pageInfo };
  };
}
