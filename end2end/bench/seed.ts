// Fills a database with runs, by copying the rows of a real one.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { DatabaseSync } from 'node:sqlite';
import type { Installation } from './rig.ts';

export const REPLY = 'The greeting is written';

const COPIES = [
  `INSERT INTO runs (id, status, preset, agent, words, record)
   SELECT :copy, status, preset, agent, replace(words, :id, :copy), replace(record, :id, :copy) FROM runs WHERE id = :id`,
  'INSERT INTO run_parts (run, name, content) SELECT :copy, name, content FROM run_parts WHERE run = :id',
  `INSERT INTO events (run, seq, at, is_status, phrase, body)
   SELECT :copy, seq, at, is_status, phrase, body FROM events WHERE run = :id ORDER BY seq`,
];

/** Returns the id of the real run. */
export async function seedRuns({ world, goalpost }: Installation, count: number): Promise<string> {
  const agent = world.plainAgent(`echo Hello >greeting.txt; echo '${REPLY}'; met`);
  const { id, status, reason } = await goalpost.goal(agent, world.repository());
  assert.equal(status, 'done', reason);

  const database = new DatabaseSync(world.goalpostHome.at('goalpost.db'));
  const statements = COPIES.map((sql) => database.prepare(sql));
  database.exec('BEGIN');
  for (let made = 1; made < count; made++) {
    const copy = randomBytes(id.length).toString('hex').slice(0, id.length);
    for (const statement of statements) statement.run({ id, copy });
  }
  database.exec('COMMIT');
  assert.equal(database.prepare('SELECT count(*) AS runs FROM runs').get()?.runs, count);
  database.close();
  return id;
}
