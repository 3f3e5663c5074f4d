//! Loading gives a package and its diagnostics, whatever the files hold.

use goalpost_library::package::Package;
use goalpost_model::Locale;
use goalpost_testing::Folder;
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use crate::fixtures::{library, load, package_folder};

const REQUIRES_SURVEY: (&str, &str) = (
    "task-preset.json",
    r#"{"requirements": [{"key": "survey", "source": "o/r"}]}"#,
);
const ONE_TEMPLATE: (&str, &str) = (
    "prompts.json",
    r#"{"locales": {"en-US": {"userTemplate": "user.hbs"}}, "partials": {"part": "part.hbs"}}"#,
);
const NONE: [&str; 0] = [];

/// Each diagnostic as `code file:line`.
fn findings(package: &Package) -> Vec<String> {
    package
        .diagnostics(Locale::English)
        .iter()
        .map(|found| format!("{} {}:{}", found.code, found.file, found.line))
        .collect()
}

#[test]
fn a_declared_skill_may_be_bound_by_one_command_or_shared() {
    for (second, bound) in [
        ("", vec!["a"]),
        (" ", vec!["a"]),
        ("survey", vec!["a", "b"]),
    ] {
        let commands = json!({
            "version": "1.1",
            "commands": [{"id": "a", "skill": "survey"}, {"id": "b", "skill": second}],
        })
        .to_string();
        let package = load(&[REQUIRES_SURVEY, ("commands.json", &commands)]);
        assert_eq!(findings(&package), NONE);
        assert_eq!(
            package.requirements[0].bound_by(&package.form("").commands),
            bound
        );
    }
}

#[test]
fn an_orphan_skill_disables_its_package_and_no_other() {
    let commands = r#"{"commands": [
        {"id": "a", "skill": "survey"},
        {"id": "b", "skill": "audit"}
    ]}"#;
    let folder = package_folder(&[REQUIRES_SURVEY, ("commands.json", commands)]);
    let data = Folder::temporary();

    let presets = library(&data, &[&folder]).presets.list(Locale::English);

    let disabled: Vec<_> = presets.iter().filter(|preset| !preset.enabled).collect();
    assert_eq!(presets.len(), 6);
    assert_eq!(disabled.len(), 1);
    let [found] = &disabled[0].diagnostics[..] else {
        panic!("{disabled:?}")
    };
    assert_eq!(found.code, "command-skill-not-in-requirements");
    assert_eq!(found.file, "commands.json");
    assert_eq!(found.line, 3);
    assert!(found.message.contains("audit") && !found.hint.is_empty());
}

#[test]
fn a_program_of_the_same_name_answers_no_binding() {
    let package = load(&[
        (
            "task-preset.json",
            r#"{"requirements": [{"type": "cli", "name": "survey"}]}"#,
        ),
        (
            "commands.json",
            r#"{"commands": [{"id": "a", "skill": "survey"}]}"#,
        ),
    ]);
    assert_eq!(
        findings(&package),
        ["command-skill-not-in-requirements commands.json:1"]
    );
}

#[test]
fn a_file_as_editors_save_it_loads_like_a_clean_one() {
    let typed = "// Tea\r\n{\"schemaVersion\": \"1.0\", \"commands\": [{\"id\": \"泡 茶\", \"prompt\": \"Brew\",},],}\r\n";
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{typed}")
            .encode_utf16()
            .flat_map(order)
            .collect::<Vec<u8>>()
    };
    for bytes in [
        typed.into(),
        format!("\u{feff}{typed}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        let package = load(&[("commands.json", bytes)]);
        assert_eq!(findings(&package), NONE);
        assert_eq!(package.form("").commands[0].id, "泡 茶");
    }
    assert_eq!(
        findings(&load(&[("commands.json", b"{\"a\": \"caf\xe9\"}")])),
        ["file-unreadable commands.json:1"]
    );
}

#[test]
fn all_faults_are_reported_in_one_pass() {
    let commands = r#"{"commands": [{"id": "a"},
        {"id": "a", "prompt": "{nothing}",
        "skil": "x"}]}"#;
    let prompts = r#"{"variants": {"selectors": ["agent"], "entries": [
        {"match": {"colour": "red"}, "userTemplate": "../secret"}]}}"#;
    let package = load(&[("commands.json", commands), ("prompts.json", prompts)]);
    let mut found = findings(&package);
    found.sort();
    let expected = [
        "id-duplicate commands.json:2",
        "key-misspelt commands.json:3",
        "path-leaves-package prompts.json:2",
        "prelude-placeholder-unknown commands.json:2",
        "variant-selector-undeclared prompts.json:2",
        "variants-fallback-missing prompts.json:1",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_symlink_does_not_lead_out_of_the_package() {
    let outside = Folder::temporary();
    outside.write("secret", "");
    let folder = package_folder(&[ONE_TEMPLATE, ("part.hbs", "")]);
    folder.symlink("user.hbs", outside.at("secret"));
    assert_eq!(
        findings(&Package::from_folder(folder.path())),
        ["path-leaves-package prompts.json:1"]
    );
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + &close.repeat(depth)
}

/// The findings of a package with this template and this partial, which is called `part`.
fn findings_of_templates(user: &str, part: &str) -> Vec<String> {
    let package = load(&[ONE_TEMPLATE, ("user.hbs", user), ("part.hbs", part)]);
    findings(&package)
}

#[test]
fn nesting_past_the_limit_is_a_diagnostic() {
    let at_the_limit = nested("{{#if projectPath}}", "{{/if}}", 64);
    assert_eq!(findings_of_templates(&at_the_limit, ""), NONE);

    for template in [
        nested("{{#if a}}", "{{/if}}", 65),
        nested("{{#if a}}", "{{/if}}", 30_000),
        format!("{{{{not {}}}}}", nested("(not ", ")", 30_000)),
        format!("{{{{#if a}}}}{}{{{{/if}}}}", "{{else if a}}".repeat(30_000)),
    ] {
        let found = findings_of_templates(&template, "");
        assert_eq!(found, ["template-too-deep user.hbs:1"]);
    }

    let package = load(&[("panel.json", nested("[", "]", 30_000))]);
    assert_eq!(findings(&package), ["json-invalid panel.json:1"]);
}

#[test]
fn a_partial_that_includes_itself_is_a_diagnostic_even_if_unused() {
    assert_eq!(
        findings_of_templates("{{> part}}", "{{> part}}"),
        [
            "partial-includes-itself part.hbs:1",
            "partial-includes-itself user.hbs:1"
        ]
    );
    assert_eq!(
        findings_of_templates("", "{{> part}}"),
        ["partial-includes-itself part.hbs:1"]
    );
}

#[test]
fn a_size_past_the_limit_is_a_diagnostic() {
    let many_tags = "{{topic}}\n".repeat(100_000);
    let many_bytes = "x".repeat(1024 * 1024 + 1);
    assert_eq!(
        findings_of_templates(&many_tags, ""),
        ["file-too-large user.hbs:1"]
    );
    assert_eq!(
        findings_of_templates("{{> part}}", &many_bytes),
        ["file-too-large prompts.json:1"]
    );
    assert_eq!(
        findings_of_templates(&many_bytes, ""),
        ["file-too-large prompts.json:1"]
    );
}

/// The JSON files of a sound package. They name a template `user.hbs`.
fn sound_json_files() -> Vec<(&'static str, Value)> {
    let manifest = json!({
        "taskPresetId": "tea",
        "version": "1.0.0",
        "localization": {"defaultLocale": "en-US"},
    });
    let fields = json!([
        {"id": "topic", "renderer": "text", "label": "Topic", "required": true},
        {"id": "how", "valueType": "single", "componentProps": {"options": ["a"]}},
    ]);
    let panel = json!({"sections": [{"layout": "split", "fields": fields}]});
    let commands = json!({
        "groups": [{"id": "g"}],
        "commands": [{"id": "a", "groupId": "g", "skill": "survey", "prompt": "{topic}"}],
    });
    let task = json!({
        "requirements": [{"key": "survey", "source": "o/r"}],
        "inputBindings": [{"input": "topic", "transform": "url-list"}],
    });
    let variants = json!({
        "entries": [{"id": "a", "match": {"agent": ["pi"]}, "userTemplate": "user.hbs"}],
        "fallback": {"userTemplate": "user.hbs"},
    });
    vec![
        ("manifest.json", manifest),
        ("panel.json", panel),
        ("commands.json", commands),
        ("task-preset.json", task),
        ("prompts.json", json!({"variants": variants})),
    ]
}

fn with_template(json_files: &[(&'static str, Value)], user: &str) -> Vec<(&'static str, Vec<u8>)> {
    let mut files = Vec::new();
    for (name, content) in json_files {
        files.push((*name, content.to_string().into_bytes()));
    }
    files.push(("user.hbs", user.as_bytes().to_vec()));
    files
}

fn strange_values() -> Vec<Value> {
    vec![
        json!(null),
        json!(true),
        json!(-1.5),
        json!(""),
        json!("../茶"),
        json!([]),
        json!([[1]]),
        json!({}),
        json!({"key": "a.b"}),
    ]
}

/// The pointers of all that is within `value`, then its own, which is `at`.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let mut all = Vec::new();
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                all.extend(pointers(member, &format!("{at}/{key}")));
            }
        }
        Value::Array(items) => {
            for (number, item) in items.iter().enumerate() {
                all.extend(pointers(item, &format!("{at}/{number}")));
            }
        }
        _ => {}
    }
    all.push(at.to_owned());
    all
}

/// A package is either usable, or says where it is wrong and what to do.
fn assert_usable_or_explained(package: &Package) {
    let diagnostics = package.diagnostics(Locale::Chinese);
    for found in &diagnostics {
        assert!(found.line > 0 && found.column > 0, "{found:?}");
        assert!(!found.file.is_empty(), "{found:?}");
        assert!(!found.hint.is_empty(), "{found:?}");
    }
    // Even a disabled package has a page, which shows these two.
    let form = package.form("zh");
    package.routing();
    if !package.is_enabled() {
        assert!(!diagnostics.is_empty());
        return;
    }
    for command in &form.commands {
        if let Some(skill) = &command.skill {
            let mut requirements = package.requirements.iter();
            assert!(requirements.any(|requirement| requirement.answers_binding(skill)));
        }
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_value_in_any_place_loads(file: Index, place: Index, value: Index) {
        let mut json_files = sound_json_files();
        let (_, content) = file.get_mut(&mut json_files);
        let pointer = place.get(&pointers(content, "")).clone();
        *content.pointer_mut(&pointer).unwrap() = value.get(&strange_values()).clone();

        let files = with_template(&json_files, "{{topic}}");
        assert_usable_or_explained(&load(&files));
    }

    #[test]
    fn any_bytes_in_any_place_load(
        file: Index,
        place: Index,
        bytes in prop::collection::vec(any::<u8>(), 0..6),
        cut_off: bool
    ) {
        let template = "{{#each topic}}茶 {{this}}{{else}}{{! none }}{{/each}}";
        let mut files = with_template(&sound_json_files(), template);
        let (_, content) = file.get_mut(&mut files);
        let start = place.index(content.len());
        let end = if cut_off { content.len() } else { start };
        content.splice(start..end, bytes);

        assert_usable_or_explained(&load(&files));
    }
}
