//! Gives a run the settings of the user's tools, without the credentials in them.

use std::path::Path;

use goalpost_support::{Environment, text};

use super::{
    Everyday, paths_in,
    secrets::{has_secret_pair, is_secret_name, pairs_in, without_passwords, words_of},
    tool_folders::locate,
    variables::names_certificates,
};
use crate::{
    boundary::Permission,
    network::{Reach, addresses_in},
};

/// Under the home folder.
const SETTINGS: &str = ".npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pnpm/rc .config/pnpm/config.yaml \
    .cargo/config.toml .cargo/config .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .config/pypoetry/config.toml \
    .condarc .config/go/env .m2/settings.xml .m2/toolchains.xml .gradle/gradle.properties .gradle/init.gradle .gemrc \
    .nuget/NuGet/NuGet.Config .config/mise/config.toml .asdfrc .config/git/ignore .config/git/attributes";
const OF_SYSTEM: [&str; 3] = ["/etc/pip.conf", "/etc/npmrc", "/etc/uv/uv.toml"];
/// Tools look for these in the folders above a project.
const FOUND_ABOVE: &str = ".tool-versions .nvmrc .node-version .python-version .ruby-version .sdkmanrc mise.toml .mise.toml \
    rust-toolchain.toml .cargo/config.toml .editorconfig package.json AGENTS.md CLAUDE.md GEMINI.md";
const SECRET_ELEMENTS: [&str; 4] = ["servers", "proxies", "packageSourceCredentials", "apikeys"];
/// A setting whose name has one of these words is a registry's address.
const REGISTRY_WORDS: &str = "registry registries index mirror mirrors repo repos repository repositories channel channels \
    source sources goproxy links nexus artifactory maven add";
/// Each prints the registry that its tool uses.
const QUESTIONS: [&[&str]; 5] = [
    &["npm", "config", "get", "registry"],
    &["yarn", "config", "get", "registry"],
    &["go", "env", "GOPROXY"],
    &["gem", "sources"],
    &[
        "python3",
        "-c",
        "from pip._internal.models.index import PyPI as i; print(i.url, 'https://' + i.file_storage_domain)",
    ],
];

pub fn lend(everyday: &mut Everyday, environment: &Environment, project: &Path) {
    let own = SETTINGS.split(' ').map(|usual| locate(usual, environment));
    let named = [
        "PIP_CONFIG_FILE",
        "NPM_CONFIG_USERCONFIG",
        "npm_config_userconfig",
        "UV_CONFIG_FILE",
    ];
    let named = named
        .iter()
        .filter_map(|name| Some(environment.variable(name)?.into()));
    for file in own.chain(named).chain(OF_SYSTEM.map(Into::into)) {
        let Ok(settings) = text::read(&file) else {
            continue;
        };
        let clean = cleaned(&file, &settings);
        everyday.registries.extend(registries_in(&clean));
        for (name, value) in pairs_in(&clean) {
            if ["cafile", "cert", "cainfo", "httpscafilepath", "ssl_verify"]
                .contains(&name.to_lowercase().as_str())
            {
                everyday
                    .rules
                    .show(&environment.expand_home(value), Permission::ReadOnly);
            }
        }
        everyday.rules.stand_in(&file, clean);
    }
    for folder in project.ancestors().skip(1) {
        for file in FOUND_ABOVE
            .split(' ')
            .map(|name| folder.join(name))
            .filter(|file| file.is_file())
        {
            let settings = text::read(&file).unwrap_or_default();
            if file.extension().is_some_and(|ending| ending == "toml") {
                everyday.rules.stand_in(&file, cleaned(&file, &settings));
            } else {
                everyday.rules.show(&file, Permission::ReadOnly);
            }
        }
    }
    for (name, value) in &everyday.variables {
        if names_certificates(name) {
            everyday.rules.show(Path::new(value), Permission::ReadOnly);
        } else if [
            "REGISTR",
            "INDEX",
            "MIRROR",
            "GOPROXY",
            "FIND_LINKS",
            "_SERVER",
            "DOWNLOAD_HOST",
        ]
        .iter()
        .any(|part| name.to_uppercase().contains(part))
        {
            everyday.registries.extend(addresses_in(value));
            for folder in value
                .split([',', '|', ' '])
                .filter_map(|one| one.strip_prefix("file://"))
            {
                everyday.rules.show(Path::new(folder), Permission::ReadOnly);
            }
        }
    }
    add_cargos_registries(everyday, environment);
    let questions = QUESTIONS
        .iter()
        .map(|words| words.iter().map(|&word| word.to_owned()).collect());
    everyday.registry_questions = questions.collect();
}

/// Any other address there may be the user's own server, which must not answer for the run's.
fn registries_in(settings: &str) -> Vec<Reach> {
    let names_registry = |line: &&str| {
        let mut name = words_of(line.split("://").next().unwrap_or_default());
        name.retain(|word| !["http", "https", "url", "uri"].contains(&word.as_str()));
        let is_telling = |word: &String| REGISTRY_WORDS.split(' ').any(|known| known == word);
        !line.trim_start().starts_with(['#', ';'])
            && (name.is_empty() || name.iter().any(is_telling))
    };
    let lines = settings.lines().filter(names_registry);
    lines.flat_map(addresses_in).collect()
}

fn cleaned(file: &Path, settings: &str) -> String {
    // mise would export these, and no variable is let in unasked.
    let is_of_mise =
        file.ends_with("mise/config.toml") || text::file_name(file).ends_with("mise.toml");
    let mut is_exported = false;
    let lines = settings.split_inclusive('\n').filter(|line| {
        if let Some(table) = line.trim_start().strip_prefix('[') {
            is_exported = is_of_mise && table.trim_start_matches('[').starts_with("env");
        }
        !is_exported
    });
    without_credentials(&lines.collect::<String>())
}

fn remove_between(text: &mut String, opening: &str, closing: &str) {
    while let Some(start) = text.find(opening) {
        let rest = &text[start..];
        let length = rest
            .find(closing)
            .map_or(rest.len(), |at| at + closing.len());
        text.replace_range(start..start + length, "");
    }
}

/// The user's proxy goes too, since a run reaches it only through Goalpost's.
fn without_credentials(settings: &str) -> String {
    let mut settings = without_passwords(settings);
    remove_between(&mut settings, "<!--", "-->");
    for element in SECRET_ELEMENTS {
        remove_between(
            &mut settings,
            &format!("<{element}>"),
            &format!("</{element}>"),
        );
    }
    let is_harmless = |line: &&str| {
        let element = line
            .trim_start()
            .strip_prefix('<')
            .and_then(|rest| Some(rest.split_once("</")?.0.split_once('>')?.0));
        let names_proxy = |(name, _): (&str, &str)| {
            name.to_lowercase().contains("proxy") && name != "GOPROXY" && name != "GONOPROXY"
        };
        // Groovy sets a value with no sign between.
        let call = line.trim().split_once([' ', '(']);
        let is_secret_call =
            call.is_some_and(|(name, rest)| is_secret_name(name) && rest.starts_with(['"', '\'']));
        !has_secret_pair(line)
            && !is_secret_call
            && !element.is_some_and(is_secret_name)
            && !pairs_in(line).any(names_proxy)
    };
    settings.split_inclusive('\n').filter(is_harmless).collect()
}

/// Cargo cannot be asked. It names a folder after each index, which says where the packages are.
fn add_cargos_registries(everyday: &mut Everyday, environment: &Environment) {
    for index in paths_in(&locate(".cargo/registry/index", environment)) {
        let name = text::file_name(&index);
        let host = name
            .rsplit_once('-')
            .map(|(host, _)| host)
            .unwrap_or_default();
        let settings = text::read(&index.join("config.json")).unwrap_or_default();
        everyday
            .registries
            .extend(addresses_in(&format!("https://{host} {settings}")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_keep_all_but_their_credentials() {
        for (settings, clean) in [
            (
                "registry=https://r.example/\r\n//r.example/:_authToken=abc\r\nproxy=http://p\r\n",
                "registry=https://r.example/\r\n",
            ),
            (
                "[registries.own]\nindex = \"sparse+https://r.example\"\ntoken = \"abc\"\n",
                "[registries.own]\nindex = \"sparse+https://r.example\"\n",
            ),
            (
                "[global]\nindex-url = https://me:pw@r.example/simple\n",
                "[global]\nindex-url = https://r.example/simple\n",
            ),
            (
                "npmScopes:\n  own:\n    npmAuthToken: abc\n",
                "npmScopes:\n  own:\n",
            ),
            ("\"//r.example/:_password\" \"abc\"\n", ""),
            (
                "<settings><servers><server>\n<password>a</password></server></servers>\n<db.password>a</db.password>\n</settings>",
                "<settings>\n</settings>",
            ),
            (
                "org.gradle.jvmargs=-Xmx2g\nossrhPassword=abc\n",
                "org.gradle.jvmargs=-Xmx2g\n",
            ),
            (
                "credentials {\n  username 'me'\n  password 'abc'\n}\n",
                "credentials {\n  username 'me'\n}\n",
            ),
            (
                "<settings><!-- Logins go in <servers>. --></settings>",
                "<settings></settings>",
            ),
        ] {
            assert_eq!(without_credentials(settings), clean);
        }
    }

    #[test]
    fn mise_exports_nothing() {
        let settings = "[env]\nANY = 'abc'\n[tools]\nnode = '22'\n";
        assert_eq!(
            cleaned(Path::new("/a/.mise.toml"), settings),
            "[tools]\nnode = '22'\n"
        );
    }

    #[test]
    fn only_a_registrys_address_is_reachable() {
        let settings = r#"@own:registry=http://localhost:4873/
            extra-index-url = https://a.example/simple
              - https://b.example/channel
            <url>https://c.example/maven</url>
            npmRegistryServer: "https://d.example"
            <add key="own" value="https://e.example/index.json" />
            # registry=https://old.example
            API_URL = "http://localhost:3000"
            <api.url>http://localhost:3001</api.url>
            spring.datasource.url=jdbc:postgresql://localhost:5432/shop
            <settings xmlns="http://schema.example/SETTINGS">"#;
        let found: Vec<String> = registries_in(settings)
            .into_iter()
            .map(String::from)
            .collect();
        let hosts = ["a", "b", "c", "d", "e"].map(|name| format!("{name}.example"));
        assert_eq!((&*found[0], &found[1..]), ("localhost:4873", &hosts[..]));
    }
}
