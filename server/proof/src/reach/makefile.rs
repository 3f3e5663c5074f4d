//! A Makefile as a list of statements.

use crate::names::mentions;

/// In the order in which make looks for them.
pub const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const DEEPEST_EXPANSION: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Rule {
        targets: Vec<String>,
        prerequisites: String,
        recipe: String,
    },
    Variable {
        name: String,
        value: String,
    },
    /// Such as `include` or `ifeq`.
    Directive,
}

pub struct Makefile {
    /// Each with its text.
    pub statements: Vec<(Statement, String)>,
}

impl Makefile {
    pub fn parse(text: &str) -> Self {
        let mut statements: Vec<(Statement, String)> = Vec::new();
        for line in text.replace("\\\n", " ").lines() {
            if line.trim().is_empty() || line.trim_start().starts_with('#') {
                continue;
            }
            if let Some(command) = line.strip_prefix('\t')
                && let Some((Statement::Rule { recipe, .. }, whole)) = statements.last_mut()
            {
                recipe.extend([command.trim_start_matches(['@', '-', '+', ' ']), "\n"]);
                whole.extend([line, "\n"]);
            } else {
                statements.push((statement(line), format!("{line}\n")));
            }
        }
        Self { statements }
    }

    /// The paths that it includes, whether they exist or not.
    pub fn included(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for (_, text) in &self.statements {
            if let Some((keyword, rest)) = text.split_once(' ')
                && ["include", "-include", "sinclude"].contains(&keyword)
            {
                paths.extend(self.expand(rest).split_whitespace().map(str::to_owned));
            }
        }
        paths
    }

    pub fn default_target(&self) -> Option<String> {
        let mut targets = self.statements.iter().flat_map(|(one, _)| match one {
            Statement::Rule { targets, .. } => targets.as_slice(),
            _ => &[],
        });
        let first = targets.find(|target| !target.starts_with('.') && !target.contains('%'));
        let chosen = self.value_of(".DEFAULT_GOAL");
        chosen.or_else(|| first.map(|target| self.expand(target)))
    }

    /// The prerequisites and the recipe of each rule for a target, with their variables filled in.
    pub fn rules_for(&self, target: &str) -> Vec<(String, String)> {
        let mut rules = Vec::new();
        for (statement, _) in &self.statements {
            if let Statement::Rule {
                prerequisites,
                recipe,
                ..
            } = statement
                && self.makes(statement, target)
            {
                let recipe = self.expand(recipe).replace("$$", "$");
                rules.push((self.expand(prerequisites), recipe));
            }
        }
        rules
    }

    pub fn makes(&self, statement: &Statement, target: &str) -> bool {
        let Statement::Rule { targets, .. } = statement else {
            return false;
        };
        let all = self.expand(&targets.join(" "));
        all.split_whitespace().any(|own| match own.split_once('%') {
            Some((start, end)) => target.starts_with(start) && target.ends_with(end),
            None => own == target,
        })
    }

    fn value_of(&self, wanted: &str) -> Option<String> {
        let values = self.statements.iter().filter_map(|(one, _)| match one {
            Statement::Variable { name, value } if name == wanted => Some(value.as_str()),
            _ => None,
        });
        let values: Vec<&str> = values.collect();
        (!values.is_empty()).then(|| values.join(" "))
    }

    fn expand(&self, text: &str) -> String {
        let mut text = text.replace("$(MAKE)", "make");
        for _ in 0..DEEPEST_EXPANSION {
            for (statement, _) in &self.statements {
                if let Statement::Variable { name, .. } = statement
                    && text.contains('$')
                    && let Some(value) = self.value_of(name)
                    && !mentions(&value, name)
                {
                    text = text.replace(&format!("$({name})"), &value);
                    text = text.replace(&format!("${{{name}}}"), &value);
                }
            }
        }
        text
    }
}

fn statement(line: &str) -> Statement {
    let Some(at) = line.find([':', '=']) else {
        return Statement::Directive;
    };
    let (left, right) = line.split_at(at);
    let right = right.trim_start_matches(':');
    if let Some(value) = right.strip_prefix('=') {
        let name = left.trim_end_matches(['+', '?', '!']).split_whitespace();
        return Statement::Variable {
            name: name.last().unwrap_or_default().to_owned(),
            value: value.trim().to_owned(),
        };
    }
    let (prerequisites, recipe) = right.split_once(';').unwrap_or((right, ""));
    Statement::Rule {
        targets: left.split_whitespace().map(str::to_owned).collect(),
        prerequisites: prerequisites.to_owned(),
        recipe: format!("{recipe}\n"),
    }
}
