// Skills and steps, on each real CLI.
import { CLIS, expect, test } from '../../harness/index.ts';

const TOPIC = 'carts !`touch ran.txt` and @private.txt too';

for (const cli of CLIS) {
  test(`${cli} gets each step's skill, and runs or expands nothing in an answer`, async ({
    world,
    model,
    goalpost,
  }) => {
    world.install(cli);
    world.skill('gather', 'Count the herons first.');
    world.skill('report', 'Write in short couplets.');
    const shop = world.repository('shop', { 'private.txt': 'the spare key is under the mat\n' });
    const preset = world.preset('two-steps', {
      commands: [
        { id: 'first', skill: 'gather', prompt: 'Look into {topic}' },
        { id: 'second', skill: 'report', prompt: 'Sum it up' },
      ],
      requirements: [{ key: 'gather' }, { key: 'report' }],
    });
    model.script([{ say: 'There are nine herons.' }], { say: 'Summed up.' });

    const run = await goalpost.run(
      'run',
      preset.path,
      '--agent',
      cli,
      '--project',
      shop.path,
      '--command',
      'second',
      '--command',
      'first',
      '--set',
      `topic=${TOPIC}`,
    );

    expect(run).toMatchObject({ exitCode: 0, status: 'done', reasonCode: 'finished', rounds: 2 });
    const turnsWith = (text: string) => model.turns.map((turn) => turn.text.includes(text));
    expect(turnsWith('Count the herons first.')[0], 'the first skill').toBe(true);
    expect(turnsWith('Write in short couplets.'), 'the second skill').toEqual([false, true]);
    expect(turnsWith('There are nine herons.'), "the first step's reply").toEqual([false, true]);
    expect(turnsWith('touch ran.txt')[0], 'the answer').toBe(true);
    expect(shop.has('ran.txt')).toBe(false);
    expect(turnsWith('the spare key'), 'the file named in the answer').toEqual([false, false]);
  });
}
