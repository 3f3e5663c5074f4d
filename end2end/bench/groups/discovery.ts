// Whether loading presets and finding repositories grow faster than their number.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import type { Server } from '../../harness/server.ts';
import type { Installation, Rig } from '../rig.ts';
import { type Row, ratioRow } from '../table.ts';
import { paired, responseTime, type Sampler, timed } from '../timing.ts';

const BUNDLED_GOAL = join(import.meta.dirname, '../../../presets/goal');

function presetLoading({ world, goalpost }: Installation, count: number): Sampler {
  const library = world.root.folder(`library-${count}`);
  for (let index = 0; index < count; index++) {
    const copy = library.folder(`copy-${index}`);
    cpSync(BUNDLED_GOAL, copy.path, { recursive: true });
    for (const file of ['manifest.json', 'backend/task-preset.json']) {
      copy.write({ [file]: copy.read(file).replace(/("task(?:PresetId|Key)": *)"goal"/g, `$1"copy-${index}"`) });
    }
  }
  return async () => {
    const [time, { stdout }] = await timed(() => goalpost.exec('preset', 'list', '--json', '--presets', library.path));
    const presets: { id: string; enabled: boolean }[] = JSON.parse(stdout);
    assert.equal(presets.filter(({ id, enabled }) => enabled && id.startsWith('copy-')).length, count);
    return time;
  };
}

async function repositoryFinding({ world }: Installation, server: Server, count: number): Promise<Sampler> {
  const files = { '.gitignore': '/target\n', 'src/lib.rs': '', 'src/parts/mod.rs': '', 'docs/index.md': '' };
  const original = world.repository(`original-${count}`, files);
  original.remove('.git/hooks');
  const project = world.repository(`project-${count}`);
  for (let index = 1; index < count; index++) {
    cpSync(original.path, project.at(`repos/part-${index}`), { recursive: true });
  }
  const path = `/api/project?${new URLSearchParams({ path: project.path })}`;
  assert.equal((await server.api.get<{ repositories: unknown[] }>(path)).json.repositories.length, count);
  return responseTime(server, path);
}

export async function discovery(rig: Rig): Promise<Row[]> {
  const installation = rig.install();
  const presets = await paired(9, presetLoading(installation, 1000), presetLoading(installation, 100));

  const server = await installation.goalpost.serve();
  const many = await repositoryFinding(installation, server, 500);
  const few = await repositoryFinding(installation, server, 50);
  return [
    ratioRow('Loading 1,000 presets against 100', presets, 12),
    ratioRow('Finding 500 repositories against 50', await paired(31, many, few), 12),
  ];
}
