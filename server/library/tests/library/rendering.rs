//! From answers to a prompt.

use goalpost_library::{
    package::Package,
    prompt::{self, NamedFolder, Request, Targets},
};
use goalpost_model::{
    Locale,
    answers::Answers,
    prompt::Rendered,
    submission::{Submission, Value},
};
use goalpost_support::Result;
use goalpost_testing::Folder;
use serde_json::json;

use crate::fixtures::{library, load};

const PANEL: (&str, &str) = (
    "panel.json",
    r#"{"sections": [{"fields": [{"id": "topic", "renderer": "multiline-text"}]}]}"#,
);
const ONE_TEMPLATE: (&str, &str) = (
    "prompts.json",
    r#"{"locales": {"en-US": {"userTemplate": "user.hbs"}}}"#,
);

/// Required answers may be left out, as in a preview.
fn render(
    package: &Package,
    family: Option<&str>,
    locale: &str,
    submission: &Submission,
) -> Result<Rendered> {
    package.ensure_valid().unwrap();
    let form = package.form(locale);
    let answers = Answers::read(&form, submission);
    assert!(answers.invalid.is_empty(), "{answers:?}");
    let targets = Targets {
        project: NamedFolder {
            name: "kettle".into(),
            path: "/projects/kettle".into(),
        },
        ..Targets::default()
    };
    let (rendered, _steps) = prompt::render(&Request {
        package,
        form: &form,
        answers: &answers,
        targets: &targets,
        family,
        locale,
    })?;
    assert_eq!(
        prompt::variant_for(package, family, locale),
        rendered.variant
    );
    Ok(rendered)
}

fn render_template(template: &str, topic: &str) -> Result<Rendered> {
    let package = load(&[PANEL, ONE_TEMPLATE, ("user.hbs", template)]);
    let submission = Submission {
        values: [("topic".into(), Value::Text(topic.into()))].into(),
        ..Submission::default()
    };
    render(&package, None, "fr", &submission)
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
    let prompts = json!({
        "supportedLocales": ["en-US", "zh-CN"],
        "variants": {
            "selectors": ["agent", "language"],
            "entries": entries,
            "fallback": {"id": "last", "userTemplate": "user.hbs"},
        },
    })
    .to_string();
    let package = load(&[PANEL, ("prompts.json", prompts.as_str()), ("user.hbs", "")]);

    for (family, locale, expected) in [
        (Some("Claude"), "zh_cn", "both"),
        (Some("claude"), "en-US", "agent"),
        (Some("codex"), "zh-TW", "agent"),
        (Some("unheard-of"), "zh", "language"),
        (None, "zh-CN", "language"),
        (Some("gemini"), "fr-FR", "last"),
        (None, "en-US", "last"),
    ] {
        let rendered = render(&package, family, locale, &Submission::default()).unwrap();
        assert_eq!(rendered.variant.as_deref(), Some(expected));
        assert_eq!(rendered.used_fallback, expected == "last");
        assert_eq!(rendered.source, "variants");
    }
}

#[test]
fn a_package_without_variants_goes_by_locale() {
    let rendered = render_template("Tea", "").unwrap();
    assert_eq!(rendered.locale, "en-US");
    assert_eq!(rendered.variant, None);
    assert_eq!(rendered.source, "legacy-locales");
}

#[test]
fn an_answer_is_neither_escaped_nor_read_as_a_template() {
    let topic = "<a href=\"x\"> & {{projectPath}} {topic}";
    let rendered = render_template("\n{{topic}}\n", topic).unwrap();
    assert_eq!(rendered.prompt, topic);
}

#[test]
fn each_goes_over_the_lines_of_a_text() {
    let template = "{{#each topic}}[{{this}}]{{/each}}";
    let rendered = render_template(template, " a \r\n\r\nb").unwrap();
    assert_eq!(rendered.user, "[a][b]");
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
        let problem = render_template(&template, &topic).unwrap_err();
        assert!(problem.to_string().contains("4 MiB"), "{problem}");
    }
}

fn is_chinese(text: &str) -> bool {
    text.contains(|character| ('一'..='龥').contains(&character))
}

#[test]
fn the_bundled_presets_are_clean_and_speak_both_languages() {
    let data = Folder::temporary();
    let packages = library(&data, &[]).presets.packages();
    assert_eq!(packages.len(), 5);
    for package in packages {
        assert_eq!(package.diagnostics(Locale::Chinese), [], "{}", package.id);
        for command in package.form("en-US").commands {
            let submission = Submission {
                commands: vec![command.id.clone()],
                ..Submission::default()
            };
            let is_routed = command.skill.is_some() || command.is_goal();
            for (family, locale) in [
                ("claude", "en-US"),
                ("claude", "zh-CN"),
                ("gemini", "en-US"),
                ("gemini", "zh-CN"),
            ] {
                let case = format!("{} {} {family} {locale}", package.id, command.id);
                let rendered = render(&package, Some(family), locale, &submission).unwrap();
                assert_eq!(is_chinese(&rendered.user), locale == "zh-CN", "{case}");
                assert_eq!(rendered.prelude.starts_with('/'), is_routed, "{case}");
            }
        }
    }
}
