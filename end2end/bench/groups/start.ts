// From starting the process to its first answer.
import { once } from 'node:events';
import { Server } from '../../harness/server.ts';
import type { Rig } from '../rig.ts';
import { seedRuns } from '../seed.ts';
import { ms, type Row } from '../table.ts';
import { responseTime, sampled, timed } from '../timing.ts';

export async function start(rig: Rig): Promise<Row[]> {
  const installation = rig.install();
  await seedRuns(installation, 10);

  const time = await sampled(21, async () => {
    const [time, server] = await timed(async () => {
      const process = installation.goalpost.spawn('serve', '--port', '0', '--no-open');
      // `whenListening` alone would look for the link only every 20 ms.
      await Promise.race([once(process.child.stdout, 'data'), process.ended]);
      const server = await Server.whenListening(process);
      await responseTime(server, '/')();
      return server;
    });
    await server.process.kill('SIGTERM');
    return time;
  });
  return [{ what: 'From the start to Home', measured: ms(time), baseline: '49 to 80 ms' }];
}
