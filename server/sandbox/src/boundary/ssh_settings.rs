//! Lets ssh accept its settings. Inside the boundary, root's files seem to belong to nobody, and ssh
//! refuses an included file that is neither root's nor the user's.

use std::{
    collections::BTreeSet,
    fs, io,
    io::Write,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use goalpost_support::Environment;
use tempfile::NamedTempFile;

use super::{rules::Rules, substitute::mirrored, wildcards::matching};

const SYSTEM_FOLDER: &str = "/etc/ssh";

/// Shows each such file as a copy that the user owns. The copies are kept in `store`.
pub fn lend_ssh_settings(rules: &mut Rules, environment: &Environment, store: &Path) {
    let user = rustix::process::geteuid();
    if user.is_root() || !cfg!(target_os = "linux") {
        return;
    }
    let mut files = BTreeSet::new();
    let own_folder = environment.home.join(".ssh");
    for (folder, name) in [
        (Path::new(SYSTEM_FOLDER), "ssh_config"),
        (&own_folder, "config"),
    ] {
        collect(&folder.join(name), folder, environment, &mut files);
    }
    files.retain(|file| {
        file.metadata()
            .is_ok_and(|found| found.uid() != user.as_raw())
    });
    for file in files {
        let copy = mirrored(store, &file);
        match copy_if_changed(&file, &copy) {
            Ok(()) => drop(rules.stand_ins.insert(file, copy)),
            Err(error) => tracing::info!(?file, %error, "cannot copy settings of ssh"),
        }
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

fn copy_if_changed(original: &Path, copy: &Path) -> io::Result<()> {
    let content = fs::read(original)?;
    if fs::read(copy).is_ok_and(|copied| copied == content) {
        return Ok(());
    }
    let folder = copy.parent().unwrap_or(copy);
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(&content)?;
    draft.persist(copy)?;
    Ok(())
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
