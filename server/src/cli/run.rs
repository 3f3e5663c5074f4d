//! `goalpost run` and `goalpost render`.

use clap::Args;
use goalpost_engine::Result;
use goalpost_model::{prompt::Rendered, submission::Submission};

use super::{
    Common, Exit,
    answers::{Answers, Limits},
    progress,
    terminal::{BOLD, PLAIN, styled},
};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    answers: Answers,
    /// A shell command that must exit 0 for the run to count as verified
    #[arg(long, value_name = "CMD")]
    done_when: Option<String>,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    answers: Answers,
    /// Show exactly what the agent would be sent
    #[arg(long, requires = "agent")]
    delivered: bool,
}

impl Run {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let (engine, preset) = common.engine_for(&self.answers.preset)?;
        let answers = self.answers.into_submission(&engine, preset)?;
        let submission = Submission {
            done_when: self.done_when,
            limits: (&self.limits).into(),
            ..answers
        };
        progress::follow(&engine, common.terminal(), || {
            engine.submit(&submission, None)
        })
    }
}

impl Render {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let (engine, preset) = common.engine_for(&self.answers.preset)?;
        let rendered = engine.render(&self.answers.into_submission(&engine, preset)?, false)?;
        common.terminal().answer(&rendered, |rendered| {
            let parts = if self.delivered {
                delivered_parts(rendered)
            } else {
                rendered_parts(rendered)
            };
            let shown = parts.iter().filter(|(_, text)| !text.is_empty());
            shown
                .map(|(title, text)| {
                    format!(
                        "{}\n{}\n",
                        styled(BOLD, &format!("── {title} ──")),
                        styled(PLAIN, text)
                    )
                })
                .collect::<Vec<_>>()
                .join("\n")
        });
        Ok(Exit::Success)
    }
}

fn rendered_parts(rendered: &Rendered) -> Vec<(String, &str)> {
    let variant = rendered
        .variant
        .as_ref()
        .map(|variant| format!(", variant {variant}"))
        .unwrap_or_default();
    vec![
        (
            format!("prompt ({}{variant})", rendered.locale),
            &rendered.prompt,
        ),
        ("system".to_owned(), &rendered.system),
    ]
}

fn delivered_parts(rendered: &Rendered) -> Vec<(String, &str)> {
    let mut parts = Vec::new();
    for (step, number) in rendered.delivery.iter().zip(1..) {
        let labelled = step
            .system
            .iter()
            .map(|text| ("system", text))
            .chain(step.messages.iter().map(|text| ("message", text)));
        parts.extend(
            labelled
                .chain(step.goal.iter().map(|text| ("native goal", text)))
                .map(|(label, text)| (format!("step {number}: {label}"), text.as_str())),
        );
    }
    parts
}
