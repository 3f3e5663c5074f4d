//! Loading gives a package and its diagnostics, whatever the files hold.

use goalpost_engine::package::Package;
use goalpost_model::Locale;
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use super::{engine, findings, package_folder};

const REQUIRES_SURVEY: (&str, &str) = (
    "task-preset.json",
    r#"{"requirements": [{"key": "survey", "source": "o/r"}]}"#,
);
const ONE_TEMPLATE: (&str, &str) = (
    "prompts.json",
    r#"{"locales": {"en-US": {"userTemplate": "user.hbs"}}, "partials": {"part": "part.hbs"}}"#,
);

fn load<C: AsRef<[u8]>>(files: &[(&str, C)]) -> Package {
    Package::from_folder(package_folder(files).path())
}

#[test]
fn a_declared_skill_may_be_bound_by_one_command_or_shared() {
    for (second, bound) in [
        ("", vec!["a"]),
        (" ", vec!["a"]),
        ("survey", vec!["a", "b"]),
    ] {
        let commands =
            json!({"version": "1.1", "commands": [{"id": "a", "skill": "survey"}, {"id": "b", "skill": second}]})
                .to_string();
        let package = load(&[REQUIRES_SURVEY, ("commands.json", &commands)]);
        assert_eq!(findings(&package), [""; 0]);
        assert_eq!(
            package.requirements[0].bound_by(&package.form("").commands),
            bound
        );
    }
}

#[test]
fn an_orphan_skill_disables_its_package_and_no_other() {
    let commands = "{\"commands\": [\n{\"id\": \"a\", \"skill\": \"survey\"},\n{\"id\": \"b\", \"skill\": \"audit\"}\n]}";
    let (folder, home) = (
        package_folder(&[REQUIRES_SURVEY, ("commands.json", commands)]),
        tempfile::tempdir().unwrap(),
    );

    let presets = engine(home.path(), &[folder.path()]).presets(Locale::English);

    let disabled: Vec<_> = presets.iter().filter(|preset| !preset.enabled).collect();
    let [found] = &disabled[0].diagnostics[..] else {
        panic!("{disabled:?}")
    };
    assert_eq!((presets.len(), disabled.len()), (5, 1));
    assert_eq!(
        (found.code.as_str(), found.file.as_str(), found.line),
        ("command-skill-not-in-requirements", "commands.json", 3)
    );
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
        assert_eq!(findings(&package), [""; 0]);
        assert_eq!(package.form("").commands[0].id, "泡 茶");
    }
    assert_eq!(
        findings(&load(&[("commands.json", b"{\"a\": \"caf\xe9\"}")])),
        ["file-unreadable commands.json:1"]
    );
}

#[test]
fn all_faults_are_reported_in_one_pass() {
    let package = load(&[
        (
            "commands.json",
            "{\"commands\": [{\"id\": \"a\"},\n{\"id\": \"a\", \"prompt\": \"{nothing}\",\n\"skil\": \"x\"}]}",
        ),
        (
            "prompts.json",
            "{\"variants\": {\"selectors\": [\"agent\"], \"entries\": [\n{\"match\": {\"colour\": \"red\"}, \"userTemplate\": \"../secret\"}]}}",
        ),
    ]);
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
    let (folder, outside) = (
        package_folder(&[ONE_TEMPLATE, ("part.hbs", "")]),
        tempfile::NamedTempFile::new().unwrap(),
    );
    std::os::unix::fs::symlink(outside.path(), folder.path().join("user.hbs")).unwrap();
    assert_eq!(
        findings(&Package::from_folder(folder.path())),
        ["path-leaves-package prompts.json:1"]
    );
}

#[test]
fn what_is_past_a_limit_is_a_diagnostic() {
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + &close.repeat(depth);
    let with = |user: &str, part: &str| {
        findings(&load(&[
            ONE_TEMPLATE,
            ("user.hbs", user),
            ("part.hbs", part),
        ]))
    };

    assert_eq!(
        with(&nested("{{#if projectPath}}", "{{/if}}", 64), ""),
        [""; 0]
    );
    assert_eq!(
        with(&nested("{{#if a}}", "{{/if}}", 65), ""),
        ["template-too-deep user.hbs:1"]
    );
    assert_eq!(
        with(&nested("{{#if a}}", "{{/if}}", 30_000), ""),
        ["template-too-deep user.hbs:1"]
    );
    assert_eq!(
        with(&format!("{{{{not {}}}}}", nested("(not ", ")", 30_000)), ""),
        ["template-too-deep user.hbs:1"]
    );
    assert_eq!(
        with(
            &format!("{{{{#if a}}}}{}{{{{/if}}}}", "{{else if a}}".repeat(30_000)),
            ""
        ),
        ["template-too-deep user.hbs:1"]
    );
    assert!(
        with("{{> part}}", "{{> part}}")
            .iter()
            .all(|found| found.starts_with("partial-includes-itself"))
    );
    assert!(with("", "{{> part}}")[0].starts_with("partial-includes-itself"));
    assert_eq!(
        with(&"{{topic}}\n".repeat(100_000), ""),
        ["file-too-large user.hbs:1"]
    );
    assert_eq!(
        with("{{> part}}", &"x".repeat(1024 * 1024 + 1)),
        ["file-too-large prompts.json:1"]
    );
    assert_eq!(
        with(&"x".repeat(1024 * 1024 + 1), ""),
        ["file-too-large prompts.json:1"]
    );
    assert_eq!(
        findings(&load(&[("panel.json", nested("[", "]", 30_000))])),
        ["json-invalid panel.json:1"]
    );
}

fn sound_files() -> Vec<(&'static str, Value)> {
    let fields = json!([{"id": "topic", "renderer": "text", "label": "Topic", "required": true}, {"id": "how", "valueType": "single", "componentProps": {"options": ["a"]}}]);
    let variants = json!({"entries": [{"id": "a", "match": {"agent": ["pi"]}, "userTemplate": "user.hbs"}], "fallback": {"userTemplate": "user.hbs"}});
    vec![
        (
            "manifest.json",
            json!({"taskPresetId": "tea", "version": "1.0.0", "localization": {"defaultLocale": "en-US"}}),
        ),
        (
            "panel.json",
            json!({"sections": [{"layout": "split", "fields": fields}]}),
        ),
        (
            "commands.json",
            json!({"groups": [{"id": "g"}], "commands": [{"id": "a", "groupId": "g", "skill": "survey", "prompt": "{topic}"}]}),
        ),
        (
            "task-preset.json",
            json!({"requirements": [{"key": "survey", "source": "o/r"}], "inputBindings": [{"input": "topic", "transform": "url-list"}]}),
        ),
        ("prompts.json", json!({"variants": variants})),
    ]
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(key, child)| (key.clone(), child))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(number, child)| (number.to_string(), child))
            .collect(),
        _ => Vec::new(),
    };
    children
        .into_iter()
        .flat_map(|(key, child)| pointers(child, &format!("{at}/{key}")))
        .chain([at.to_owned()])
        .collect()
}

/// A package is either usable, or says where it is wrong and what to do.
fn assert_usable_or_explained(package: &Package) {
    let diagnostics = package.diagnostics(Locale::Chinese);
    assert!(diagnostics.iter().all(|found| found.line > 0
        && found.column > 0
        && !found.file.is_empty()
        && !found.hint.is_empty()));
    assert!(package.is_enabled() || !diagnostics.is_empty());
    let (form, _) = (package.form("zh"), package.routing());
    let mut bound = form
        .commands
        .iter()
        .filter_map(|command| command.skill.as_deref());
    assert!(
        !package.is_enabled()
            || bound.all(|skill| package
                .requirements
                .iter()
                .any(|requirement| requirement.answers_binding(skill)))
    );
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_value_in_any_place_loads(file: Index, place: Index, value: Index) {
        let strange = [json!(null), json!(true), json!(-1.5), json!(""), json!("../茶"), json!([]), json!([[1]]), json!({}), json!({"key": "a.b"})];
        let mut files = sound_files();
        let (_, content) = file.get_mut(&mut files);
        let pointer = place.get(&pointers(content, "")).clone();
        *content.pointer_mut(&pointer).unwrap() = value.get(&strange).clone();
        let files: Vec<_> = files.iter().map(|(name, content)| (*name, content.to_string())).chain([("user.hbs", "{{topic}}".into())]).collect();
        assert_usable_or_explained(&load(&files));
    }

    #[test]
    fn any_bytes_in_any_place_load(file: Index, place: Index, bytes in prop::collection::vec(any::<u8>(), 0..6), cut_off: bool) {
        let template = ("user.hbs", "{{#each topic}}茶 {{this}}{{else}}{{! none }}{{/each}}".into());
        let mut files: Vec<(_, Vec<u8>)> = sound_files().iter().map(|(name, content)| (*name, content.to_string().into())).chain([template]).collect();
        let (_, content) = file.get_mut(&mut files);
        let at = place.index(content.len());
        content.splice(at..if cut_off { content.len() } else { at }, bytes);
        assert_usable_or_explained(&load(&files));
    }
}
