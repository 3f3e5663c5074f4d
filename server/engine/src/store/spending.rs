//! What was used when, by which agent and on which project.

use goalpost_model::run::Usage;
use rusqlite::{Transaction, params};

use super::{columns::signed, error::StoreResult};

const QUARTER_MS: i64 = 15 * 60 * 1000;

pub struct Spent {
    pub agent: String,
    pub project: String,
    pub usage: Usage,
}

pub fn add(tables: &Transaction, time: i64, spent: &Spent) -> StoreResult<()> {
    let mut upsert = tables.prepare_cached(
        "INSERT INTO spending VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET
        input_tokens = input_tokens + ?4, output_tokens = output_tokens + ?5, cost_usd = cost_usd + ?6",
    )?;
    upsert.execute(params![
        time / QUARTER_MS,
        spent.agent,
        spent.project,
        signed(spent.usage.input_tokens),
        signed(spent.usage.output_tokens),
        spent.usage.cost_usd.unwrap_or(0.0),
    ])?;
    Ok(())
}

pub fn cost_since(tables: &Transaction, time: i64) -> StoreResult<f64> {
    let mut select =
        tables.prepare_cached("SELECT total(cost_usd) FROM spending WHERE quarter >= ?")?;
    Ok(select.query_row([time / QUARTER_MS], |row| row.get(0))?)
}

/// One for each agent in each project.
pub fn since(tables: &Transaction, time: i64) -> StoreResult<Vec<Spent>> {
    let mut select = tables.prepare_cached(
        "SELECT agent, project, CAST(total(input_tokens) AS INTEGER),
            CAST(total(output_tokens) AS INTEGER), nullif(total(cost_usd), 0)
        FROM spending WHERE quarter >= ? GROUP BY agent, project",
    )?;
    let rows = select.query_map([time / QUARTER_MS], |row| {
        Ok(Spent {
            agent: row.get(0)?,
            project: row.get(1)?,
            usage: Usage {
                input_tokens: row.get::<_, i64>(2)?.unsigned_abs(),
                output_tokens: row.get::<_, i64>(3)?.unsigned_abs(),
                cost_usd: row.get(4)?,
            },
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
