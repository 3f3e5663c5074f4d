//! Installing skills and presets from folders, zips, git hosts, web sites and catalogs.

mod bad_input;
mod files;
mod git_host;
mod presets;
mod site;
mod skill_sources;
mod skill_upkeep;
mod support;
