// The only programs that a world's PATH can hold.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export const CLIS = ['claude', 'codex', 'gemini', 'opencode', 'copilot', 'pi'] as const;
export type Cli = (typeof CLIS)[number];

const TOOLS = `awk base64 basename bash bwrap cat chmod cmp cp cut date diff dirname env false find git grep head id
  ln ls mkdir mktemp mv od printenv printf readlink realpath rm rmdir sed seq setsid sh sleep sort stat tail tee test
  touch tr true uname uniq wc which xargs yes`.split(/\s+/);

export const GOALPOST = process.env.GOALPOST_BIN ?? join(import.meta.dirname, '../../target/debug/goalpost');

/** The pinned copy, never one that the machine has. */
export function pinnedCli(name: Cli): string {
  return join(import.meta.dirname, '../node_modules/.bin', name);
}

export const NTFY = join(import.meta.dirname, '../.ntfy/bin/ntfy');

export function findOnPath(...names: string[]): string[] {
  return execFileSync('which', names, { encoding: 'utf8' }).trimEnd().split('\n');
}

export const ORDINARY_PROGRAMS: string[] = [process.execPath, ...findOnPath(...TOOLS)];
