//! From a package and answers to a prompt. Rendering is a pure function.

mod context;
mod targets;

use goalpost_model::{
    Problem,
    answers::Answers,
    form::{Command, Form},
    limits::PROMPT_BYTES,
    phrase, prelude,
    prompt::Rendered,
};

pub use self::{
    context::{Context, HOST_VARIABLES, blank_context},
    targets::{NamedFolder, Targets},
};
use crate::{
    Result,
    package::{Package, print},
};

/// A chosen command with its finished prelude line.
pub struct Step<'a> {
    pub command: &'a Command,
    pub prelude: String,
}

pub struct Request<'a> {
    pub package: &'a Package,
    pub form: &'a Form,
    pub answers: &'a Answers,
    pub targets: &'a Targets,
    pub family: Option<&'a str>,
    pub locale: &'a str,
}

pub fn too_large() -> Problem {
    Problem::too_large(phrase!("The rendered prompt is over the limit of 4 MiB.")).hint(phrase!(
        "Put long material in a file, and name the file in your answer."
    ))
}

pub fn render<'a>(request: &Request<'a>) -> Result<(Rendered, Vec<Step<'a>>)> {
    let Request {
        package,
        form,
        answers,
        family,
        ..
    } = *request;
    let prompts = &package.prompts;
    let locale = package.choose_locale(request.locale, &package.prompt_locales());
    let winner = prompts
        .variants
        .as_ref()
        .map(|variants| (variants, variants.winner(family, locale)));
    let templates = winner.map_or_else(
        || prompts.locales.get(locale),
        |(variants, winner)| variants.get(winner),
    );

    let context = context::build(package, form, answers, request.targets);
    let mut room = Room(PROMPT_BYTES);
    let mut steps = Vec::new();
    let mut system_paths = Vec::new();
    for command in form
        .commands
        .iter()
        .filter(|command| answers.commands.contains(&command.id))
    {
        steps.push(Step {
            command,
            prelude: render_prelude(command, &context, &mut room)?,
        });
        if let Some(paths) = prompts.command_system_prompts.get(&command.id) {
            let locales: Vec<&str> = paths.keys().map(String::as_str).collect();
            system_paths.extend(paths.get(package.choose_locale(locale, &locales)));
        }
    }
    system_paths.extend(
        templates
            .iter()
            .flat_map(|set| [&set.system_template, &set.developer_template])
            .flatten(),
    );

    let mut render_path = |path: &String| room.take(package.templates.render(path, &context)?);
    let user = templates
        .and_then(|set| set.user_template.as_ref())
        .map(&mut render_path)
        .transpose()?
        .unwrap_or_default();
    let system = join(
        &system_paths
            .into_iter()
            .map(render_path)
            .collect::<Result<Vec<_>>>()?,
        "\n\n",
    );
    let prelude = join(
        &steps.iter().map(|step| &step.prelude).collect::<Vec<_>>(),
        "\n",
    );
    let rendered = Rendered {
        locale: locale.to_owned(),
        variant: winner.map(|(variants, winner)| variants.id(winner)),
        used_fallback: winner.is_some_and(|(_, winner)| winner.is_none()),
        source: if winner.is_some() {
            "variants"
        } else {
            "legacy-locales"
        }
        .to_owned(),
        prompt: join(&[&prelude, &user], "\n\n"),
        prelude,
        user,
        system,
        delivery: Vec::new(),
    };
    Ok((rendered, steps))
}

fn render_prelude(command: &Command, context: &Context, room: &mut Room) -> Result<String> {
    // Stops filling once past the limit, so that many placeholders for a long answer cost no memory.
    let mut filled_bytes = 0;
    let filled = prelude::fill(&command.prelude_template, |name| {
        let value = match name {
            _ if filled_bytes > PROMPT_BYTES => return None,
            "commandId" => command.id.clone(),
            _ => print(context.get(name)?),
        };
        filled_bytes += value.len();
        Some(value)
    });
    room.take(filled)
        .map(|filled| prelude::route(&filled, command.skill.as_deref()))
}

/// How many more bytes the prompt may hold.
struct Room(usize);

impl Room {
    fn take(&mut self, part: String) -> Result<String> {
        self.0 = self.0.checked_sub(part.len()).ok_or_else(too_large)?;
        Ok(part)
    }
}

fn join(parts: &[impl AsRef<str>], between: &str) -> String {
    parts
        .iter()
        .map(AsRef::as_ref)
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(between)
}
