//! Asks the server that an agent's CLI opens on this machine.

use std::{io, time::Duration};

use base64::prelude::{BASE64_STANDARD, Engine};
use goalpost_agents::protocol::LocalServer;
use goalpost_sandbox::network::free_port;
use goalpost_support::random_word;
use serde_json::Value;

const ANSWER_TIME: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub struct OpenCodeServer {
    port: u16,
    pub password: String,
}

impl OpenCodeServer {
    pub fn at_free_port() -> io::Result<Self> {
        Ok(Self {
            port: free_port()?,
            password: random_word(),
        })
    }
}

impl LocalServer for OpenCodeServer {
    fn port(&self) -> u16 {
        self.port
    }

    fn get(&self, path: &str) -> Value {
        let credentials = BASE64_STANDARD.encode(format!("opencode:{}", self.password));
        let answer = ureq::get(format!("http://127.0.0.1:{}{path}", self.port))
            .header("Authorization", format!("Basic {credentials}"))
            .config()
            .proxy(None)
            .max_redirects(0)
            .timeout_global(Some(ANSWER_TIME))
            .build()
            .call();
        match answer.and_then(|answer| answer.into_body().read_to_vec()) {
            Ok(json) => serde_json::from_slice(&json).unwrap_or_default(),
            Err(error) => {
                tracing::info!(path, %error, "the agent's server does not answer");
                Value::Null
            }
        }
    }
}
