// What a strict proof adds to a run, beyond the checks' own time.
import assert from 'node:assert/strict';
import { discard, FEW_FILES, MANY_FILES, repositoryOf } from '../large-projects.ts';
import type { Rig, Workspace } from '../rig.ts';
import { ms, number, type Row, ratioRow } from '../table.ts';
import { paired, type Sampler, timed } from '../timing.ts';

const MOST_MILLISECONDS = 500;
const RUN_TESTS = 'for test in tests/*.sh; do sh "$test" || exit 1; done';

interface Case {
  what: string;
  workspace: Workspace;
  work: string;
  check: string;
  looks: number;
  hasTarget: boolean;
}

const JUDGE_LEFT_ALONE: Case = {
  what: 'in a copy',
  workspace: 'copy',
  work: 'echo Hello >greeting.txt',
  check: 'test -f greeting.txt',
  looks: 2,
  hasTarget: true,
};
const CASES: Case[] = [
  JUDGE_LEFT_ALONE,
  { ...JUDGE_LEFT_ALONE, what: 'in place', workspace: 'in-place' },
  {
    what: 'in a copy, with every look',
    workspace: 'copy',
    work: "echo Hello >greeting.txt; echo 'test -f greeting.txt' >tests/greeting.sh",
    check: 'sh check.sh',
    looks: 5,
    hasTarget: false,
  },
];

/** Measures a case in a project of this size, in milliseconds. */
function measurer(rig: Rig, files: number, pairs: number): (measured: Case) => Promise<number> {
  const { world, goalpost } = rig.install();
  const project = repositoryOf(world, files).write({ 'check.sh': RUN_TESTS, 'tests/first.sh': 'test -d src' });
  project.commit();

  return async ({ workspace, work, check, looks }) => {
    const agent = world.plainAgent(`${work}; met`);
    const sampler = (proof: string): Sampler => {
      const flags = ['--workspace', workspace, '--proof', proof, '--done-when', check];
      return async () => {
        const [time, run] = await timed(() => goalpost.goal(agent, project, ...flags));
        assert.equal(run.status, 'verified', run.reason);
        assert.equal(run.evidence?.level, proof === 'strict' ? 'proven' : undefined);
        assert.equal(run.evidence?.looks.length ?? looks, looks, 'looks');
        if (workspace === 'copy') await discard(goalpost, run.id);
        else project.remove('greeting.txt');
        return time;
      };
    };
    const [strict, basic] = await paired(pairs, sampler('strict'), sampler('basic'));
    return strict - basic;
  };
}

export async function proof(rig: Rig): Promise<Row[]> {
  const inFew = measurer(rig, FEW_FILES, 7);
  const inMany = measurer(rig, MANY_FILES, 3);
  const rows: Row[] = [];
  for (const measured of CASES) {
    const what = `What a strict proof adds ${measured.what}`;
    const [few, many] = [await inFew(measured), await inMany(measured)];
    const target = { target: `at most ${ms(MOST_MILLISECONDS)}`, holds: few <= MOST_MILLISECONDS };
    rows.push(
      { what: `${what}, at ${number(FEW_FILES)} files`, measured: ms(few), ...(measured.hasTarget && target) },
      ratioRow(`${what}, at ${number(MANY_FILES)} files against ${number(FEW_FILES)}`, [many, few], 12),
    );
  }
  return rows;
}
