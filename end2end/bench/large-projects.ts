// Projects of many files, for the groups that measure copies.
import assert from 'node:assert/strict';
import type { Folder } from '../harness/folder.ts';
import type { Goalpost } from '../harness/goalpost.ts';
import type { World } from '../harness/world.ts';

export const FEW_FILES = 5000;
export const MANY_FILES = 50_000;

/** Files of about 1 KB, 50 to a folder, with the objects packed as in a clone. */
export function repositoryOf(world: World, files: number): Folder {
  const project = world.projects.folder(`shop-${files}`);
  for (let file = 0; file < files; file++) {
    project.write({ [`src/part-${Math.floor(file / 50)}/${file}.txt`]: `This is file ${file}.\n`.repeat(50) });
  }
  project.git('init');
  // Or git would pack in the background, during the samples.
  project.git('config', 'gc.auto', '0');
  project.git('add', '--all');
  project.git('commit', '--quiet', '--message', 'Add the files');
  project.git('gc', '--quiet');
  return project;
}

export async function discard(goalpost: Goalpost, id: string): Promise<void> {
  const { code, stderr } = await goalpost.exec('runs', 'discard', id);
  assert.equal(code, 0, stderr);
}
