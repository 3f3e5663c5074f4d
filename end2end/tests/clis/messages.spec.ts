// What the user gives a real CLI besides the goal: a word in mid-run, files, a model and an effort.
import { writeFileSync } from 'node:fs';
import { CLIS, expect, goalSubmission, PICTURES, test } from '../../harness/index.ts';

const TAKE_IT_IN_MID_TURN = ['claude', 'codex', 'pi'];
const CHOICES = {
  claude: { model: 'claude-opus-4-6', effort: 'low', lists: true },
  codex: { model: 'gpt-5.4', effort: 'low', lists: true },
  gemini: { model: 'gemini-2.5-pro', effort: undefined, lists: true },
  opencode: { model: 'scripted/careful', effort: 'low', lists: true },
  copilot: { model: 'gpt-5.4', effort: 'low', lists: false },
  pi: { model: 'scripted/careful', effort: 'low', lists: true },
};

for (const cli of CLIS) {
  test(`${cli} gets attachments and a message, and its command has an output and a status`, async ({
    world,
    model,
    goalpost,
  }) => {
    world.install(cli);
    const files = world.root.folder('files', { 'notes.txt': 'Nine herons.\n' });
    writeFileSync(files.at('shot.png'), Buffer.from(PICTURES.red, 'base64'));
    const [isHeld, wasSaid] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    model.answer(async ({ text }) => {
      if (model.turns.length > 1) return { goal: 'met' };
      isHeld.resolve();
      await wasSaid.promise;
      return { shell: `cat ${/\/[^\s`]*notes\.txt/.exec(text)?.[0]}; sleep 2; touch seen; sh -c 'exit 3'` };
    });
    const { api } = await goalpost.serve();
    const attachments = [files.at('shot.png'), files.at('notes.txt')];
    const { id } = await api.start(goalSubmission(cli, world.repository(), { attachments }));

    await isHeld.promise;
    const { json: receipt } = await goalpost.json('runs', 'say', id, 'Count the egrets too');
    wasSaid.resolve();

    const { rounds } = await api.reaches(id, 'done');
    const isMidTurn = TAKE_IT_IN_MID_TURN.includes(cli);
    expect(receipt).toEqual({ arrival: isMidTurn ? 'mid-turn' : 'next-round' });
    expect(model.turns[1].text.includes('Count the egrets too')).toBe(isMidTurn);
    expect(model.turns.at(-1)?.text).toContain('Count the egrets too');
    expect(rounds).toBe(isMidTurn ? 1 : 2);
    expect(model.turns[0].text, 'the start of a PNG file').toContain(PICTURES.red.slice(0, 10));
    const events = await api.events(id);
    expect(events.find(({ type }) => type === 'toolCall')?.text).toContain('touch seen');
    const result = events.find(({ type }) => type === 'toolResult');
    expect(result?.output).toContain('Nine herons.');
    expect(result?.exitCode).toBe(cli === 'gemini' ? undefined : 3);
  });

  test(`${cli} works with the model and effort of the run`, async ({ world, model, goalpost }) => {
    world.install(cli);
    const choice = CHOICES[cli];
    const flags = ['--model', choice.model, ...(choice.effort ? ['--effort', choice.effort] : [])];

    expect(await goalpost.goal(cli, world.repository(), ...flags)).toMatchObject({ status: 'done' });

    const [{ body, model: asked }] = model.turns;
    expect(asked).toBe(choice.model.replace('scripted/', ''));
    expect(body.output_config?.effort ?? body.reasoning?.effort ?? body.reasoning_effort).toBe(choice.effort);
    const { json } = await (await goalpost.serve()).api.post<{ models: unknown[] }>(`/api/agents/${cli}/models`);
    expect(json.models.length > 0).toBe(choice.lists);
  });
}
