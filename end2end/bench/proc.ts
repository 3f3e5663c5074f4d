// What Linux knows of a running server.
import { readdirSync, readFileSync } from 'node:fs';
import type { Server } from '../harness/server.ts';

function read(server: Server, file: string): string {
  return readFileSync(`/proc/${server.process.child.pid}/${file}`, 'utf8');
}

/** Resident memory in MiB: `VmRSS` is the present, and `VmHWM` the peak. */
export function memory(server: Server, field: 'VmRSS' | 'VmHWM'): number {
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read(server, 'status'))?.[1]) / 1024;
}

export interface Activity {
  cpuMs: number;
  wakeups: number;
}

function activityByThread(server: Server): Map<string, Activity> {
  const threads = readdirSync(`/proc/${server.process.child.pid}/task`).map((thread): [string, Activity] => {
    const [nanoseconds, , timesScheduled] = read(server, `task/${thread}/schedstat`).split(' ');
    return [thread, { cpuMs: Number(nanoseconds) / 1e6, wakeups: Number(timesScheduled) }];
  });
  return new Map(threads);
}

/** What all threads do meanwhile. A thread that ends takes its counters along, so it counts as one wakeup. */
export async function activityDuring(server: Server, wait: () => Promise<void>): Promise<Activity> {
  const before = activityByThread(server);
  await wait();
  const after = activityByThread(server);
  const total = { cpuMs: 0, wakeups: [...before.keys()].filter((thread) => !after.has(thread)).length };
  for (const [thread, { cpuMs, wakeups }] of after) {
    total.cpuMs += cpuMs - (before.get(thread)?.cpuMs ?? 0);
    total.wakeups += wakeups - (before.get(thread)?.wakeups ?? 0);
  }
  return total;
}

/** The most bytes that wait in the send queue of any socket in the server's network. */
export function longestSendQueue(server: Server): number {
  const sockets = read(server, 'net/tcp').trim().split('\n').slice(1);
  return Math.max(...sockets.map((socket) => Number.parseInt(socket.trim().split(/\s+/)[4] ?? '0', 16)));
}
