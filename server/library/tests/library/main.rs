//! Packages and prompts, through the library's public face.

mod fixtures;
mod loading;
mod published_files;
mod rendering;
