// The only programs that a world's PATH can hold.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export const CLIS = ['claude', 'codex', 'gemini', 'opencode', 'copilot', 'pi'] as const;
export type Cli = (typeof CLIS)[number];

/** The programs that `more-clis/run` installs, relative to its folder. */
const MORE_PROGRAMS = {
  kimi: 'node_modules/.bin/kimi',
  deepagents: '.venvs/deepagents/bin/dcode',
  hermes: '.venvs/hermes/bin/hermes',
  reasonix: 'node_modules/.bin/reasonix',
  qwen: 'node_modules/.bin/qwen',
  opencode2: 'node_modules/.bin/opencode',
  // Two of its packages claim the link in `.bin`, and npm may make neither.
  cline: 'node_modules/cline/bin/cline',
  kilo: 'node_modules/.bin/kilo',
  vibe: '.venvs/vibe/bin/vibe-acp',
};
export type MoreCli = keyof typeof MORE_PROGRAMS;
export const MORE_CLIS = Object.keys(MORE_PROGRAMS) as MoreCli[];

const TOOLS = `awk base64 basename bash bwrap cat chmod cmp cp cut date diff dirname env false find git grep head id
  ln ls mkdir mktemp mv od printenv printf readlink realpath rm rmdir sed seq setsid sh sleep sort stat tail tee test
  touch tr true uname uniq wc which xargs yes`.split(/\s+/);

export const GOALPOST = process.env.GOALPOST_BIN ?? join(import.meta.dirname, '../../target/debug/goalpost');

/** The pinned copy, never one that the machine has. */
export function pinnedCli(name: Cli | MoreCli): string {
  return name in MORE_PROGRAMS
    ? join(import.meta.dirname, '../more-clis', MORE_PROGRAMS[name as MoreCli])
    : join(import.meta.dirname, '../node_modules/.bin', name);
}

/** Both versions of OpenCode are one family. */
export function familyOf(name: Cli | MoreCli): string {
  return name === 'opencode2' ? 'opencode' : name;
}

export const NTFY = join(import.meta.dirname, '../.ntfy/bin/ntfy');

export const FORGE_CLIENTS = join(import.meta.dirname, '../.forge/bin');

export function findOnPath(...names: string[]): string[] {
  return execFileSync('which', names, { encoding: 'utf8' }).trimEnd().split('\n');
}

export const ORDINARY_PROGRAMS: string[] = [process.execPath, ...findOnPath(...TOOLS)];
