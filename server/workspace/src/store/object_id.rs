//! The name that git gives to a piece of content.

use std::fmt;

use hex::FromHex;
use serde::{Deserialize, Serialize};

pub const SHA1_BYTES: usize = 20;

/// It is stored in hexadecimal. In memory it is kept small, since a snapshot has one for each file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum ObjectId {
    Sha1([u8; SHA1_BYTES]),
    /// Only ever in a user's repository.
    Sha256(Box<[u8; 32]>),
}

impl ObjectId {
    pub fn parse(text: &str) -> Option<Self> {
        let sha256 = || {
            FromHex::from_hex(text)
                .ok()
                .map(|hash| Self::Sha256(Box::new(hash)))
        };
        FromHex::from_hex(text).ok().map(Self::Sha1).or_else(sha256)
    }

    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Sha1(hash) => hash,
            Self::Sha256(hash) => hash.as_slice(),
        }
    }
}

impl From<ObjectId> for String {
    fn from(id: ObjectId) -> Self {
        id.to_string()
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
        formatter.write_str(&hex::encode(self.as_bytes()))
    }
}
