//! The addresses of the pages.

use goalpost_model::share::{address, segment};
use percent_encoding::percent_decode_str;

/// A part of a run's page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Summary,
    Changes,
    Checks,
    Transcript,
    Compare,
}

impl Tab {
    pub const ALL: [Self; 5] = [
        Self::Summary,
        Self::Changes,
        Self::Checks,
        Self::Transcript,
        Self::Compare,
    ];

    fn ending(self) -> &'static str {
        match self {
            Self::Summary => "",
            Self::Changes => "/changes",
            Self::Checks => "/checks",
            Self::Transcript => "/transcript",
            Self::Compare => "/compare",
        }
    }

    pub fn address(self, run: &str) -> String {
        format!("/runs/{}{}", segment(run), self.ending())
    }
}

pub fn run_address(id: &str) -> String {
    Tab::Summary.address(id)
}

pub fn form_address(preset: &str) -> String {
    format!("/presets/{}", segment(preset))
}

/// In a form's `from=`, it marks the name of a schedule.
pub const SCHEDULE_PREFIX: &str = "schedule-";

/// The form, filled in with a run's or a schedule's answers.
pub fn filled_form_address(preset: &str, from: &str) -> String {
    address(&form_address(preset), [("from", from)])
}

pub fn about_address(preset: &str) -> String {
    form_address(preset) + "/about"
}

pub const SETTINGS: &str = "/settings";

/// The addresses and names of the pages in the top bar.
pub fn places() -> [(&'static str, String); 8] {
    [
        ("/", t!("Home")),
        ("/runs", t!("Runs")),
        ("/schedules", t!("Schedules")),
        ("/presets", t!("Presets")),
        ("/skills", t!("Skills")),
        ("/projects", t!("Projects")),
        ("/agents", t!("Agents")),
        (SETTINGS, t!("Settings")),
    ]
}

/// Whether the page with this path belongs under one of the [`places`].
pub fn is_under(path: &str, place: &str) -> bool {
    path.split('/').nth(1) == place.split('/').nth(1)
}

/// The preset whose form has this address.
pub fn preset_of_form(address: &str) -> Option<String> {
    let path = address.split(['?', '#']).next()?.trim_end_matches('/');
    let id = path
        .strip_prefix("/presets/")
        .filter(|id| !id.contains('/'))?;
    Some(percent_decode_str(id).decode_utf8_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_address_of_a_form_names_its_preset() {
        let id = "a b+/改?";
        let address = form_address(id) + "/?a=/b#c";
        assert_eq!(preset_of_form(&address).as_deref(), Some(id));
        assert_eq!(preset_of_form(&about_address(id)), None);
        assert_eq!(preset_of_form("/skills"), None);
    }
}
