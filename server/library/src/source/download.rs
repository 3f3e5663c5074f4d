//! Downloads over HTTP.

use std::{
    io::{self, Read},
    path::Path,
    time::Duration,
};

use goalpost_model::{Problem, ProblemKind, limits::UNPACKED_BYTES, phrase};
use tempfile::NamedTempFile;

use crate::Result;

/// Fetches `url` into a file in `folder` that lasts until it is dropped.
pub fn download(url: &str, folder: &Path) -> Result<NamedTempFile> {
    let unreachable = |error: &dyn std::fmt::Display| {
        Problem::new(
            ProblemKind::Unreachable,
            "source-unreachable",
            phrase!("Cannot fetch %{url}: %{error}", url, error),
        )
        .hint(phrase!(
            "Check the address and your connection, then try again."
        ))
    };
    let request = ureq::get(url)
        .config()
        .timeout_connect(Some(Duration::from_secs(15)))
        .timeout_recv_response(Some(Duration::from_secs(30)));
    let response = request
        .timeout_global(Some(Duration::from_mins(5)))
        .build()
        .call()
        .map_err(|error| unreachable(&error))?;
    let mut file = NamedTempFile::new_in(folder)?;
    let bytes = io::copy(
        &mut response.into_body().into_reader().take(UNPACKED_BYTES + 1),
        &mut file,
    )
    .map_err(|error| unreachable(&error))?;
    if bytes > UNPACKED_BYTES {
        Err(super::tree::too_large())
    } else {
        Ok(file)
    }
}
