// The server's peak memory while an agent prints far too much.
import assert from 'node:assert/strict';
import { textOf } from '../../harness/contract.ts';
import { type Agent, goalSubmission } from '../../harness/goalpost.ts';
import type { World } from '../../harness/world.ts';
import { GOAL_MET } from '../../model/dialect.ts';
import { memory } from '../proc.ts';
import type { Rig } from '../rig.ts';
import { number, type Row } from '../table.ts';

const LINE_BYTES = 200_000_000;
const LINES = 100_000;

/** Plain output is gathered into messages. Over ACP each stray line becomes an event. */
const AGENTS: Record<string, (world: World) => Agent> = {
  plain: (world) =>
    world.plainAgent(`head -c ${LINE_BYTES} /dev/zero | tr '\\0' x; echo; seq -f 'Line %.0f' ${LINES}; met`),
  ACP: (world) => {
    const lines = Array.from({ length: LINES }, (_, index) => ({ raw: `Line ${index + 1}` }));
    return world.acpAgent([{ raw: 'x'.repeat(LINE_BYTES) }, ...lines, { say: GOAL_MET }]);
  },
};

export async function flood(rig: Rig): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [protocol, makeAgent] of Object.entries(AGENTS)) {
    const { world, goalpost } = rig.install();
    const agent = makeAgent(world);
    const server = await goalpost.serve();
    const { id } = await server.api.start(goalSubmission(agent, world.repository()));
    assert(textOf(await server.api.events(id)).includes(`Line ${LINES}`), 'the last line is missing');
    const { status } = await server.api.run(id);
    const peak = memory(server, 'VmHWM');
    rows.push({
      what: `Peak memory for a 200 MB line, then 100,000 lines (${protocol})`,
      measured: `${number(peak, 1)} MiB, ends \`${status}\``,
      target: 'at most 64 MiB, ends `done`',
      holds: peak <= 64 && status === 'done',
    });
  }
  return rows;
}
