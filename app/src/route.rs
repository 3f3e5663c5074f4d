//! Which page an address names.

use goalpost_model::share::segment;
use percent_encoding::percent_decode_str;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    Home,
    Runs,
    Run(String, Tab),
    Schedules,
    Presets,
    Form(String),
    About(String),
    Skills,
    Install,
    Projects,
    Agents,
    Unknown,
}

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

pub fn about_address(preset: &str) -> String {
    form_address(preset) + "/about"
}

impl Route {
    /// The addresses and names of the pages in the top bar.
    pub fn places() -> [(&'static str, String); 7] {
        [
            ("/", t!("Home")),
            ("/runs", t!("Runs")),
            ("/schedules", t!("Schedules")),
            ("/presets", t!("Presets")),
            ("/skills", t!("Skills")),
            ("/projects", t!("Projects")),
            ("/agents", t!("Agents")),
        ]
    }

    /// The one of those that this page belongs under.
    pub fn place(self) -> Self {
        match self {
            Self::Run(..) => Self::Runs,
            Self::Form(_) | Self::About(_) => Self::Presets,
            Self::Install => Self::Skills,
            place => place,
        }
    }

    pub fn of(address: &str) -> Self {
        let path = address.split(['?', '#']).next().unwrap_or_default();
        let path = path.trim_end_matches('/');
        let decoded = |id| percent_decode_str(id).decode_utf8_lossy().into_owned();
        match path.split('/').skip(1).collect::<Vec<_>>()[..] {
            [] => Self::Home,
            ["runs"] => Self::Runs,
            ["runs", id, ..] => {
                let ending = &path["/runs/".len() + id.len()..];
                let tab = Tab::ALL.into_iter().find(|tab| tab.ending() == ending);
                tab.map_or(Self::Unknown, |tab| Self::Run(decoded(id), tab))
            }
            ["schedules"] => Self::Schedules,
            ["presets"] => Self::Presets,
            ["presets", id] => Self::Form(decoded(id)),
            ["presets", id, "about"] => Self::About(decoded(id)),
            ["skills"] => Self::Skills,
            ["skills", "install"] => Self::Install,
            ["projects"] => Self::Projects,
            ["agents"] => Self::Agents,
            _ => Self::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_leads_to_the_page_that_it_was_made_for() {
        let id = "a b+/改?";
        for tab in Tab::ALL {
            assert_eq!(Route::of(&tab.address(id)), Route::Run(id.into(), tab));
        }
        assert_eq!(
            Route::of(&(form_address(id) + "/?a=/b#c")),
            Route::Form(id.into())
        );
        assert_eq!(Route::of(&about_address(id)), Route::About(id.into()));
        assert_eq!(Route::of("/?token=x"), Route::Home);
        assert_eq!(Route::of("/runs/1/changes/2"), Route::Unknown);
    }
}
