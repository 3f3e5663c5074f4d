// What a strict proof adds to a run, beyond the checks' own time.
import assert from 'node:assert/strict';
import { discard, FEW_FILES, repositoryOf } from '../large-projects.ts';
import type { Rig } from '../rig.ts';
import { ms, number, type Row } from '../table.ts';
import { paired, type Sampler, timed } from '../timing.ts';

const MOST_MILLISECONDS = 500;

export async function proof(rig: Rig): Promise<Row[]> {
  const { world, goalpost } = rig.install();
  const project = repositoryOf(world, FEW_FILES);
  project.write({
    'src/greet.sh': 'greet() { echo Bye; }\n',
    'tests/greet.sh': '. src/greet.sh\n[ "$(greet)" = Hello ]\n',
  });
  const agent = world.plainAgent('sed -i s/Bye/Hello/ src/greet.sh; met');

  const sampler = (proof: string): Sampler => {
    const flags = ['--workspace', 'copy', '--proof', proof, '--done-when', 'sh tests/greet.sh'];
    return async () => {
      const [time, run] = await timed(() => goalpost.goal(agent, project, ...flags));
      assert.equal(run.status, 'verified', run.reason);
      assert.equal(run.evidence?.level, proof === 'strict' ? 'proven' : undefined);
      await discard(goalpost, run.id);
      return time;
    };
  };
  const [strict, basic] = await paired(7, sampler('strict'), sampler('basic'));
  return [
    {
      what: `What a strict proof adds, at ${number(FEW_FILES)} files`,
      measured: ms(strict - basic),
      target: `at most ${ms(MOST_MILLISECONDS)}`,
      holds: strict - basic <= MOST_MILLISECONDS,
    },
  ];
}
