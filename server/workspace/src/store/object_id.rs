//! The name that git gives to a piece of content.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A SHA-1 hash in hexadecimal. In a user's repository it may also be a SHA-256 hash.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ObjectId(String);

impl ObjectId {
    pub fn parse(text: &str) -> Option<Self> {
        let has_length = text.len() == 40 || text.len() == 64;
        if has_length && text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Some(Self(text.to_owned()))
        } else {
            None
        }
    }

    pub fn from_hash(hash: &[u8]) -> Self {
        Self(hex::encode(hash))
    }

    pub fn to_hash(&self) -> Vec<u8> {
        hex::decode(&self.0).expect("an id is hexadecimal")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for ObjectId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("{text:?} is not an object id"))
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
