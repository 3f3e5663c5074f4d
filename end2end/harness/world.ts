// All that one test's programs can see: a scratch folder, and an environment built from nothing.
import { mkdtempSync, realpathSync, renameSync, symlinkSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { basename } from 'node:path';
import { stringify } from 'smol-toml';
import type { AcpAction } from './acp-agent.ts';
import { CLI_SETTINGS } from './cli-settings.ts';
import { type Environment, type Files, Folder } from './folder.ts';
import { MORE_CLI_SETTINGS } from './more-cli-settings.ts';
import { killProcessesIn, Process, processesIn } from './processes.ts';
import { type Cli, type MoreCli, ORDINARY_PROGRAMS, pinnedCli } from './programs.ts';
import { AcpAgent, PlainAgent, type Profile } from './stand-ins.ts';

interface Settings {
  max_parallel_runs?: number;
  retry_seconds?: number;
  outage_seconds?: number;
  daily_cost_usd?: number;
  allowed_hosts?: string[];
  notify?: { url: string; format: 'ntfy' | 'slack' | 'json' }[];
  readable?: string[];
  writable?: string[];
  reachable?: string[];
}

interface Package {
  commands: { id: string; prompt: string; skill?: string }[];
  requirements?: object[];
  /** More files, or others in place of the generated ones. */
  files?: Files;
}

export class World {
  readonly env: Environment = {};
  readonly root: Folder = new Folder(realpathSync(mkdtempSync('/var/tmp/goalpost-')), this.env);
  readonly home: Folder = this.root.folder('home');
  readonly tmp: Folder = this.root.folder('tmp');
  readonly goalpostHome: Folder = this.root.folder('goalpost');
  readonly projects: Folder = this.root.folder('projects');
  /** The whole of PATH. It has no agent until `install`. */
  readonly bin: Folder = this.root.folder('bin');
  readonly started: Process[] = [];

  #leadMs = 0;
  readonly #modelUrl: string;
  readonly #settings: Settings = {};
  readonly #standInFolders: string[] = [];
  readonly #profiles: Record<string, Profile> = {};

  static create(modelUrl: string): World {
    const reachesOut = Object.values(networkInterfaces())
      .flat()
      .some((address) => !address?.internal);
    if (reachesOut) throw new Error('the tests need a network with only loopback: start them with end2end/run');
    return new World(modelUrl);
  }

  private constructor(modelUrl: string) {
    this.#modelUrl = modelUrl;
    Object.assign(this.env, {
      HOME: this.home.path,
      TMPDIR: this.tmp.path,
      GOALPOST_CLOCK_LEAD: this.root.at('lead'),
      GOALPOST_HOME: this.goalpostHome.path,
      PATH: this.bin.path,
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
      GIT_CONFIG_NOSYSTEM: '1',
    });
    for (const program of ORDINARY_PROGRAMS) symlinkSync(program, this.bin.at(basename(program)));
    this.home.write({ '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n' });
  }

  /** Puts pinned CLIs on PATH, talking to the scripted model. */
  install(...clis: (Cli | MoreCli)[]): void {
    for (const cli of clis) {
      const { env, files = {} } = { ...CLI_SETTINGS, ...MORE_CLI_SETTINGS }[cli](this.#modelUrl);
      symlinkSync(pinnedCli(cli), this.bin.at(basename(pinnedCli(cli))));
      Object.assign(this.env, env);
      this.home.write(files);
    }
  }

  uninstall(program: string): void {
    this.bin.remove(program);
  }

  repository(name = 'shop', files?: Files): Folder {
    return this.projects.repository(name, files);
  }

  /** For the user, in the folders that between them reach every family. */
  skill(name: string, body: string): void {
    const content = `---\nname: ${name}\ndescription: The ${name} skill.\n---\n\n${body}\n`;
    for (const folder of ['.agents', '.claude', ...(this.bin.has('hermes') ? ['.hermes'] : [])]) {
      this.home.write({ [`${folder}/skills/${name}/SKILL.md`]: content });
    }
  }

  /** A short-form package under `packages/`, with a command picker and a required `topic`. */
  preset(id: string, { commands, requirements = [], files }: Package): Folder {
    const fields = [
      { id: 'steps', renderer: 'command-picker', label: 'Steps', selectionMode: 'multiple', required: true },
      { id: 'topic', renderer: 'multiline-text', label: 'Topic', required: true },
    ];
    return this.root.folder(`packages/${id}`, {
      'manifest.json': { taskPresetId: id },
      'panel.json': { sections: [{ id: 'main', fields }] },
      'commands.json': { version: '1.1', commands },
      'task-preset.json': { requirements },
      ...files,
    });
  }

  configure(settings: Settings): void {
    Object.assign(this.#settings, settings);
    this.#writeConfig();
  }

  /** Puts the clock of waits and schedules forward, and has every Goalpost look at it. */
  skip(milliseconds: number): void {
    this.#leadMs += milliseconds;
    this.root.write({ 'next-lead': String(this.#leadMs) });
    renameSync(this.root.at('next-lead'), this.root.at('lead'));
    this.goalpostHome.write({ 'bell/state': '\n', 'bell/lists': '\n' });
  }

  profile(name: string, profile: Profile): void {
    this.#profiles[name] = profile;
    this.#writeConfig();
  }

  plainAgent(source: string): PlainAgent {
    const agent = new PlainAgent(this.#nextAgentFolder(), source);
    this.profile(agent.name, agent.profile);
    return agent;
  }

  acpAgent(actions: AcpAction[]): AcpAgent {
    const agent = new AcpAgent(this.#nextAgentFolder(), actions);
    this.profile(agent.name, agent.profile);
    return agent;
  }

  spawn(program: string, ...args: string[]): Process {
    const started = new Process(program, args, this.home.path, this.env);
    this.started.push(started);
    return started;
  }

  /** The command lines of what is running in a project: agents, checks and their children. */
  runningInProjects(): string[] {
    return processesIn(this.projects.path).map(({ command }) => command);
  }

  async destroy(): Promise<void> {
    const ended = Promise.allSettled(this.started.map((started) => started.kill('SIGKILL')));
    killProcessesIn(this.root.path);
    await ended;
    this.root.remove();
  }

  #nextAgentFolder(): Folder {
    const folder = this.tmp.folder(`stand-in-${Object.keys(this.#profiles).length + 1}`);
    this.#standInFolders.push(folder.path);
    return folder;
  }

  #writeConfig(): void {
    // A stand-in and its test talk through its folder.
    const projects = { [this.root.path]: { writable: this.#standInFolders } };
    // By renaming, since a Goalpost that is already running may read at any moment.
    this.root.write({ 'config.toml': stringify({ ...this.#settings, projects, agents: this.#profiles }) });
    renameSync(this.root.at('config.toml'), this.goalpostHome.at('config.toml'));
  }
}
