//! What all runs together have used.

use macro_rules_attribute::apply;

use crate::run::Usage;

#[apply(wire)]
pub struct Spending {
    /// Since midnight, in the machine's time zone.
    pub today: Usage,
    /// Since Monday.
    pub week: Usage,
    pub daily_cost_usd: Option<f64>,
    pub agents: Vec<Spender>,
    pub projects: Vec<Spender>,
    /// The agents that did work this week for which they reported no cost. No budget sees that work.
    pub without_cost: Vec<String>,
}

/// An agent by its name, or a project by its path.
#[apply(wire)]
#[derive(Default)]
pub struct Spender {
    pub name: String,
    pub today: Usage,
    pub week: Usage,
}

/// `950`, `12.3k` or `4.5M`.
pub fn short_count(count: u64) -> String {
    let (tenths, unit) = match count {
        ..1000 => return count.to_string(),
        1000..1_000_000 => (count / 100, 'k'),
        _ => (count / 100_000, 'M'),
    };
    format!("{}.{}{unit}", tenths / 10, tenths % 10)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_cut_to_one_decimal() {
        let counts = [999, 1000, 999_999, 4_560_000].map(short_count);
        assert_eq!(counts, ["999", "1.0k", "999.9k", "4.5M"]);
    }
}
