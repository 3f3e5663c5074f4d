// config.toml may change while the run of a CLI that has no profile waits for its turn.
import { expect, goalSubmission, test } from '../../harness/index.ts';

for (const [outcome, content, staysWritable] of [
  ['keeps a writable folder while config.toml is empty', '', true],
  ['loses a writable folder that is taken out of config.toml', 'writable = []\n', false],
] as const) {
  test(`a queued run without a profile ${outcome}`, async ({ world, model, goalpost }) => {
    world.install('claude');
    const [holder, shop, extra] = [world.plainAgent('hold; met'), world.repository(), world.root.folder('extra')];
    world.configure({ writable: [extra.path] });
    model.script([{ shell: `touch ${extra.at('note.txt')}; touch tried.txt` }]);
    const { api } = await goalpost.serve();
    await api.start(goalSubmission(holder, shop));
    await holder.holding();
    const { id } = await api.start(goalSubmission('claude', shop));

    world.goalpostHome.write({ 'config.toml': content });
    holder.release();

    await api.reaches(id, 'done');
    expect([shop.has('tried.txt'), extra.has('note.txt')]).toEqual([true, staysWritable]);
  });
}
