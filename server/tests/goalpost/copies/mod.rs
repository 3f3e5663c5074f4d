//! Runs in a private copy, and what becomes of them.

mod changes_during_check;
mod commands;
mod continued_in_place;
mod dropped_history;
mod faults;
mod filters;
mod going_on;
mod ignored_sources;
mod in_place;
mod isolation;
mod keep_as_branch;
mod keep_as_commits;
mod keep_as_files;
mod keeping_again;
mod later_evidence;
mod layouts;
mod outside_git;
mod own_path;
mod partial_clones;
mod predecessors;
mod pull_request;
mod saves_during_keep;
mod submodule_pointers;
mod support;
mod tidying;
mod undoing;
