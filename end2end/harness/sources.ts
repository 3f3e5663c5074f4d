// The places that skills and presets come from: zips, git hosts, web sites and catalogs.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Zippable, zipSync } from 'fflate';
import type { Files, Folder } from './folder.ts';
import type { World } from './world.ts';

const UNIX = 3;
const REGULAR_FILE = 0o100644;

function bytes(content: Files[string]): Uint8Array {
  if (content instanceof Uint8Array) return content;
  return Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));
}

export function zip(files: Files): Buffer {
  const entries: Zippable = {};
  for (const [name, content] of Object.entries(files)) {
    entries[name] = [bytes(content), { level: 1, os: UNIX, attrs: REGULAR_FILE << 16 }];
  }
  return Buffer.from(zipSync(entries));
}

export function skillFile(name: string, body = `Follow the ${name} steps.`): string {
  return `---\nname: ${name}\ndescription: The ${name} skill.\n---\n\n${body}\n`;
}

/** A package whose prompt tells its version. Given a source, its command binds the skill `gather`. */
export function packageFiles(id: string, version: string, skillSource?: string): Files {
  const topic = { id: 'topic', renderer: 'text', label: 'Topic', required: true };
  const command = { id: 'look', label: 'Look', prompt: `Version ${version} looks at {topic}` };
  const skills = skillSource ? [{ type: 'skills', name: 'gather', source: skillSource }] : [];
  return {
    'manifest.json': { taskPresetId: id, version, displayName: id },
    'panel.json': { sections: [{ id: 'main', fields: [topic] }] },
    'commands.json': { version: '1.1', commands: [{ ...command, skill: skillSource && 'gather' }] },
    'task-preset.json': {
      requirements: [...skills, { type: 'cli', name: 'git', command: 'git', args: ['--version'] }],
    },
    'store-page/index.en-US.md': `All about **${id}**.\n`,
  };
}

/** A local repository that the world's git fetches in place of `owner/repo` on GitHub. */
export function publish(world: World, name: string, files: Files): Folder {
  const host = world.root.folder('git-host');
  host.git('config', '--global', `url.file://${host.path}/.insteadOf`, 'https://github.com/');
  return host.repository(name, files);
}

interface Listing {
  id: string;
  version: string;
  archive: Buffer;
  summary?: string;
}

/** Static files on a free loopback port. */
export class Site {
  /** The paths that were asked for. */
  readonly requests: string[] = [];
  readonly #files = new Map<string, Uint8Array>();
  readonly #server = createServer(({ url = '' }, response) => {
    this.requests.push(url);
    const file = this.#files.get(url);
    if (file) response.end(file);
    else response.writeHead(404).end();
  });

  static async start(): Promise<Site> {
    const site = new Site();
    await once(site.#server.listen(0, '127.0.0.1'), 'listening');
    return site;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Serves a catalog, in place of any earlier one, and returns its address. */
  catalog(...listings: Listing[]): string {
    const tasks = listings.map(({ id, version, archive, summary = '' }) => {
      const packageUrl = `packages/${id}-${version}.zip`;
      this.#files.set(`/catalog/${packageUrl}`, archive);
      const integrity = { sha256: createHash('sha256').update(archive).digest('hex') };
      return { taskId: id, version, name: { 'en-US': id }, summary: { 'en-US': summary }, packageUrl, integrity };
    });
    this.#files.set('/catalog/index.json', bytes({ tasks }));
    return `${this.url}/catalog`;
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}

export function listing(id: string, version: string, skillSource?: string): Listing {
  return { id, version, archive: zip(packageFiles(id, version, skillSource)) };
}
