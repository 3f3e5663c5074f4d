//! Lucide icons.

use icondata_lu as lu;
use leptos::prelude::*;

pub type Icon = icondata_core::Icon;

pub fn icon(icon: Icon) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data></svg> }
        .into_any()
}

/// The whole set would outweigh the app, so a package's icon is matched by a word in its name.
pub fn preset_icon(name: Option<&str>) -> AnyView {
    let by_word = [
        ("flag", lu::LuFlag),
        ("goal", lu::LuGoal),
        ("target", lu::LuTarget),
        ("search", lu::LuSearch),
        ("palette", lu::LuPalette),
        ("wrench", lu::LuWrench),
        ("pen", lu::LuFilePenLine),
        ("file", lu::LuFileText),
        ("zap", lu::LuZap),
        ("microscope", lu::LuMicroscope),
        ("git", lu::LuGitBranch),
        ("bug", lu::LuBug),
        ("book", lu::LuBookOpen),
        ("shield", lu::LuShieldCheck),
        ("sparkle", lu::LuSparkles),
        ("rocket", lu::LuRocket),
        ("code", lu::LuCode),
        ("list", lu::LuListChecks),
        ("flask", lu::LuFlaskConical),
    ];
    let found = by_word
        .into_iter()
        .find(|(word, _)| name.is_some_and(|name| name.contains(word)));
    view! { <span class="preset-icon">{icon(found.map_or(lu::LuPackage, |(_, icon)| icon))}</span> }
        .into_any()
}
