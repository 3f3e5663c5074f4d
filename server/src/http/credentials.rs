//! The token, and the key that a browser gets in exchange for it.
//!
//! A browser sends its cookies to every port of localhost, so none holds a secret. It keeps the key in
//! storage that belongs to Goalpost's own port.

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

pub struct Credentials {
    token: String,
    key: String,
}

impl Credentials {
    pub fn new(token: String) -> Self {
        let key = hex::encode(Sha256::digest(format!("goalpost key:{token}")));
        Self { token, key }
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn is_token(&self, offered: &str) -> bool {
        is_same(offered, &self.token)
    }

    pub fn is_key(&self, offered: &str) -> bool {
        is_same(offered, &self.key)
    }
}

/// The time it takes does not tell how much of the offer is right.
fn is_same(offered: &str, secret: &str) -> bool {
    offered.as_bytes().ct_eq(secret.as_bytes()).into()
}
