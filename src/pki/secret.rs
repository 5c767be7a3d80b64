//! The objects under `secrets/`.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::problem::Problem;

const TOKEN_LENGTH: usize = 32;

#[derive(Clone, PartialEq, Eq)]
pub struct Secret(Vec<u8>);

impl Secret {
    pub fn new(data: impl Into<Vec<u8>>) -> Self {
        Self(data.into())
    }

    /// Random letters and digits.
    pub fn token() -> Result<Self, Problem> {
        let mut token = Vec::new();
        while token.len() < TOKEN_LENGTH {
            let mut random = [0; 256];
            aws_lc_rs::rand::fill(&mut random)
                .map_err(|_| Problem::new("The system's random number generator failed."))?;
            token.extend(random.into_iter().filter(u8::is_ascii_alphanumeric));
        }
        token.truncate(TOKEN_LENGTH);
        Ok(Self(token))
    }

    /// Reads the stored form. An error never quotes the text.
    pub fn parse(name: &str, text: &str) -> Result<Self, Problem> {
        let document: Value = serde_json::from_str(text).unwrap_or_default();
        let data = document["Data"].as_str().and_then(|data| BASE64_STANDARD.decode(data).ok());
        data.map(Self).ok_or_else(|| {
            Problem::new(format!(
                "The secret {name} is damaged: it must be a JSON object with base64 in \"Data\". \
                 Restore it from a backup or from an earlier version of the object."
            ))
        })
    }

    pub fn to_json(&self) -> String {
        json!({ "Data": BASE64_STANDARD.encode(&self.0) }).to_string()
    }

    pub fn data(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secret").finish_non_exhaustive()
    }
}
