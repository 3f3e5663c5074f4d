//! Has ssh go through the run's proxy, and accept its settings. Inside the boundary root's files seem to
//! belong to nobody, and ssh refuses an included file that is neither root's nor the user's.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use goalpost_support::Environment;

use crate::{
    boundary::{Rules, matching},
    supervisor::tunnel_command,
};

const SYSTEM_FOLDER: &str = "/etc/ssh";

/// Shows each of the system's files as a copy that the user owns.
pub fn lend(rules: &mut Rules, environment: &Environment) {
    let folder = Path::new(SYSTEM_FOLDER);
    let main = Rules::real(&folder.join("ssh_config"));
    let mut files = BTreeSet::new();
    collect(&main, folder, environment, &mut files);
    for file in files {
        let mut settings = fs::read_to_string(&file).unwrap_or_default();
        if file == main {
            settings = format!(
                "{settings}\nHost *\nProxyCommand {} %h %p\n",
                tunnel_command()
            );
        }
        rules.stand_in(&file, settings);
    }
}

/// Adds the real paths of a file and of all that it includes.
fn collect(file: &Path, base: &Path, environment: &Environment, files: &mut BTreeSet<PathBuf>) {
    let (Ok(real), Ok(settings)) = (file.canonicalize(), fs::read_to_string(file)) else {
        return;
    };
    if !files.insert(real) {
        return;
    }
    for line in settings.lines() {
        let mut words = line
            .split([' ', '\t', '=', '"'])
            .filter(|word| !word.is_empty());
        if words
            .next()
            .is_some_and(|key| key.eq_ignore_ascii_case("include"))
        {
            for pattern in words {
                for included in matching(&base.join(environment.expand_home(pattern))) {
                    collect(&included, base, environment, files);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn includes_are_followed_through_wildcards_links_and_circles() {
        let root = Folder::temporary();
        root.write("ssh_config", "# Include no.conf\n  include parts/*.conf\n");
        root.write("parts/a.conf", "Include = \"ssh_config\" policy\n");
        root.write("parts/skipped.txt", "");
        root.write("no.conf", "");
        root.write("elsewhere", "");
        root.symlink("policy", "elsewhere");

        let mut files = BTreeSet::new();
        collect(
            &root.at("ssh_config"),
            root.path(),
            &Environment::default(),
            &mut files,
        );

        let expected = ["ssh_config", "parts/a.conf", "elsewhere"].map(|name| root.at(name));
        assert_eq!(files, expected.into());
    }
}
