//! The hosts from which a project gets its packages. They are read in the user's folders, which no agent writes.

use std::{fs, path::Path};

use goalpost_sandbox::network::{Reach, addresses_in};
use goalpost_support::text;
use goalpost_workspace::Scope;

/// Each with the words of the lines that count. Others name home pages and sponsors.
const FILES: [(&str, &[&str]); 18] = [
    ("package-lock.json", &["\"resolved\""]),
    ("npm-shrinkwrap.json", &["\"resolved\""]),
    ("yarn.lock", &["resolved ", "resolution:"]),
    ("pnpm-lock.yaml", &["tarball:"]),
    ("bun.lock", &["\": [\""]),
    (".npmrc", &["registry"]),
    (".yarnrc.yml", &["RegistryServer"]),
    ("Cargo.lock", &["source = "]),
    (".cargo/config.toml", &["index", "registry"]),
    ("uv.lock", &["registry = ", "url = ", "git = "]),
    ("poetry.lock", &["url = "]),
    ("Pipfile.lock", &["\"url\""]),
    ("requirements.txt", &["index-url", "git+"]),
    ("Gemfile.lock", &["remote:"]),
    ("composer.lock", &["zipball", ".git\"", ".zip\""]),
    ("pubspec.lock", &["url:"]),
    (
        "gradle/wrapper/gradle-wrapper.properties",
        &["distributionUrl"],
    ),
    (
        ".mvn/wrapper/maven-wrapper.properties",
        &["distributionUrl"],
    ),
];
const MOST_SUBFOLDERS: usize = 100;

pub fn project_hosts(scope: &Scope) -> Vec<Reach> {
    let mut hosts = Vec::new();
    for folder in scope.folders.keys() {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let below = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        hosts.extend(
            below
                .take(MOST_SUBFOLDERS)
                .flat_map(|entry| hosts_in(&entry.path())),
        );
        hosts.extend(hosts_in(folder));
    }
    hosts.sort();
    hosts.dedup();
    hosts
}

fn hosts_in(folder: &Path) -> Vec<Reach> {
    let mut lines = String::new();
    for (name, words) in FILES.iter().filter(|(name, _)| folder.join(name).is_file()) {
        let content = text::read(&folder.join(name)).unwrap_or_default();
        let telling = content
            .lines()
            .filter(|line| line.contains("http") && words.iter().any(|word| line.contains(word)));
        lines.extend(telling.flat_map(|line| [line, "\n"]));
    }
    // Java's settings put a backslash before a colon.
    addresses_in(&lines.replace("\\:", ":"))
}

#[cfg(test)]
mod tests {
    use goalpost_model::scope::Access;
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn lockfiles_name_their_registries_and_not_their_sponsors() {
        let shop = Folder::temporary();
        shop.write("web/package-lock.json", "\"resolved\": \"https://mirror.example:8081/a.tgz\",\r\n\"url\": \"https://sponsor.example\"");
        shop.write(
            "gradle/wrapper/gradle-wrapper.properties",
            r"distributionUrl=https\://gradle.example/a.zip",
        );
        let scope = Scope {
            project: shop.path().into(),
            folders: [(shop.path().into(), Access::Write)].into(),
        };

        let hosts: Vec<String> = project_hosts(&scope)
            .into_iter()
            .map(String::from)
            .collect();

        assert_eq!(hosts, ["gradle.example", "mirror.example:8081"]);
    }
}
