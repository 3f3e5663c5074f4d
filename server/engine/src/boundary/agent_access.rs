//! What an agent gets beyond what a check does: its own folder, variables and hosts.

use std::{collections::BTreeMap, path::Path};

use goalpost_agents::{
    Agent,
    family::{CLOUDS, Cloud, FAMILIES, Provider},
};
use goalpost_sandbox::{
    boundary::{Permission, Policy},
    contents::{AgentPlaces, secrets::is_secret_name, show_agent},
    network::addresses_in,
};
use goalpost_support::Environment;

pub struct AgentAccess {
    pub variables: BTreeMap<String, String>,
    /// Whether it holds more than a key to its model.
    pub holds_secrets: bool,
}

fn starts_with_any(name: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| name.starts_with(start))
}

/// Whether a variable tells some agent how to work, and is no secret.
pub fn is_agents_setting(name: &str) -> bool {
    let of_clouds = CLOUDS.iter().map(|cloud| &cloud.provider);
    let providers = FAMILIES
        .iter()
        .flat_map(|family| family.providers)
        .chain(of_clouds);
    let is_known = FAMILIES.iter().any(|family| family.owns_variable(name))
        || providers
            .into_iter()
            .any(|provider| starts_with_any(name, provider.variables));
    is_known && !is_secret_name(name) && !name.contains("_KEY_") && !name.ends_with("HEADERS")
}

pub fn let_in(
    agent: &Agent,
    policy: &mut Policy,
    environment: &Environment,
    project: &Path,
) -> AgentAccess {
    let places = AgentPlaces {
        words: [agent.program(), agent.profile.args.clone()].concat(),
        search_path: agent.variables.get("PATH").cloned(),
        state_folders: agent.state_folders(environment),
        loose_files: agent.loose_files(environment),
        database_folders: agent.locate_all(agent.family.database_folders, environment),
        caches: agent.locate_all(agent.family.caches, environment),
        skill_folders: agent.skill_folders(environment, None),
    };
    let rules = &mut policy.rules;
    if let Some(home) = agent.variables.get("HOME") {
        rules.set(Path::new(home), Permission::Fresh);
    }
    let (files, settings) = show_agent(rules, &places, environment, project);
    let is_used = |cloud: &&Cloud| {
        cloud.signs.iter().any(|sign| {
            let is_on = agent
                .variable(sign, environment)
                .is_some_and(|value| !["", "0", "false"].contains(&value));
            let is_own = agent.family.owns_variable(sign)
                || agent
                    .family
                    .providers
                    .iter()
                    .any(|one| starts_with_any(sign, one.variables));
            (is_on && is_own)
                || settings
                    .texts
                    .iter()
                    .any(|text| text.contains(&format!("\"{sign}")))
        })
    };
    let clouds: Vec<&Cloud> = CLOUDS.iter().filter(is_used).collect();
    let providers: Vec<&Provider> = agent
        .family
        .providers
        .iter()
        .chain(clouds.iter().map(|cloud| &cloud.provider))
        .collect();

    // Nobody can tell whose keys a program of no family needs.
    let has_family = agent.family_name().is_some();
    let is_keyless = !environment
        .variables
        .keys()
        .chain(agent.variables.keys())
        .any(|name| agent.family.owns_variable(name) && is_secret_name(name));
    let is_own = |name: &str| {
        agent.family.owns_variable(name)
            || providers
                .iter()
                .any(|provider| starts_with_any(name, provider.variables))
            || (is_keyless && agent.family.other_keys.contains(&name))
    };
    let named = settings.variables(environment);
    let mut variables = environment.variables.clone();
    variables.retain(|name, _| {
        (has_family && is_own(name) && !name.contains("ADMIN")) || named.contains(name)
    });
    for cloud in &clouds {
        // It refreshes its sign-in there.
        rules.show(&environment.home.join(cloud.folder), Permission::Cache);
    }
    let hosts = providers.iter().flat_map(|provider| provider.hosts);
    let allowed = &mut policy.network.allowed;
    allowed.extend(
        hosts
            .filter_map(|host| host.parse().ok())
            .chain(settings.addresses(is_own)),
    );
    allowed.extend(
        places
            .words
            .iter()
            .filter(|word| word.len() < 200 && !word.contains(' '))
            .flat_map(|word| addresses_in(word)),
    );
    for (name, value) in variables.iter().chain(&agent.variables) {
        if Path::new(value).is_absolute() && Path::new(value).is_file() {
            rules.show(Path::new(value), Permission::ReadOnly);
        } else if (is_own(name) || agent.variables.contains_key(name))
            && !name.to_uppercase().ends_with("_PROXY")
        {
            allowed.extend(addresses_in(value));
        }
    }
    policy.agent = files;
    AgentAccess {
        variables,
        holds_secrets: !clouds.is_empty() || settings.hold_secrets(environment, is_own),
    }
}

#[cfg(test)]
mod tests {
    use goalpost_agents::family;
    use goalpost_testing::Folder;

    use super::*;

    fn variables_of(family: &str, set: &[&str]) -> Vec<String> {
        let home = Folder::temporary();
        let environment = Environment {
            home: home.path().into(),
            variables: set
                .iter()
                .map(|name| (name.to_string(), "1".into()))
                .collect(),
        };
        let agent = Agent::of_family(family::find(family).unwrap());
        let access = let_in(&agent, &mut Policy::default(), &environment, home.path());
        access.variables.into_keys().collect()
    }

    #[test]
    fn an_agent_gets_its_own_keys_and_a_clouds_only_when_it_uses_that() {
        let mut set = vec![
            "ANTHROPIC_ADMIN_KEY",
            "ANTHROPIC_API_KEY",
            "AWS_SECRET_ACCESS_KEY",
            "GITHUB_TOKEN",
            "OPENAI_API_KEY",
        ];
        assert_eq!(variables_of("claude", &set), ["ANTHROPIC_API_KEY"]);
        assert_eq!(variables_of("copilot", &set), ["GITHUB_TOKEN"]);

        set.extend(["CLAUDE_CODE_USE_BEDROCK", "COPILOT_GITHUB_TOKEN"]);
        assert_eq!(
            variables_of("claude", &set),
            [
                "ANTHROPIC_API_KEY",
                "AWS_SECRET_ACCESS_KEY",
                "CLAUDE_CODE_USE_BEDROCK"
            ]
        );
        assert_eq!(variables_of("codex", &set), ["OPENAI_API_KEY"]);
        assert_eq!(variables_of("copilot", &set), ["COPILOT_GITHUB_TOKEN"]);
    }

    #[test]
    fn every_providers_host_can_be_read() {
        let providers = FAMILIES.iter().flat_map(|family| family.providers);
        for host in providers
            .chain(CLOUDS.iter().map(|cloud| &cloud.provider))
            .flat_map(|one| one.hosts)
        {
            assert!(
                host.parse::<goalpost_sandbox::network::Reach>().is_ok(),
                "{host}"
            );
        }
    }
}
