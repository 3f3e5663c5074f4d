//! From answers to a prompt.

use goalpost_engine::Result;
use goalpost_model::{
    Locale,
    prompt::Rendered,
    submission::{Submission, Value},
};
use serde_json::json;

use super::{engine, package_folder};

const PANEL: &str =
    r#"{"sections": [{"fields": [{"id": "topic", "renderer": "multiline-text"}]}]}"#;

fn render(
    files: &[(&str, &str)],
    agent: Option<&str>,
    locale: &str,
    topic: &str,
) -> Result<Rendered> {
    let (folder, home) = (
        package_folder(&[&[("panel.json", PANEL)], files].concat()),
        tempfile::tempdir().unwrap(),
    );
    let submission = Submission {
        preset: "tea".into(),
        agent: agent.map(str::to_owned),
        locale: Some(locale.into()),
        project: folder.path().to_str().unwrap().into(),
        values: [("topic".into(), Value::Text(topic.into()))].into(),
        ..Submission::default()
    };
    engine(home.path(), &[folder.path()]).render(&submission, false)
}

fn with_template(template: &str, topic: &str) -> Result<Rendered> {
    render(
        &[
            (
                "prompts.json",
                r#"{"locales": {"en-US": {"userTemplate": "user.hbs"}}}"#,
            ),
            ("user.hbs", template),
        ],
        None,
        "fr",
        topic,
    )
}

#[test]
fn the_first_variant_that_matches_wins_then_the_fallback() {
    let variant =
        |id, conditions| json!({"id": id, "match": conditions, "userTemplate": "user.hbs"});
    let entries = [
        variant("both", json!({"agent": "claude", "language": "zh-CN"})),
        variant("agent", json!({"agent": ["claude", "codex"]})),
        variant("language", json!({"language": "zh-CN"})),
    ];
    let variants = json!({"selectors": ["agent", "language"], "entries": entries, "fallback": {"id": "last", "userTemplate": "user.hbs"}});
    let prompts = json!({"supportedLocales": ["en-US", "zh-CN"], "variants": variants}).to_string();

    for (agent, locale, expected) in [
        (Some("Claude"), "zh_cn", "both"),
        (Some("claude"), "en-US", "agent"),
        (Some("codex"), "zh-TW", "agent"),
        (Some("unheard-of"), "zh", "language"),
        (None, "zh-CN", "language"),
        (Some("gemini"), "fr-FR", "last"),
        (None, "en-US", "last"),
    ] {
        let rendered = render(
            &[("prompts.json", &prompts), ("user.hbs", "")],
            agent,
            locale,
            "",
        )
        .unwrap();
        assert_eq!(
            (
                rendered.variant.as_deref(),
                rendered.used_fallback,
                rendered.source.as_str()
            ),
            (Some(expected), expected == "last", "variants")
        );
    }
}

#[test]
fn a_package_without_variants_goes_by_locale() {
    let rendered = with_template("Tea", "").unwrap();
    assert_eq!(
        (
            rendered.locale.as_str(),
            rendered.variant,
            rendered.source.as_str()
        ),
        ("en-US", None, "legacy-locales")
    );
}

#[test]
fn an_answer_is_neither_escaped_nor_read_as_a_template() {
    let topic = "<a href=\"x\"> & {{projectPath}} {topic}";
    assert_eq!(with_template("\n{{topic}}\n", topic).unwrap().prompt, topic);
    assert_eq!(
        with_template("{{#each topic}}[{{this}}]{{/each}}", " a \r\n\r\nb")
            .unwrap()
            .user,
        "[a][b]"
    );
}

#[test]
fn a_prompt_past_the_limit_is_refused_by_name() {
    let explosive = format!(
        "{}{{{{this}}}}{}",
        "{{#each @root.topic}}".repeat(8),
        "{{/each}}".repeat(8)
    );
    for (template, topic) in [
        ("{{topic}}".repeat(5), "x".repeat(1_000_000)),
        (explosive, format!("{}\n", "x".repeat(500)).repeat(100)),
    ] {
        let problem = with_template(&template, &topic).unwrap_err();
        assert!(problem.to_string().contains("4 MiB"), "{problem}");
    }
}

#[test]
fn the_bundled_presets_are_clean_and_speak_both_languages() {
    let home = tempfile::tempdir().unwrap();
    let engine = engine(home.path(), &[]);
    for preset in engine.presets(Locale::Chinese) {
        assert_eq!(preset.diagnostics, [], "{}", preset.id);
        for command in engine
            .preset(&preset.id, Locale::English)
            .unwrap()
            .form
            .commands
        {
            for (agent, locale) in [
                ("claude", "en-US"),
                ("claude", "zh-CN"),
                ("gemini", "en-US"),
                ("gemini", "zh-CN"),
            ] {
                let submission = Submission {
                    preset: preset.id.clone(),
                    agent: Some(agent.into()),
                    locale: Some(locale.into()),
                    commands: vec![command.id.clone()],
                    ..Submission::default()
                };
                let rendered = engine.render(&submission, true).unwrap();
                assert_eq!(
                    rendered.user.contains(|c| ('一'..='龥').contains(&c)),
                    locale == "zh-CN",
                    "{submission:?}"
                );
                assert_eq!(
                    rendered.prelude.starts_with('/'),
                    command.skill.is_some() || command.is_goal(),
                    "{submission:?}"
                );
            }
        }
    }
}
