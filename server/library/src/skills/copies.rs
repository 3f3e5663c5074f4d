//! A source may hold one skill several times, each made for another agent.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use goalpost_model::Problem;
use goalpost_support::Result;

/// The agent folder that most agents read.
pub const SHARED: &str = ".agents";

/// A skill's folders by variety: the agent folder, such as `.claude`, under which the source keeps
/// each. None is the copy for any agent.
pub type Copies = BTreeMap<Option<String>, PathBuf>;

/// The copy of this variety, else the one that suits any agent best.
pub fn choose_copy<'a>(copies: &'a Copies, variety: Option<&str>) -> Result<&'a Path> {
    for wanted in [variety, None, Some(SHARED), Some(".claude")] {
        if let Some(copy) = copies.get(&wanted.map(str::to_owned)) {
            return Ok(copy);
        }
    }
    match copies.values().next() {
        Some(copy) => Ok(copy),
        None => Err(Problem::internal("a staged skill has no copy")),
    }
}

/// `.claude` for `ROOT/.claude/skills/tea`.
pub fn variety_of(folder: &Path, root: &Path) -> Option<String> {
    let relative = folder.strip_prefix(root).ok()?;
    let mut parts = relative.iter().filter_map(|part| part.to_str());
    parts.find(|part| part.starts_with('.')).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_gets_its_own_copy_else_the_most_general() {
        let mut copies = Copies::new();
        for folder in [
            "/.r/.gemini/tea",
            "/.r/.claude/tea",
            "/.r/.agents/tea",
            "/.r/skills/tea",
        ] {
            let folder = Path::new(folder);
            copies.insert(variety_of(folder, Path::new("/.r")), folder.to_owned());
            assert_eq!(choose_copy(&copies, Some(".codex")).unwrap(), folder);
        }
        assert_eq!(
            choose_copy(&copies, Some(".gemini")).unwrap(),
            Path::new("/.r/.gemini/tea")
        );
    }
}
