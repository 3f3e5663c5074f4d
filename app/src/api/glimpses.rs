//! Answers of which a page needs only a few fields. Reading the whole would add to its wasm.

use serde::Deserialize;

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PresetName {
    pub id: String,
    pub name: String,
    pub description: String,
    pub icon: Option<String>,
    pub enabled: bool,
    pub turned_off: bool,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunGlimpse {
    pub id: String,
    pub title: String,
    pub agent: String,
    pub project: String,
    pub done_when: Option<String>,
    pub checks: Vec<String>,
}

#[derive(Deserialize)]
pub struct RunGlimpses {
    pub runs: Vec<RunGlimpse>,
}

#[derive(Deserialize)]
pub struct PresetTrust {
    pub trust: goalpost_model::preset::Trust,
}
