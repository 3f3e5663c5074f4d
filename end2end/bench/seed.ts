// Fills a database with runs, by copying the rows of a real one.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { DatabaseSync, type StatementSync } from 'node:sqlite';
import type { Server } from '../harness/server.ts';
import type { Installation } from './rig.ts';

export const REPLY = 'The greeting is written';

/** The tables that hold an ended run, each with the column that names the run. */
const TABLES = { runs: 'id', run_parts: 'run', events: 'run' };

/** A statement that copies the rows of the run `:id`, with `:copy` wherever that id stands in them. */
function copying(database: DatabaseSync, table: string, runColumn: string): StatementSync {
  // SQLite numbers an integer key by itself.
  const columns = database
    .prepare("SELECT name, type FROM pragma_table_info(?) WHERE NOT (pk AND type = 'INTEGER')")
    .all(table);
  const names = columns.map(({ name }) => `"${name}"`);
  const values = columns.map(({ name, type }) => (type === 'TEXT' ? `replace("${name}", :id, :copy)` : `"${name}"`));
  return database.prepare(
    `INSERT INTO ${table} (${names.join()}) SELECT ${values.join()} FROM ${table} WHERE ${runColumn} = :id ORDER BY rowid`,
  );
}

/** Returns the id of the real run. */
export async function seedRuns({ world, goalpost }: Installation, count: number): Promise<string> {
  const agent = world.plainAgent(`echo 'greet("Hello");' >greeting.js; echo '${REPLY}'; met`);
  const { id, status, reason } = await goalpost.goal(agent, world.repository());
  assert.equal(status, 'done', reason);

  const database = new DatabaseSync(world.goalpostHome.at('goalpost.db'));
  const statements = Object.entries(TABLES).map(([table, runColumn]) => copying(database, table, runColumn));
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

export async function serverWith(installation: Installation, runs: number): Promise<Server> {
  await seedRuns(installation, runs);
  return installation.goalpost.serve();
}
