//! Installing, updating and removing skills, and what becomes of the user's files.

use std::time::{Duration, SystemTime};

use goalpost_model::{
    Locale,
    skill::{SkillInstall, SkillRequest, SkillUpdate, StagedSkills},
};
use goalpost_support::Result;
use goalpost_testing::Folder;
use serde_json::json;

use crate::testing::{Machine, skill_file};

const TEA: &str = ".claude/skills/tea";

/// A machine with a source that holds the skill `tea`.
struct Scene {
    machine: Machine,
    source: Folder,
}

impl Scene {
    fn new() -> Self {
        let machine = Machine::new();
        let source = machine.home.folder("source/tea");
        source.write("SKILL.md", skill_file("tea", "Boil."));
        source.write("guide.md", "first");
        Self { machine, source }
    }

    fn installed() -> Self {
        let scene = Self::new();
        scene.install(&scene.request(&["claude"])).unwrap();
        scene
    }

    /// With a receipt that has no digests, written at `installed_at`.
    fn installed_without_digests(installed_at: SystemTime) -> Self {
        let scene = Self::installed();
        let receipt = json!({
            "source": scene.machine.home.at("source"),
            "commit": null,
            "variety": ".claude",
            "files": ["SKILL.md", "guide.md"],
        });
        scene.tea().write(".goalpost.json", receipt.to_string());
        let file = std::fs::File::open(scene.tea().at(".goalpost.json")).unwrap();
        file.set_modified(installed_at).unwrap();
        scene
    }

    fn tea(&self) -> Folder {
        self.machine.home.folder(TEA)
    }

    fn request(&self, agents: &[&str]) -> SkillInstall {
        let source = SkillRequest {
            source: "~/source".to_owned(),
            skills: Vec::new(),
        };
        SkillInstall {
            tickets: vec![
                self.machine
                    .skill_installer
                    .inspect(&self.machine.roster, &source, Locale::English)
                    .unwrap()
                    .ticket,
            ],
            agents: agents.iter().map(|&agent| agent.to_owned()).collect(),
            ..SkillInstall::default()
        }
    }

    fn install(&self, request: &SkillInstall) -> Result<Vec<String>> {
        self.machine
            .skill_installer
            .install(&self.machine.roster, request)
    }

    /// Expects a refusal that changes nothing, then replaces. Returns the files that it named.
    fn install_by_replacing(&self, agents: &[&str]) -> Vec<String> {
        let mut request = self.request(agents);
        let before = self.machine.home.listing();
        let refusal = self.install(&request).unwrap_err();
        assert_eq!(refusal.code, "skill-exists");
        assert_eq!(self.machine.home.listing(), before);

        request.replace = true;
        self.install(&request).unwrap();
        let named: Vec<String> = refusal.fields.into_keys().collect();
        self.machine.relative(&named)
    }

    fn preview_update(&self) -> SkillUpdate {
        self.machine
            .skill_installer
            .preview_update(&self.machine.roster, "tea", None)
            .unwrap()
    }

    fn update(&self, preview: &SkillUpdate) -> Result<()> {
        self.machine
            .skill_installer
            .update(&self.machine.roster, "tea", None, &preview.ticket)
    }

    /// Returns the files that the preview named.
    fn remove(&self) -> Vec<String> {
        let Machine {
            skill_installer,
            roster,
            ..
        } = &self.machine;
        let named = skill_installer
            .preview_removal(roster, "tea", None)
            .unwrap();
        skill_installer.remove(roster, "tea", None).unwrap();
        self.machine.relative(&named.paths)
    }
}

fn in_tea(files: &[&str]) -> Vec<String> {
    files.iter().map(|file| format!("{TEA}/{file}")).collect()
}

#[test]
fn an_untouched_skill_comes_and_goes_without_a_question_or_a_backup() {
    let scene = Scene::installed();
    scene.source.write("guide.md", "second");
    scene.install(&scene.request(&["claude"])).unwrap();
    scene.source.write("guide.md", "third");

    let preview = scene.preview_update();
    assert!(preview.changes[0].patch.contains("-second"));
    scene.update(&preview).unwrap();
    assert_eq!(scene.tea().read("guide.md"), "third");

    assert!(scene.remove().is_empty());
    assert!(!scene.machine.home.has(TEA));
    assert!(scene.machine.kept().is_empty());
}

#[test]
fn an_update_names_and_keeps_what_it_overwrites_and_leaves_the_rest() {
    let scene = Scene::installed();
    let tea = scene.tea();
    tea.write("notes.md", "added")
        .write("guide.md", "edited")
        .write(".env", "key");
    scene.source.write("notes.md", "theirs");
    scene.source.remove("guide.md");

    let preview = scene.preview_update();
    assert_eq!(
        scene.machine.relative(&preview.own_files.paths),
        in_tea(&["guide.md", "notes.md"])
    );
    assert!(preview.own_files.kept_in.ends_with("/data/kept"));
    scene.update(&preview).unwrap();

    assert_eq!(
        scene.machine.kept(),
        ["tea/guide.md: edited", "tea/notes.md: added"]
    );
    assert_eq!(tea.read("notes.md"), "theirs");
    assert_eq!(tea.read(".env"), "key");
}

#[test]
fn a_file_and_a_folder_of_one_name_are_a_conflict_too() {
    let scene = Scene::installed();
    scene.tea().write("a", "file").write("b/mine.md", "inside");
    scene.source.write("a/theirs.md", "").write("b", "");

    assert_eq!(
        scene.install_by_replacing(&["claude"]),
        in_tea(&["a", "b/mine.md"])
    );
    assert_eq!(
        scene.machine.kept(),
        ["tea/a: file", "tea/b/mine.md: inside"]
    );
}

#[test]
fn an_edit_made_after_the_preview_stops_the_update() {
    let scene = Scene::installed();
    let preview = scene.preview_update();
    scene.tea().write("guide.md", "edited");

    assert_eq!(scene.update(&preview).unwrap_err().code, "skill-changed");
    assert_eq!(scene.tea().read("guide.md"), "edited");
}

#[test]
fn one_refusal_names_the_conflicts_of_every_skill_and_agent() {
    let scene = Scene::installed();
    let home = &scene.machine.home;
    home.write("source/milk/SKILL.md", skill_file("milk", "Pour."));
    scene.tea().write("guide.md", "edited");
    home.write(".claude/skills/milk/SKILL.md", "one");
    home.write(".claude/skills/milk/more.md", "two");
    home.write(".agents/skills/tea/SKILL.md", "three");

    assert_eq!(
        scene.install_by_replacing(&["claude", "codex"]),
        [
            ".agents/skills/tea/SKILL.md",
            ".claude/skills/milk/SKILL.md",
            ".claude/skills/milk/more.md",
            ".claude/skills/tea/guide.md"
        ]
    );
    assert_eq!(
        scene.machine.kept(),
        [
            "milk/SKILL.md: one",
            "milk/more.md: two",
            "tea/SKILL.md: three",
            "tea/guide.md: edited"
        ]
    );
}

#[test]
fn a_skill_in_a_folder_of_another_name_is_replaced_there() {
    let scene = Scene::new();
    let home = &scene.machine.home;
    home.write(".claude/skills/drink/SKILL.md", skill_file("tea", "Mine."));
    scene
        .tea()
        .write("SKILL.md", skill_file("other", "Also mine."));

    assert_eq!(
        scene.install_by_replacing(&["claude"]),
        [".claude/skills/drink/SKILL.md"]
    );
    assert!(home.read(".claude/skills/drink/SKILL.md").contains("Boil."));
    assert!(scene.tea().read("SKILL.md").contains("Also mine."));
}

#[test]
fn replacing_a_link_leaves_its_target_alone() {
    let scene = Scene::new();
    let home = &scene.machine.home;
    home.write("dotfiles/tea/SKILL.md", "mine");
    home.folder(".claude/skills")
        .symlink("tea", "../../dotfiles/tea");

    assert_eq!(scene.install_by_replacing(&["claude"]), [TEA]);
    assert_eq!(home.read("dotfiles/tea/SKILL.md"), "mine");
}

#[test]
fn a_removal_keeps_edits_elsewhere_and_additions_in_place() {
    let scene = Scene::installed();
    scene
        .tea()
        .write("SKILL.md", "edited")
        .write("notes.md", "added");

    assert_eq!(scene.remove(), in_tea(&["SKILL.md"]));
    assert_eq!(scene.machine.kept(), ["tea/SKILL.md: edited"]);
    assert_eq!(
        scene.tea().listing().into_keys().collect::<Vec<_>>(),
        ["notes.md"]
    );

    // What was left is still the user's.
    scene.source.write("notes.md", "theirs");
    assert_eq!(
        scene.install_by_replacing(&["claude"]),
        in_tea(&["notes.md"])
    );
}

#[test]
fn nothing_is_changed_where_no_copy_can_be_kept() {
    let scene = Scene::installed();
    let Machine {
        skill_installer,
        roster,
        home,
        ..
    } = &scene.machine;
    home.write("data/kept", "a file in the way");
    scene.tea().write("guide.md", "edited");
    let before = home.folder(".claude").listing();

    assert!(scene.update(&scene.preview_update()).is_err());
    assert!(skill_installer.remove(roster, "tea", None).is_err());

    assert_eq!(home.folder(".claude").listing(), before);
}

#[test]
fn without_digests_a_file_that_changes_is_kept_but_is_no_obstacle() {
    let scene = Scene::installed_without_digests(SystemTime::now() + Duration::from_hours(1));
    scene.source.write("guide.md", "second");

    scene.install(&scene.request(&["claude"])).unwrap();

    assert_eq!(scene.machine.kept(), ["tea/guide.md: first"]);
}

#[test]
fn without_digests_a_file_written_after_the_receipt_counts_as_edited() {
    let scene = Scene::installed_without_digests(SystemTime::UNIX_EPOCH);
    scene.tea().write("guide.md", "edited");

    assert_eq!(
        scene.install_by_replacing(&["claude"]),
        in_tea(&["guide.md"])
    );
    assert_eq!(scene.machine.kept(), ["tea/guide.md: edited"]);
}

#[test]
fn without_digests_a_removal_keeps_every_file() {
    let scene = Scene::installed_without_digests(SystemTime::UNIX_EPOCH);
    assert_eq!(scene.remove(), in_tea(&["SKILL.md", "guide.md"]));
    assert_eq!(scene.machine.kept().len(), 2);
}

#[test]
fn a_preview_marks_scripts_and_a_name_must_be_plain() {
    let scene = Scene::new();
    scene.source.script("setup", "true");
    scene.source.write("tool.py", "");
    let request = SkillRequest {
        source: "~/source".to_owned(),
        skills: Vec::new(),
    };

    let staged = scene
        .machine
        .skill_installer
        .inspect(&scene.machine.roster, &request, Locale::English)
        .unwrap();
    let scripts = staged.skills[0].files.iter().filter(|file| file.script);
    assert_eq!(
        scripts.map(|file| file.path.as_str()).collect::<Vec<_>>(),
        ["setup", "tool.py"]
    );

    scene.source.write("SKILL.md", skill_file("../escaped", ""));
    let refusal = scene
        .machine
        .skill_installer
        .inspect(&scene.machine.roster, &request, Locale::English)
        .unwrap_err();
    assert_eq!(refusal.code, "skill-name-invalid");
}

fn inspect(machine: &Machine, source: &str, wanted: &[&str]) -> StagedSkills {
    let request = SkillRequest {
        source: source.to_owned(),
        skills: wanted.iter().map(|&name| name.to_owned()).collect(),
    };
    let installer = &machine.skill_installer;
    installer
        .inspect(&machine.roster, &request, Locale::English)
        .unwrap()
}

fn install_for(machine: &Machine, staged: StagedSkills, agents: &[&str]) -> Result<Vec<String>> {
    let request = SkillInstall {
        tickets: vec![staged.ticket],
        agents: agents.iter().map(|&agent| agent.to_owned()).collect(),
        ..SkillInstall::default()
    };
    machine.skill_installer.install(&machine.roster, &request)
}

#[test]
fn a_broken_or_missing_skill_does_not_hold_up_its_siblings() {
    let scene = Scene::new();
    let source = scene.machine.home.folder("source");
    source.write("binary/SKILL.md", [0xff, 0x00, 0xfe]);
    source.write("spaced/SKILL.md", skill_file("no/name", ""));
    source.write("leaky/SKILL.md", skill_file("leaky", ""));
    source.symlink("leaky/secret", "/etc/hostname");

    for (wanted, skipped) in [
        (&[][..], &["binary", "leaky", "no/name"][..]),
        (&["tea", "gone"], &["gone"]),
    ] {
        let staged = inspect(&scene.machine, "~/source", wanted);
        let names: Vec<&str> = staged.skipped.iter().map(|one| one.name.as_str()).collect();
        assert_eq!(names, skipped);
        let folders = install_for(&scene.machine, staged, &["claude"]).unwrap();
        assert_eq!(scene.machine.relative(&folders), [TEA]);
    }
    assert_eq!(scene.preview_update().changes, []);
}

#[test]
fn an_update_follows_a_new_name_and_keeps_the_old_one_here() {
    let scene = Scene::installed();
    let home = &scene.machine.home;
    std::fs::rename(home.at("source/tea"), home.at("source/brew")).unwrap();
    home.write("source/cake/SKILL.md", skill_file("cake", "Bake."));

    for body in ["Boil.", "All is new."] {
        home.write("source/brew/SKILL.md", skill_file("brew", body));
        let preview = scene.preview_update();
        assert_eq!(preview.renamed_to.as_deref(), Some("brew"));
        scene.update(&preview).unwrap();

        let text = scene.tea().read("SKILL.md");
        assert!(
            text.contains("name: \"tea\"") && text.contains(body),
            "{text}"
        );
    }
}

#[test]
fn a_skill_that_its_source_dropped_is_not_taken_for_a_sibling() {
    let scene = Scene::new();
    let Machine {
        home,
        skill_installer,
        roster,
        ..
    } = &scene.machine;
    home.write("source/coffee/SKILL.md", skill_file("coffee", "Boil."));
    install_for(
        &scene.machine,
        inspect(&scene.machine, "~/source", &["tea"]),
        &["claude"],
    )
    .unwrap();
    std::fs::remove_dir_all(home.at("source/tea")).unwrap();

    let refusal = skill_installer
        .preview_update(roster, "tea", None)
        .unwrap_err();

    assert_eq!(refusal.code, "skill-missing");
}

#[test]
fn a_namesake_from_another_source_needs_consent() {
    let scene = Scene::installed();
    let machine = &scene.machine;
    machine
        .home
        .write("other/tea/SKILL.md", skill_file("tea", "Steep."));

    let refusal = install_for(machine, inspect(machine, "~/other", &[]), &["claude"]).unwrap_err();

    assert_eq!(refusal.code, "skill-exists");
    for source in ["source", "other"] {
        assert!(
            refusal
                .to_string()
                .contains(machine.home.folder(source).path_text())
        );
    }
    assert!(scene.tea().read("SKILL.md").contains("Boil."));
}

#[test]
fn the_preview_has_the_very_file_that_each_agent_gets() {
    let machine = Machine::new();
    let for_claude = "---\nname: tea\ndescription: Tea\nallowed-tools: Bash\n---\n<!-- Boil. -->\n";
    machine
        .home
        .write("source/.claude/skills/tea/SKILL.md", for_claude);
    machine.home.write("source/skills/tea/SKILL.md", "Steep.");
    let staged = inspect(&machine, "~/source", &[]);
    let texts = staged.skills[0].texts.clone();

    install_for(&machine, staged, &["claude", "codex"]).unwrap();

    assert_eq!(texts.len(), 2);
    assert_eq!(
        texts[0].text,
        machine.home.read(".agents/skills/tea/SKILL.md")
    );
    assert_eq!(
        texts[1].text,
        machine.home.read(".claude/skills/tea/SKILL.md")
    );
    assert_eq!(
        (&texts[1].agents[..], &*texts[1].text),
        (&["claude".to_owned()][..], for_claude)
    );
}
