//! The rules that browser and server share.

use goalpost_model::{
    draft::Draft,
    prelude::{fill, route},
    scope::{Access, Boundary, Mark, access_of},
    share::{is_local_path, split_words},
    submission::{Submission, Value},
};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

/// Text made of what matters to a prelude: slash words, blanks and line breaks.
fn lines() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(
        &[
            "/survey",
            "/survey-ui",
            "/goal",
            "/",
            " ",
            "\t",
            "\n",
            "\r\n",
            "\u{2028}",
            "茶",
            "tea",
            "{topic}",
        ][..],
    );
    prop::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

fn answered(name: &str, text: &str) -> Submission {
    let values = [(name.to_owned(), Value::Text(text.to_owned()))].into();
    Submission {
        preset: "goal".into(),
        project: "/my shop".into(),
        values,
        ..Submission::default()
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn adding_a_prelude_twice_equals_adding_it_once(text in lines(), bound in any::<bool>()) {
        let skill = bound.then_some("survey");
        let once = route(&text, skill);
        prop_assert_eq!(route(&once, skill), once);
    }

    #[test]
    fn a_prelude_is_one_line_that_starts_with_its_skill_once(text in lines()) {
        let line = route(&text, Some("survey"));
        let words: Vec<&str> = line.split_whitespace().collect();
        prop_assert!(!line.contains(['\n', '\r', '\u{2028}']), "a line break is left");
        prop_assert_eq!(words[0], "/survey");
        prop_assert_ne!(words.get(1), Some(&"/survey"));
    }

    #[test]
    fn an_answer_is_never_read_as_a_placeholder(text in lines()) {
        prop_assert_eq!(fill("<{topic}>", |_| Some(text.clone())), format!("<{text}>"));
    }

    #[test]
    fn a_link_gives_back_the_answers(name in "agent|project|topic|a b&c", text in "\\PC{1,30}") {
        let submission = answered(&name, &text);
        let link = submission.link();
        prop_assert_eq!(Submission::from_query("goal", link.split_once('?').unwrap().1), submission);
    }

    #[test]
    fn a_copied_command_keeps_an_answer_as_one_word(text in "[\\PC\n]{1,30}") {
        let words = split_words(&answered("topic", &text).command_line()).unwrap();
        prop_assert_eq!(words, ["goalpost", "run", "goal", "--project", "/my shop", "--set", &format!("topic={text}")]);
    }
}

#[test]
fn a_longer_slash_word_is_another_word() {
    assert_eq!(
        route("/survey-ui tea", Some("survey")),
        "/survey /survey-ui tea"
    );
    assert_eq!(
        route("/survey  /survey a \n\n b", Some("survey")),
        "/survey a b"
    );
}

#[test]
fn marking_one_repository_write_makes_the_others_read_only() {
    let results = |marks: &[(&str, Access)]| {
        let marks: Vec<Mark> = marks
            .iter()
            .map(|&(path, access)| Mark {
                path: path.into(),
                access,
            })
            .collect();
        [".", "web", "web/vendor", "webshop"].map(|path| access_of(path, &marks).to_string())
    };
    assert_eq!(results(&[]), ["write"; 4]);
    assert_eq!(
        results(&[("web", Access::Write)]),
        ["read", "write", "read", "read"]
    );
    assert_eq!(
        results(&[("web", Access::Read)]),
        ["write", "read", "read", "write"]
    );
}

#[test]
fn only_a_path_on_this_site_is_local() {
    assert!(is_local_path("/presets/goal?project=//x"));
    for foreign in [
        "https://example.com",
        "//example.com",
        "/\\example.com",
        "/\t/example.com",
        "/.//example.com",
        "javascript:x",
        "",
    ] {
        assert!(!is_local_path(foreign), "{foreign}");
    }
}

#[test]
fn a_command_can_widen_the_boundary_and_a_link_cannot() {
    let widened = Submission {
        reach: vec!["docs.example".to_owned()],
        boundary: Some(Boundary::Advisory),
        ..answered("topic", "tea")
    };
    let line = widened.command_line();
    assert!(line.contains("--reach docs.example --boundary advisory"));
    let linked = Submission::from_query("goal", "reach=docs.example&boundary=advisory");
    assert_eq!((linked.reach, linked.boundary), (vec![], None));
}

#[test]
fn checks_and_agents_stay_with_the_project_that_they_were_chosen_for() {
    let mut draft = Draft::from_query("goal", "doneWhen=make&agent=codex");
    let choices = draft.choices();
    for typed in ["/", "/a"] {
        draft.move_to_project(typed.to_owned(), "");
    }
    assert_eq!(
        draft.choices(),
        choices,
        "they were chosen before any project"
    );

    draft.place_choices();
    draft.move_to_project("/b".to_owned(), "/a");
    assert_eq!(draft.choices(), Submission::default());
    draft.move_to_project("/a/".to_owned(), "/b");
    assert_eq!(draft.choices(), choices);
}

#[test]
fn what_is_turned_off_stays_off_in_a_link_and_in_a_command() {
    let off = Submission {
        preset: "goal".to_owned(),
        done_when: Some(String::new()),
        reviewer: Some(String::new()),
        fallbacks: Some(Vec::new()),
        protect: Some(Vec::new()),
        ..Submission::default()
    };

    assert_eq!(
        Submission::from_query("goal", off.link().split_once('?').unwrap().1),
        off
    );
    assert_eq!(
        off.command_line(),
        "goalpost run goal --done-when '' --reviewer '' --fallback '' --protect ''"
    );
    assert_eq!(
        Draft::from_query("goal", "maxRounds=ten&timeoutSeconds=1.5").limits[..2],
        ["ten", "1.5s"]
    );
}
