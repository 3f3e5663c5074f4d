//! File names as the lines of a tree.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeLine {
    pub depth: usize,
    pub label: String,
    /// A folder's ends with a slash.
    pub path: String,
}

impl TreeLine {
    pub fn is_folder(&self) -> bool {
        self.path.ends_with('/')
    }
}

/// The names must be sorted. What is in a `closed` folder is left out.
pub fn tree_lines(names: &[&str], closed: &[String]) -> Vec<TreeLine> {
    let mut lines = Vec::new();
    add_lines(&mut lines, names, 0, 0, closed);
    lines
}

/// All `names` share their first `known` bytes.
fn add_lines(
    lines: &mut Vec<TreeLine>,
    names: &[&str],
    known: usize,
    depth: usize,
    closed: &[String],
) {
    let folder_of = |name: &str| {
        name[known..]
            .find('/')
            .map(|slash| name[..=known + slash].to_owned())
    };
    let share_a_folder =
        |one: &&str, next: &&str| folder_of(one).is_some_and(|folder| next.starts_with(&folder));
    for group in names.chunk_by(share_a_folder) {
        let (first, last) = (group[0], group[group.len() - 1]);
        // Folders that hold nothing but one another share a line.
        let folders = first.rmatch_indices('/').map(|(slash, _)| &first[..=slash]);
        let folder = folders
            .filter(|folder| folder.len() > known)
            .find(|folder| last.starts_with(folder));
        let path = folder.unwrap_or(first);
        lines.push(TreeLine {
            depth,
            label: path[known..].trim_end_matches('/').to_owned(),
            path: path.to_owned(),
        });
        if folder.is_some() && !closed.iter().any(|other| other == path) {
            add_lines(lines, group, path.len(), depth + 1, closed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lone_folders_share_a_line_and_a_closed_one_hides_its_files() {
        let names = [
            "a.md",
            "docs/x.md",
            "src/app/b.rs",
            "src/app/cart/c.rs",
            "z.md",
        ];
        let lines: Vec<String> = tree_lines(&names, &["docs/".to_owned()])
            .iter()
            .map(|line| " ".repeat(line.depth) + &line.label)
            .collect();
        assert_eq!(
            lines,
            [
                "a.md", "docs", "src/app", " b.rs", " cart", "  c.rs", "z.md"
            ]
        );
    }
}
