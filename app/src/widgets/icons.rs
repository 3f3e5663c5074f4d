//! Lucide icons.

use icondata_lu as lu;
use leptos::prelude::*;

pub type Symbol = icondata_core::Icon;

#[component]
pub fn Icon(symbol: Symbol) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=symbol.data></svg> }
}

/// The whole set would outweigh the app, so a package's icon is matched by a word in its name.
#[component]
pub fn PresetIcon(name: Option<String>) -> impl IntoView {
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
    let name = name.unwrap_or_default();
    let found = by_word.into_iter().find(|(word, _)| name.contains(word));
    let symbol = found.map_or(lu::LuPackage, |(_, symbol)| symbol);
    view! {
        <span class="preset-icon">
            <Icon symbol />
        </span>
    }
}
