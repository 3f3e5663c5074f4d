// What five attempts cost Goalpost, against one. Each writes a test of its own, so twenty looks follow.
import assert from 'node:assert/strict';
import { discard, FEW_FILES, repositoryOf } from '../large-projects.ts';
import type { Rig } from '../rig.ts';
import { ms, number, type Row } from '../table.ts';
import { paired, type Sampler, timed } from '../timing.ts';

const ATTEMPTS = 5;
const MOST_TIMES = 8;

export async function attempts(rig: Rig): Promise<Row[]> {
  const { world, goalpost } = rig.install();
  // One at a time, so that a second core hides nothing.
  world.configure({ max_parallel_runs: 1 });
  const project = repositoryOf(world, FEW_FILES);
  project.write({
    'src/greet.sh': 'greet() { echo Bye; }\n',
    'tests/run.sh': '. src/greet.sh\nfor test in tests/*_test.sh; do . $test || exit 1; done\n',
    'tests/greet_test.sh': '[ "$(greet)" = Hello ]\n',
  });
  const agent = world.plainAgent(
    'sed -i s/Bye/Hello/ src/greet.sh; echo "[ \\$(greet) != $round ]" > tests/more_test.sh; met',
  );

  const sampler = (count: number): Sampler => {
    const flags = ['--workspace', 'copy', '--done-when', 'sh tests/run.sh', '--attempts', String(count)];
    return async () => {
      const [time, run] = await timed(() => goalpost.goal(agent, project, ...flags));
      assert.equal(run.evidence?.level, 'proven', run.reason);
      assert.equal(run.ranking?.tests.length ?? 1, count);
      await discard(goalpost, run.id);
      return time;
    };
  };
  const [several, one] = await paired(3, sampler(ATTEMPTS), sampler(1));
  return [
    {
      what: `${ATTEMPTS} attempts that test each other, against one, at ${number(FEW_FILES)} files`,
      measured: `${(several / one).toFixed(1)}× (${ms(several)} and ${ms(one)})`,
      target: `at most ${MOST_TIMES}×`,
      holds: several / one <= MOST_TIMES,
    },
  ];
}
