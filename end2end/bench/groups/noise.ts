// How often whole runs take noise for a gain, and how often they find a true one.
import type { Rig } from '../rig.ts';
import type { Row } from '../table.ts';

const RUNS = 100;
const AT_ONCE = 2;
/** The sum of twelve uniform numbers is about normal. Here its standard deviation is 10% of the cost. */
const BENCH = `. ./src/cost.sh
sum=0
for _ in {1..12}; do sum=$((sum + RANDOM)); done
echo $((cost * (10 * 32768 + sum - 6 * 32768) / (10 * 32768)))
`;

export async function noise(rig: Rig): Promise<Row[]> {
  const gainsWith = async (edit: string): Promise<number> => {
    let gains = 0;
    const work = async (): Promise<void> => {
      const { world, goalpost } = rig.install();
      const project = world.repository('shop', { 'src/cost.sh': 'cost=10000\n', 'bench.sh': BENCH });
      const agent = world.plainAgent(`${edit}; met`);
      for (let count = 0; count < RUNS / AT_ONCE; count++) {
        const run = await goalpost.goal(
          agent,
          project,
          '--workspace',
          'copy',
          '--done-when',
          'true',
          '--minimize',
          'bash bench.sh',
        );
        if (run.exitCode === 0) gains++;
        else if (run.reasonCode !== 'no-gain') throw new Error(run.reason);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    return gains;
  };
  // It never gives up, so that each run has several chances to be lucky.
  const imagined = await gainsWith('echo "idea=$round" >> src/cost.sh');
  const found = await gainsWith('echo cost=8000 > src/cost.sh');
  return [
    {
      what: 'Runs that claim a gain where there is only 10% noise',
      measured: `${imagined} of ${RUNS}`,
      target: 'at most 5',
      holds: imagined <= 5,
    },
    {
      what: 'Runs that find a gain of 20% in that noise',
      measured: `${found} of ${RUNS}`,
      target: 'at least 90',
      holds: found >= 90,
    },
  ];
}
