// From starting the process to its first answer.
import { once } from 'node:events';
import { Server } from '../../harness/server.ts';
import type { Rig } from '../rig.ts';
import { seedRuns } from '../seed.ts';
import { ms, type Row } from '../table.ts';
import { paired, responseTime, timed } from '../timing.ts';

export async function start(rig: Rig): Promise<Row[]> {
  const installation = rig.install();
  await seedRuns(installation, 10);

  const untilAnswer = (path: string) => async (): Promise<number> => {
    const [time, server] = await timed(async () => {
      const process = installation.goalpost.spawn('serve', '--port', '0', '--no-open');
      // `whenListening` alone would look for the link only every 20 ms.
      await Promise.race([once(process.child.stdout, 'data'), process.ended]);
      const server = await Server.whenListening(process);
      await responseTime(server, path)();
      return server;
    });
    await server.process.kill('SIGTERM');
    return time;
  };
  const [health, home] = await paired(21, untilAnswer('/healthz'), untilAnswer('/'));
  const measured = `${ms(health)} for \`/healthz\`, ${ms(home)} for Home`;
  return [{ what: 'Start to first answer', measured, baseline: '49 to 80 ms' }];
}
