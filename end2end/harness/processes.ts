// Starting a program, reading what it prints, and finding what it left running.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Environment } from './folder.ts';

export interface Outcome {
  /** Null after death by a signal. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export class Process {
  readonly command: string[];
  readonly child: ChildProcessWithoutNullStreams;
  readonly ended: Promise<Outcome>;
  stdout = '';
  stderr = '';

  constructor(program: string, args: string[], cwd: string, env: Environment) {
    this.command = [program, ...args];
    this.child = spawn(program, args, { cwd, env });
    this.child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      this.stdout += chunk;
    });
    this.child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      this.stderr += chunk;
    });
    this.ended = once(this.child, 'close').then(([code]) => ({ code, stdout: this.stdout, stderr: this.stderr }));
  }

  /** Waits until stdout matches, and fails if the program ends first. */
  async prints(pattern: RegExp): Promise<string> {
    let ended = false;
    for (;;) {
      const match = pattern.exec(this.stdout);
      if (match) return match[0];
      if (ended) throw new Error(`ended without printing ${pattern}:\n${this.stderr}`);
      ended = await Promise.race([this.ended.then(() => true), setTimeout(20, false)]);
    }
  }

  kill(signal: NodeJS.Signals): Promise<Outcome> {
    this.child.kill(signal);
    return this.ended;
  }
}

interface Resident {
  pid: number;
  command: string;
}

/**
 * The processes that work in a folder, or have their home in it. Orphans have no parent to be found by.
 * The folder is one test's own, so every one of them was started by that test.
 */
export function processesIn(folder: string): Resident[] {
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  return pids.flatMap((pid) => {
    const read = (file: string): string[] => readFileSync(`/proc/${pid}/${file}`, 'utf8').split('\0');
    try {
      const worksThere = `${readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${folder}/`);
      // A forge's client works in `/`, and writes to its home.
      if (!worksThere && !read('environ').some((variable) => variable.startsWith(`HOME=${folder}/`))) return [];
      return [{ pid, command: read('cmdline').join(' ').trim() }];
    } catch {
      return []; // It has ended, or is another user's.
    }
  });
}

const MOST_SWEEPS = 100;

/** A Goalpost in the background is started again when it is killed, so this repeats. */
export function killProcessesIn(folder: string): void {
  for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) {
    const residents = processesIn(folder);
    if (residents.length === 0) return;
    for (const { pid } of residents) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It ended with its parent.
      }
    }
  }
}
