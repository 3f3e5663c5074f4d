// Taking samples, and summing them up.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import type { Server } from '../harness/server.ts';

/** Takes one sample, in milliseconds. */
export type Sampler = () => Promise<number>;

export function percentile(values: number[], percent: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
  assert(value !== undefined, 'there are no samples');
  return value;
}

export function median(values: number[]): number {
  return percentile(values, 50);
}

export async function timed<Result>(work: () => Promise<Result>): Promise<[number, Result]> {
  const began = performance.now();
  const result = await work();
  return [performance.now() - began, result];
}

export function within<Result>(seconds: number, what: string, work: Promise<Result>): Promise<Result> {
  const limit = setTimeout(seconds * 1000, undefined, { ref: false });
  return Promise.race([work, limit.then(() => assert.fail(`${what} took more than ${seconds} s`))]);
}

/** The median, after a warm-up. */
export async function sampled(count: number, sampler: Sampler): Promise<number> {
  const times: number[] = [];
  const warmUp = Math.ceil(count / 10);
  while (times.length < warmUp + count) times.push(await sampler());
  return median(times.slice(warmUp));
}

/** The median of each side, after a warm-up. They take turns to go first, so that drift hits both alike. */
export async function paired(pairs: number, first: Sampler, second: Sampler): Promise<[number, number]> {
  const firsts: number[] = [];
  const seconds: number[] = [];
  const warmUp = Math.ceil(pairs / 10);
  for (let pair = 0; pair < warmUp + pairs; pair++) {
    if (pair % 2 === 0) firsts.push(await first());
    seconds.push(await second());
    if (pair % 2 === 1) firsts.push(await first());
  }
  return [median(firsts.slice(warmUp)), median(seconds.slice(warmUp))];
}

/** Times a GET to its last byte. It keeps the connection and parses nothing, so the client adds little. */
export function responseTime(server: Server, path: string): Sampler {
  const headers = { authorization: `Bearer ${server.token}` };
  return async () => {
    const [time, status] = await timed(async () => {
      const response: IncomingMessage = (await once(get(server.url + path, { headers }), 'response'))[0];
      await once(response.resume(), 'end');
      return response.statusCode;
    });
    assert.equal(status, 200, path);
    return time;
  };
}
