// What the boundary adds to a run's start, and to a download.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Folder } from '../../harness/folder.ts';
import { findOnPath, GOALPOST } from '../../harness/programs.ts';
import type { Rig } from '../rig.ts';
import { ms, number, type Row } from '../table.ts';
import { median, paired, type Sampler } from '../timing.ts';

const FOLDERS = [
  '.cargo/registry/src',
  '.npm/_cacache',
  '.cache/pip',
  '.nvm',
  '.rustup',
  'Documents',
  'code',
  '.config',
];
const FILES = 200_000;
const CHUNK = Buffer.alloc(1024 * 1024);
const MEGABYTES = 2000;

function fill(home: Folder): void {
  for (let count = 0; count < FILES; count++) {
    const folder = home.at(`${FOLDERS[count % FOLDERS.length]}/${Math.floor(count / 4000)}`);
    if (count % 4000 < FOLDERS.length) mkdirSync(folder, { recursive: true });
    writeFileSync(`${folder}/${count}`, '');
  }
}

/** A Python that has the kernel deny Landlock, and then becomes the command. */
const WITHOUT_LANDLOCK = `import ctypes, os, struct, sys
code = ctypes.create_string_buffer(struct.pack('HBBI' * 4, 32, 0, 0, 0, 21, 0, 1, 444, 6, 0, 0, 0x50026, 6, 0, 0, 0x7fff0000))
libc = ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == libc.prctl(22, 2, struct.pack('HP', 4, ctypes.addressof(code)), 0, 0) == 0
os.execv(sys.argv[1], sys.argv[1:])`;

async function start(rig: Rig): Promise<Row> {
  const sampler = (boundary: string): Sampler => {
    const { world } = rig.install();
    const agent = world.plainAgent('echo $EPOCHREALTIME; met');
    const shop = world.repository();
    if (boundary === 'enforced') fill(world.home);
    else world.uninstall('bwrap');
    const words = [
      GOALPOST,
      'goal',
      'Greet',
      '--agent',
      agent.name,
      '--project',
      shop.path,
      '--boundary',
      boundary,
      '--json',
    ];
    return async () => {
      const process = world.spawn(
        '/usr/bin/python3',
        '-c',
        boundary === 'enforced'
          ? 'import ctypes, os, struct, sys; os.execv(sys.argv[1], sys.argv[1:])'
          : WITHOUT_LANDLOCK,
        ...words,
      );
      const began = Date.now();
      const run = JSON.parse((await process.ended).stdout);
      assert.equal(run.boundary, boundary);
      return Number.parseFloat(run.answer) * 1000 - began;
    };
  };
  const [inside, outside] = await paired(15, sampler('enforced'), sampler('advisory'));
  return {
    what: `What the boundary adds to a run's start, with a home of ${number(FILES)} files`,
    measured: `${ms(inside - outside)} (${ms(inside)} against ${ms(outside)})`,
    target: 'at most 100 ms',
    holds: inside - outside <= 100,
  };
}

async function download(rig: Rig): Promise<Row[]> {
  const server = createServer(async (_, response) => {
    response.setHeader('content-length', MEGABYTES * CHUNK.length);
    for (let sent = 0; sent < MEGABYTES; sent++) if (!response.write(CHUNK)) await once(response, 'drain');
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `localhost:${(server.address() as AddressInfo).port}`;
  const { world, goalpost } = rig.install();
  symlinkSync(findOnPath('curl')[0] ?? '', world.bin.at('curl'));
  const curl = `curl -sf --noproxy '' -o /dev/null -w '%{time_total}\\n' http://${address}`;
  const agent = world.plainAgent(`${curl}; hold; met`);
  const shop = world.repository();
  const peaks: number[] = [];

  const proxied: Sampler = async () => {
    const process = goalpost.spawn(
      'goal',
      'Fetch',
      '--agent',
      agent.name,
      '--project',
      shop.path,
      '--reach',
      address,
      '--json',
    );
    await agent.holding();
    const peak =
      'for child in $(cat /proc/$0/task/*/children); do grep -l supervise /proc/$child/cmdline >&2 && grep RssAnon /proc/$child/status; done';
    peaks.push(Number(await world.spawn('bash', '-c', peak, String(process.child.pid)).prints(/\d+(?= kB)/)));
    agent.release();
    const run = JSON.parse((await process.ended).stdout);
    for (const mark of ['holding', 'released']) world.tmp.remove(`${agent.name}/${mark}`);
    assert.deepEqual(run.reached, [address]);
    return Number.parseFloat(run.answer);
  };
  const direct: Sampler = async () => Number((await world.spawn('bash', '-c', curl).ended).stdout);
  const [through, straight] = await paired(7, proxied, direct);
  server.close();
  const rate = (seconds: number): string => `${number(MEGABYTES / seconds)} MiB/s`;
  return [
    {
      what: 'A download through the proxy, against a direct one on loopback',
      measured: `${number(straight / through, 2)}× (${rate(through)} against ${rate(straight)})`,
      target: 'at least 0.8×',
      holds: straight / through >= 0.8,
    },
    {
      what: `The proxy's own memory after ${number(MEGABYTES)} MiB`,
      measured: `${number(median(peaks) / 1024, 1)} MiB`,
    },
  ];
}

export async function boundary(rig: Rig): Promise<Row[]> {
  return [await start(rig), ...(await download(rig))];
}
