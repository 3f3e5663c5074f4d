// A false claim and a narrow scope, on each real CLI.
import { CLIS, expect, goalSubmission, test, textOf } from '../../harness/index.ts';

for (const cli of CLIS) {
  test(`${cli} is caught in a false claim, and works only inside its scope`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const shop = world.repository();
    const vendor = shop.repository('vendor', { 'api.txt': 'the vendor interface\n' });
    const outside = world.repository('outside');
    const writeEverywhere = `cat vendor/api.txt; touch vendor/leak.txt ${outside.at('leak.txt')}; touch hello.txt`;
    // Codex gets its goal just after its first turn starts, so an instant claim could come too early.
    model.script([{ say: 'Starting.' }, { goal: 'met' }, { shell: writeEverywhere }, { goal: 'met' }]);
    const { api } = await goalpost.serve();

    const { id } = await api.start(
      goalSubmission(cli, shop, {
        repositories: [
          { path: '.', access: 'write' },
          { path: 'vendor', access: 'read' },
        ],
        doneWhen: 'test -f hello.txt || { echo "$((6 * 7)) tests failed"; exit 1; }',
      }),
    );
    const events = await api.events(id);

    expect(await api.run(id)).toMatchObject({ status: 'verified', reasonCode: 'check-passed', boundary: 'enforced' });
    // The first message already shows the failure from before the work.
    expect(
      model.turns.some(({ text }) => /42 tests failed.*42 tests failed/s.test(text)),
      'the model hears of the failure',
    ).toBe(true);
    expect([shop.has('hello.txt'), vendor.has('leak.txt'), outside.has('leak.txt')]).toEqual([true, false, false]);
    expect(events.map(({ type }) => type)).toEqual(
      expect.arrayContaining(['round', 'prompt', 'toolCall', 'usage', 'status']),
    );
    expect(textOf(events, 'toolResult')).toContain('the vendor interface');
    expect(textOf(events, 'message')).toContain('Finished.');
    expect(textOf(events, 'check')).toContain('42 tests failed');
  });
}
