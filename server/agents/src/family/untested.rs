//! The families that are known only from the protocol's registry and their documentation.

use super::{Family, GENERIC, OF_CLAUDE, SHARED, home, in_cache, in_config, in_data, in_state};

pub const FAMILIES: &[Family] = &[
    Family {
        name: "codebuddy",
        label: "CodeBuddy",
        command: &["codebuddy", "--acp"],
        user_skills: &[home(".codebuddy")],
        project_skills: &[".codebuddy"],
        state: &[home(".codebuddy")],
        ..GENERIC
    },
    // Its service has closed. Presets still name it.
    Family {
        name: "iflow",
        label: "iFlow CLI",
        command: &["iflow", "--experimental-acp"],
        user_skills: &[home(".iflow")],
        project_skills: &[".iflow"],
        state: &[home(".iflow")],
        ..GENERIC
    },
    Family {
        name: "qoder",
        label: "Qoder CLI",
        command: &["qodercli", "--acp"],
        user_skills: &[home(".qoder")],
        project_skills: &[".qoder"],
        state: &[home(".qoder")],
        ..GENERIC
    },
    Family {
        name: "kiro",
        label: "Kiro CLI",
        command: &["kiro-cli", "acp"],
        user_skills: &[home(".kiro")],
        project_skills: &[".kiro"],
        state: &[home(".kiro")],
        database_folders: &[in_data("kiro-cli")],
        sign_in: Some("kiro-cli login"),
        ..GENERIC
    },
    Family {
        name: "cursor",
        label: "Cursor CLI",
        command: &["cursor-agent", "acp"],
        user_skills: &[home(".cursor"), SHARED, OF_CLAUDE],
        project_skills: &[".cursor", ".agents", ".claude"],
        state: &[home(".cursor")],
        optional_state: &[in_config("cursor")],
        sign_in: Some("cursor-agent login"),
        ..GENERIC
    },
    Family {
        name: "goose",
        label: "Goose",
        command: &["goose", "acp"],
        user_skills: &[in_config("goose"), in_config("agents"), OF_CLAUDE],
        project_skills: &[".goose", ".agents", ".claude"],
        state: &[in_config("goose"), in_data("goose"), in_state("goose")],
        sign_in: Some("goose configure"),
        ..GENERIC
    },
    Family {
        name: "droid",
        label: "Factory Droid",
        command: &["droid", "exec", "--output-format", "acp-daemon"],
        user_skills: &[home(".factory")],
        project_skills: &[".factory"],
        state: &[home(".factory")],
        variable_starts: &["FACTORY_"],
        install: Some("npm install -g droid"),
        sign_in: Some("droid"),
        ..GENERIC
    },
    Family {
        name: "amp",
        label: "Amp",
        command: &["amp-acp"],
        user_skills: &[SHARED, OF_CLAUDE, in_config("amp")],
        project_skills: &[".agents", ".claude"],
        state: &[in_config("amp"), in_data("amp")],
        caches: &[in_cache("amp")],
        sign_in: Some("amp login"),
        ..GENERIC
    },
    Family {
        name: "auggie",
        label: "Auggie",
        command: &["auggie", "--acp"],
        user_skills: &[home(".augment"), SHARED, OF_CLAUDE],
        project_skills: &[".augment", ".agents", ".claude"],
        state: &[home(".augment")],
        variable_starts: &["AUGMENT_"],
        install: Some("npm install -g @augmentcode/auggie"),
        sign_in: Some("auggie login"),
        ..GENERIC
    },
];
