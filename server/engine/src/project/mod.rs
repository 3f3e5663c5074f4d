//! The user's projects and vaults, and the checks that suit one.

mod init;
pub mod projects;
pub mod suggested_check;
