//! Gives a run the settings of the user's tools, without the credentials in them.

use std::{fmt::Write, path::Path};

use goalpost_support::{Environment, text};

use super::{
    Everyday,
    secrets::{has_secret_pair, is_secret_name, pairs_in, without_passwords},
    tool_folders::locate,
    variables::names_certificates,
};
use crate::{
    boundary::Permission,
    git::{Git, records},
    network::addresses_in,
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
/// They sign in, sign, or run what is out of reach.
const GIT_SECTIONS_LEFT_OUT: [&str; 7] = [
    "credential",
    "include",
    "includeif",
    "gpg",
    "sendemail",
    "maintenance",
    "http",
];
const GIT_PATHS: [&str; 6] = [
    "core.excludesfile",
    "core.attributesfile",
    "core.hookspath",
    "commit.template",
    "init.templatedir",
    "http.sslcainfo",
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
        let clean = without_credentials(&settings);
        everyday
            .registries
            .extend(addresses_in(&without_comments(&clean)));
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
                everyday
                    .rules
                    .stand_in(&file, without_credentials(&settings));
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
            "_SERVER",
            "DOWNLOAD_HOST",
        ]
        .iter()
        .any(|part| name.to_uppercase().contains(part))
        {
            everyday.registries.extend(addresses_in(value));
        }
    }
    add_cargos_registries(everyday, environment);
    let questions = QUESTIONS
        .iter()
        .map(|words| words.iter().map(|&word| word.to_owned()).collect());
    everyday.registry_questions = questions.collect();
    lend_git_settings(everyday, environment, project);
}

fn without_comments(settings: &str) -> String {
    let is_said = |line: &&str| {
        !line.trim_start().starts_with(['#', ';'])
            && !line.contains("xmlns")
            && !line.contains("xsd")
    };
    settings
        .lines()
        .filter(is_said)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The user's proxy goes too, since a run reaches it only through Goalpost's.
fn without_credentials(settings: &str) -> String {
    let mut settings = without_passwords(settings);
    for element in SECRET_ELEMENTS {
        let end_tag = format!("</{element}>");
        while let Some(start) = settings.find(&format!("<{element}>")) {
            let length = settings[start..]
                .find(&end_tag)
                .map_or(settings.len() - start, |at| at + end_tag.len());
            settings.replace_range(start..start + length, "");
        }
    }
    let is_harmless = |line: &&str| {
        let element = line
            .trim_start()
            .strip_prefix('<')
            .and_then(|rest| Some(rest.split_once("</")?.0.split_once('>')?.0));
        let names_proxy = |(name, _): (&str, &str)| {
            name.to_lowercase().contains("proxy") && name != "GOPROXY" && name != "GONOPROXY"
        };
        !has_secret_pair(line)
            && !element.is_some_and(is_secret_name)
            && !pairs_in(line).any(names_proxy)
    };
    settings.split_inclusive('\n').filter(is_harmless).collect()
}

/// Cargo cannot be asked. It names a folder after each index, which says where the packages are.
fn add_cargos_registries(everyday: &mut Everyday, environment: &Environment) {
    let indexes = locate(".cargo/registry/index", environment).read_dir();
    for index in indexes.into_iter().flatten().flatten() {
        let name = text::file_name(&index.path());
        let host = name
            .rsplit_once('-')
            .map(|(host, _)| host)
            .unwrap_or_default();
        let settings = text::read(&index.path().join("config.json")).unwrap_or_default();
        everyday
            .registries
            .extend(addresses_in(&format!("https://{host} {settings}")));
    }
}

/// As git reads them in the project, with all that they include.
fn lend_git_settings(everyday: &mut Everyday, environment: &Environment, project: &Path) {
    let git = Git::at(if project.is_dir() {
        project
    } else {
        Path::new("/")
    })
    .with("HOME", &environment.home);
    let listing = git
        .feed(&["config", "--list", "--show-scope", "-z"], &[])
        .unwrap_or_default();
    let mut fields = records(&listing).map(String::from_utf8_lossy);
    let mut own = String::new();
    while let (Some(scope), Some(setting)) = (fields.next(), fields.next()) {
        let (key, value) = setting.split_once('\n').unwrap_or((&setting, "true"));
        if key.starts_with("remote.") {
            everyday.remotes.extend(addresses_in(value));
        }
        if scope != "global" {
            continue;
        }
        let is_path = GIT_PATHS.contains(&key);
        if is_path && !environment.home.starts_with(environment.expand_home(value)) {
            everyday
                .rules
                .show(&environment.expand_home(value), Permission::ReadOnly);
        }
        let section = key.split('.').next().unwrap_or_default();
        let has_secret =
            without_passwords(&setting) != setting || has_secret_pair(&format!("{key}={value}"));
        if (is_path || !GIT_SECTIONS_LEFT_OUT.contains(&section)) && !has_secret {
            own.push_str(&git_setting(key, value));
        }
    }
    everyday
        .rules
        .stand_in(&environment.home.join(".gitconfig"), own);
    // The key is out of reach, and a commit in the copy is never the one that is kept.
    for (name, value) in [
        ("COUNT", "2"),
        ("KEY_0", "commit.gpgsign"),
        ("VALUE_0", "false"),
        ("KEY_1", "tag.gpgsign"),
        ("VALUE_1", "false"),
    ] {
        everyday
            .variables
            .insert(format!("GIT_CONFIG_{name}"), value.to_owned());
    }
}

fn git_setting(key: &str, value: &str) -> String {
    let quoted = |text: &str| {
        format!(
            "\"{}\"",
            text.replace('\\', r"\\")
                .replace('"', "\\\"")
                .replace('\n', r"\n")
        )
    };
    let (sections, name) = key.rsplit_once('.').unwrap_or_default();
    let mut text = match sections.split_once('.') {
        Some((section, below)) => format!("[{section} {}]\n", quoted(below)),
        None => format!("[{sections}]\n"),
    };
    let _ = writeln!(text, "{name} = {}", quoted(value));
    text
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
        ] {
            assert_eq!(without_credentials(settings), clean);
        }
    }
}
