//! The token, and the two secrets that a browser gets in exchange for it.
//!
//! A browser sends its cookies to every port of localhost, so any local server may learn them. The
//! cookie therefore holds only the *pass*, which permits reading. To act, a page sends the *key*,
//! which it keeps in storage that belongs to its own port. Neither reveals the other, or the token.

use axum::http::HeaderMap;
use cookie::{Cookie, SameSite, time::Duration};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::headers::{bearer, cookie_value};

/// Marks a request that bears the token or the key, and not just the cookie that other ports see.
#[derive(Clone, Copy)]
pub struct MayAct;

pub struct Credentials {
    token: String,
    pass: String,
    key: String,
    /// Cookies do not tell ports apart, so the name does.
    cookie_name: String,
}

impl Credentials {
    pub fn new(token: String, port: u16) -> Self {
        Self {
            pass: derive("pass", &token),
            key: derive("key", &token),
            token,
            cookie_name: format!("goalpost_{port}"),
        }
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn is_token(&self, offered: &str) -> bool {
        is_same(offered, &self.token)
    }

    pub fn bearer_is_token_or_key(&self, headers: &HeaderMap) -> bool {
        let Some(offered) = bearer(headers) else {
            return false;
        };
        self.is_token(offered) || is_same(offered, &self.key)
    }

    pub fn cookie_is_pass(&self, headers: &HeaderMap) -> bool {
        let cookie = cookie_value(headers, &self.cookie_name);
        cookie.is_some_and(|offered| is_same(&offered, &self.pass))
    }

    /// The `Set-Cookie` header that gives a browser the pass.
    pub fn pass_cookie(&self, is_behind_tunnel: bool) -> String {
        // Lax, so that a link from elsewhere opens signed in.
        let cookie = Cookie::build((&self.cookie_name, &self.pass))
            .path("/")
            .secure(is_behind_tunnel)
            .http_only(true)
            .same_site(SameSite::Lax)
            .max_age(Duration::days(365));
        cookie.build().to_string()
    }
}

fn derive(purpose: &str, token: &str) -> String {
    hex::encode(Sha256::digest(format!("goalpost {purpose}:{token}")))
}

/// The time it takes does not tell how much of the offer is right.
fn is_same(offered: &str, secret: &str) -> bool {
    offered.as_bytes().ct_eq(secret.as_bytes()).into()
}
