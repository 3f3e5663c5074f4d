//! Downloads over HTTP.

use std::{
    error::Error,
    io::{self, Read, Write},
    time::Duration,
};

use goalpost_model::{Problem, ProblemKind, limits::UNPACKED_BYTES, phrase};
use goalpost_support::Result;

use super::limits::too_large;
use crate::web::web_client;

pub fn download(url: &str, into: &mut impl Write) -> Result<()> {
    let request = web_client()
        .get(url)
        .config()
        .timeout_connect(Some(Duration::from_secs(15)))
        .timeout_recv_response(Some(Duration::from_secs(30)))
        .timeout_global(Some(Duration::from_mins(5)))
        .build();
    let response = request.call().map_err(|error| cannot_fetch(url, error))?;
    let mut body = response.into_body().into_reader().take(UNPACKED_BYTES + 1);
    let bytes = io::copy(&mut body, into).map_err(|error| cannot_fetch(url, error))?;
    if bytes > UNPACKED_BYTES {
        return Err(too_large());
    }
    Ok(())
}

fn cannot_fetch(url: &str, error: impl Error + Send + Sync + 'static) -> Problem {
    let message = phrase!("Cannot fetch %{url}: %{error}", url, error);
    Problem::new(ProblemKind::Unreachable, "source-unreachable", message)
        .hint(phrase!(
            "Check the address and your connection, then try again."
        ))
        .caused_by(error)
}
