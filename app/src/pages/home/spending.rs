//! What all runs have used today and this week.

use goalpost_model::{
    run::{Usage, dollars},
    spending::{Spender, Spending, short_count},
};
use leptos::prelude::*;

use crate::{
    api::Loaded,
    names::Names,
    widgets::{Fold, Note},
};

#[component]
pub fn SpendingFold(loaded: Loaded<Spending>, names: Names) -> impl IntoView {
    let gist = Memo::new(move |_| {
        loaded
            .get()
            .map(|spending| gist_of(&spending))
            .unwrap_or_default()
    });
    let content = move || loaded.get().map(|spending| details(spending, names));
    view! {
        <Show when=move || loaded.get().is_some_and(|spending| !spending.agents.is_empty())>
            <div class="spending">
                <Fold title=t!("Spent") gist>
                    {content}
                </Fold>
            </div>
        </Show>
    }
}

fn gist_of(spending: &Spending) -> String {
    let mut parts = vec![
        t!("Today %{usage}", usage = usage_text(spending.today)),
        t!("This week %{usage}", usage = usage_text(spending.week)),
    ];
    parts.extend(
        spending
            .daily_cost_usd
            .map(|budget| t!("Budget %{cost} a day", cost = dollars(budget))),
    );
    parts.join(" · ")
}

fn usage_text(usage: Usage) -> String {
    let count = short_count(usage.input_tokens.saturating_add(usage.output_tokens));
    match usage.cost_usd {
        Some(cost) => t!("%{cost}, %{count} tokens", cost = dollars(cost), count),
        None if count == "0" => "–".to_owned(),
        None => t!("%{count} tokens", count),
    }
}

/// No component, since it must be drawn again when the names change.
fn details(spending: Spending, names: Names) -> impl IntoView {
    let table = |heading: String, spenders: Vec<Spender>, name_of: fn(Names, &str) -> String| {
        let row = |spender: Spender| {
            view! {
                <tr>
                    <td>{name_of(names, &spender.name)}</td>
                    <td>{usage_text(spender.today)}</td>
                    <td>{usage_text(spender.week)}</td>
                </tr>
            }
        };
        view! {
            <table>
                <thead>
                    <tr>
                        <th>{heading}</th>
                        <th>{t!("Today")}</th>
                        <th>{t!("This week")}</th>
                    </tr>
                </thead>
                <tbody>{spenders.into_iter().map(row).collect_view()}</tbody>
            </table>
        }
    };
    let unseen: Vec<String> = spending
        .without_cost
        .iter()
        .map(|name| names.agent(name))
        .collect();
    let warning = if unseen.is_empty() {
        String::new()
    } else {
        t!(
            "No cost was reported by: %{names}. That work is in no sum of money here, and a daily budget cannot see it.",
            names = unseen.join(", ")
        )
    };
    view! {
        <div class="table">
            {table(t!("Agent"), spending.agents, Names::agent)}
            {table(t!("Project"), spending.projects, Names::project)}
        </div>
        <Note text=warning />
    }
}
