//! Guesses the command that tests a project.

use std::path::Path;

use goalpost_support::text;

/// A file, a word that it must hold, and the command that tests such a project. The first that
/// fits counts.
const CHECKS: [(&str, &str, &str); 12] = [
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("pnpm-lock.yaml", "", "pnpm test"),
    ("yarn.lock", "", "yarn test"),
    ("package.json", "\"test\"", "npm test"),
    ("uv.lock", "pytest", "uv run pytest"),
    ("pyproject.toml", "pytest", "pytest"),
    ("pytest.ini", "", "pytest"),
    ("gradlew", "", "./gradlew test"),
    ("pom.xml", "", "mvn test"),
    ("mix.exs", "", "mix test"),
    ("Makefile", "test:", "make test"),
];

pub fn suggested_check(project: &Path) -> Option<String> {
    for (file, word, command) in CHECKS {
        if holds(&project.join(file), word) {
            return Some(command.to_owned());
        }
    }
    None
}

fn holds(file: &Path, word: &str) -> bool {
    if !file.is_file() {
        return false;
    }
    word.is_empty() || text::read(file).is_ok_and(|content| content.contains(word))
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn the_first_file_that_fits_decides() {
        let project = Folder::temporary();
        project.write("package.json", "{}");
        assert_eq!(suggested_check(project.path()), None);
        project.write("Makefile", "test:\n");
        assert_eq!(suggested_check(project.path()).unwrap(), "make test");
        project.write("package.json", r#"{"scripts": {"test": "true"}}"#);
        assert_eq!(suggested_check(project.path()).unwrap(), "npm test");
    }
}
