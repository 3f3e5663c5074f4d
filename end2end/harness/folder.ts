// A folder in a test's world, which may be a git repository.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Contents by relative path. An object is written as JSON. */
export type Files = Record<string, string | Uint8Array | object>;
export type Environment = Record<string, string>;

export class Folder {
  readonly path: string;
  readonly #env: Environment;

  constructor(path: string, env: Environment) {
    this.path = path;
    this.#env = env;
    mkdirSync(path, { recursive: true });
  }

  at(relative: string): string {
    return join(this.path, relative);
  }

  folder(relative: string, files: Files = {}): Folder {
    return new Folder(this.at(relative), this.#env).write(files);
  }

  /** A repository with the files committed. */
  repository(relative: string, files: Files = { 'README.md': 'A project.\n' }): Folder {
    const repository = this.folder(relative, files);
    repository.git('init');
    return repository.commit();
  }

  write(files: Files): this {
    for (const [relative, content] of Object.entries(files)) {
      const raw = typeof content === 'string' || content instanceof Uint8Array;
      mkdirSync(dirname(this.at(relative)), { recursive: true });
      writeFileSync(this.at(relative), raw ? content : JSON.stringify(content, null, 2));
    }
    return this;
  }

  /** Writes an executable shell script and returns its path. */
  script(relative: string, source: string): string {
    mkdirSync(dirname(this.at(relative)), { recursive: true });
    writeFileSync(this.at(relative), `#!/usr/bin/env bash\n${source}\n`, { mode: 0o755 });
    return this.at(relative);
  }

  read(relative: string): string {
    return readFileSync(this.at(relative), 'utf8');
  }

  has(relative: string): boolean {
    return existsSync(this.at(relative));
  }

  /** Every file's mode and bytes by relative path, those in `.git` too. */
  contents(): Record<string, { mode: number; content: string }> {
    const files = readdirSync(this.path, { recursive: true, encoding: 'utf8' }).flatMap((relative) => {
      const stats = statSync(this.at(relative));
      return stats.isFile()
        ? [[relative, { mode: stats.mode, content: readFileSync(this.at(relative), 'latin1') }]]
        : [];
    });
    return Object.fromEntries(files);
  }

  remove(relative = '.'): void {
    rmSync(this.at(relative), { recursive: true, maxRetries: 5 });
  }

  git(...args: string[]): string {
    return execFileSync('git', args, { cwd: this.path, env: this.#env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  commit(): this {
    this.git('add', '--all');
    this.git('commit', '--message', 'Add the files');
    return this;
  }
}
